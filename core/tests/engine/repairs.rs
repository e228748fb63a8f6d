//! What `repair` changes, and what it never does.

use fastrand::Rng;
use serde_json::{Value, json};
use toolvet::{Filter, Registry, RepairKind};

use crate::common::names::assert_repairs_keep_to_the_tool;
use crate::generate::Generator;
use crate::support::{named, rounds, taking, taking_v};

const ALL: &[RepairKind] = RepairKind::ALL;

#[test]
fn arguments_are_mended_only_where_one_reading_makes_sense() {
    let (integer, number) = (json!({"type": "integer"}), json!({"type": "number"}));
    let rows = json!({"type": "object", "properties": {"max_rows": integer}});
    for (schema, sent, mended) in [
        (&integer, json!("7"), Some("7")),
        (&integer, json!("123456789012345678901234567890"), Some("123456789012345678901234567890")),
        (&integer, json!("007"), None),
        (&integer, json!(" 7"), None),
        (&integer, json!("7.5"), None),
        (&number, json!("19.99"), Some("19.99")),
        (&number, json!("0.12345678901234567890123"), None),
        (&number, json!("1e-400"), None),
        (&json!({"type": "boolean"}), json!("false"), Some("false")),
        (&json!({"type": "boolean"}), json!("True"), Some("true")),
        (&json!({"type": "boolean"}), json!("yes"), None),
        (&json!({"type": "string"}), json!(7), Some(r#""7""#)),
        (&json!({"type": "string"}), json!(7.5), None),
        (&json!({"type": ["string", "integer"]}), json!("7"), Some(r#""7""#)),
        (&json!({"type": ["integer", "null"]}), json!("null"), Some("null")),
        (&json!({"type": "array", "items": integer}), json!(r#"["1", 2]"#), Some("[1,2]")),
        (&json!({"type": "array"}), json!("[1, 2"), None),
        (&rows, json!(r#"{"maxRows": "3"}"#), Some(r#"{"max_rows":3}"#)),
        (&rows, json!(r#"{"max_rows": 1, "max_rows": 2}"#), None),
        (&rows, json!({"max_rowz": 3}), None),
        (&rows, json!({"maxRows": 3, "MaxRows": 4}), None),
        (&json!({"properties": {"a_b": {}, "a-b": {}}}), json!({"aB": 1}), None),
        (&json!({"enum": ["one_way"]}), json!("One Way"), Some(r#""one_way""#)),
        (&json!({"enum": ["one_way", "one-way"]}), json!("OneWay"), None),
        (&json!({"enum": ["True", "False", "any"]}), json!(false), Some(r#""False""#)),
        (&json!({"type": "string", "enum": ["true"]}), json!(true), Some(r#""true""#)),
        (&json!({"enum": ["True", "TRUE"]}), json!(true), None),
        (&json!({"enum": ["yes", "no"]}), json!(true), None),
        (&json!({"enum": ["created"]}), json!("-created"), None),
        (&json!({"enum": ["UTC5"]}), json!("UTC-5"), None),
        (&integer, json!("1e23"), Some("100000000000000000000000")),
        (&json!({"enum": ["15"]}), json!("1.5"), None),
        (&json!({"enum": ["celsius"]}), json!("celcius"), None),
        (&json!({"type": "string"}), json!(null), None),
    ] {
        let (registry, text) = (taking_v(schema.clone()), json!({"v": sent}).to_string());
        let repaired = registry.repair("t", &text, RepairKind::DEFAULT);
        assert_eq!(
            repaired
                .as_ref()
                .ok()
                .map(|call| call.arguments.get("v").unwrap().to_json())
                .as_deref(),
            mended,
            "{schema} on {sent}"
        );
        assert!(repaired.err().is_none_or(|refusal| Err(refusal) == registry.check("t", &text)));
    }
}

#[test]
fn text_is_one_item_unless_it_could_be_a_list() {
    for (key, text, is_one) in [
        ("searchQueries", "pros and cons", true),
        ("query", r#""green tea" caffeine -decaf"#, true),
        ("observations", "likes tea", true),
        ("items", "Fix login first.", true),
        ("items", "Painted by Monet", true),
        ("countries", "South Africa", true),
        ("query", r#""green tea" "black tea""#, false),
        ("query", "green tea, black tea", false),
        ("messageIds", "a17 b18", false),
        ("cities", "Oslo and Bergen", false),
        ("countries", "de at ch", false),
        ("locations", "us-east1 us-west1", false),
        ("fields", "subject from date", false),
        ("files", "a.py b.py .", false),
        ("names", "Alice Bob", false),
    ] {
        let schema = json!({"properties": {key: {"type": "array", "items": {"type": "string"}}}});
        let registry = taking(schema);
        let sent = json!({key: text}).to_string();
        let mended = registry.repair("t", &sent, ALL).ok().map(|call| call.arguments.to_json());
        assert_eq!(mended, is_one.then(|| json!({key: [text]}).to_string()), "{sent}");
    }
}

#[test]
fn only_the_given_kinds_are_used() {
    let registry = taking_v(json!({"type": "integer"}));
    let kinds = |text, kinds| {
        Some(
            registry
                .repair("T", text, kinds)
                .ok()?
                .changes
                .iter()
                .map(|change| change.kind)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(kinds(r#"{"v": ""}"#, ALL), Some(vec![RepairKind::Name, RepairKind::DropEmpty]));
    assert_eq!(kinds(r#""{\"v\": 1}""#, ALL), Some(vec![RepairKind::Name, RepairKind::Type]));
    assert_eq!(kinds(r#"{"v": "1"}"#, &[RepairKind::Name]), None);
    assert_eq!(kinds("{}", &[RepairKind::Type]), None);
}

#[test]
fn a_name_is_mended_only_if_one_tool_of_the_whole_catalog_fits() {
    let names = [
        "drop_db",
        "notes__open",
        "a__send",
        "b__send",
        "get-user",
        "get_user",
        "x__purge",
        "y__purge",
        "cal.add",
        "kill",
    ];
    let view = named(&names)
        .view(Filter { deny: vec!["get_user".into(), "y__*".into()], ..Filter::default() })
        .unwrap();
    for (sent, meant) in [
        (" functions.DropDb<|channel|>commentary", Some("drop_db")),
        ("default_api.drop_db", Some("drop_db")),
        ("open", Some("notes__open")),
        ("functions.drop_db:0", Some("drop_db")),
        ("drop_db<|end|><|start|>assistant", Some("drop_db")),
        ("drop_db<|channel|>commentaryjson", Some("drop_db")),
        ("drop_db<|channel|>commentary <|constrain|>JSON", Some("drop_db")),
        ("drop_db<|channel|>comment", Some("drop_db")),
        ("drop_db<|channel|>functions.drop_db", Some("drop_db")),
        ("drop_db.json<|channel|>commentary", Some("drop_db")),
        ("drop_db?<|channel|>commentary", Some("drop_db")),
        ("drop_db..<|channel|>analysis", Some("drop_db")),
        ("drop_db=<|channel|>commentary", Some("drop_db")),
        ("drop_db()<|channel|>commentary", Some("drop_db")),
        ("killjson<|channel|>commentary", Some("kill")),
        ("killcommentary", Some("kill")),
        ("drop_dbjson", Some("drop_db")),
        ("drop_db.json", Some("drop_db")),
        ("to=functions.kill<|channel|>commentary", Some("kill")),
        ("assistant<|channel|>functions.kill", Some("kill")),
        ("<|channel|>commentary to=functions.kill <|constrain|>json", Some("kill")),
        ("function<｜tool▁sep｜>kill", Some("kill")),
        ("<function=kill>", Some("kill")),
        ("kill:3<|tool_call_argument_begin|>", Some("kill")),
        ("kill<|channel|>analysis code", Some("kill")),
        ("kill<|channel|>commentary1", Some("kill")),
        ("kill…<|channel|>commentary…", Some("kill")),
        ("functions.functions.kill<|channel|>commentary", Some("kill")),
        ("<|tool_call>kill<tool_call|>", Some("kill")),
        ("kill<end_of_turn>", Some("kill")),
        ("drop_db<|channel|>commentary kill", None),
        ("drop_db<|channel|>only the old", None),
        ("drop_db<|channel|>commentary 7", None),
        ("killjson", None),
        ("drop_db_json<|channel|>commentary", None),
        ("drop_db<|channel|>kill", None),
        ("drop_db<|channel|>commentary to=functions.kill", None),
        ("drop_db<|message|>all", None),
        (r#"drop_db<|channel|>commentary{"all":true}"#, None),
        ("drop_db<|channel|>all=1", None),
        ("assistant<|channel|>commentary", None),
        ("drop_db(all=True)", None),
        ("cal_add", Some("cal.add")),
        ("staging.drop_db", None),
        ("add", None),
        ("drop_bd", None),
        ("drop_db<|sep|>kill", None),
        ("dr\u{43e}p_db", None),
        ("\u{212a}ill", None),
        ("kill\u{a0}", None),
        ("send", None),
        ("purge", None),
        ("get_user", None),
        ("functions.get_user", None),
        ("getUser", None),
    ] {
        assert_eq!(view.repair(sent, "", ALL).ok().map(|call| call.tool.name()), meant, "{sent}");
    }
}

#[test]
fn a_name_is_never_mended_across_servers_or_safe_names() {
    let joined = Registry::from_servers([
        ("staging", &b"[]"[..]),
        ("prod", br#"[{"name": "staging_drop"}]"#),
    ])
    .unwrap();
    assert!(
        joined.repair("staging__drop", "", ALL).is_err()
            && joined.repair("staging.drop", "", ALL).is_err()
    );
    assert!(joined.updated(br#"[{"name": "drop"}]"#).is_err());
    for (deny, meant) in [(vec![], Some("files.delete")), (vec!["files.delete".into()], None)] {
        let filter = Filter { deny, names: Some(toolvet::Provider::Openai), ..Filter::default() };
        let view = named(&["files.delete", "files_delete"]).view(filter).unwrap();
        assert_eq!(view.repair("files.delete", "", ALL).ok().map(|call| call.tool.name()), meant);
        assert!(view.repair("FilesDelete", "", ALL).is_err());
    }
}

/// Quotes values, restyles keys, and adds or drops a level, as models do.
fn spoil(rng: &mut Rng, value: &mut Value) {
    match value {
        Value::Array(items) if items.len() == 1 && rng.bool() => *value = items.remove(0),
        Value::Array(items) => items.iter_mut().for_each(|item| spoil(rng, item)),
        Value::Object(members) => {
            members.values_mut().for_each(|member| spoil(rng, member));
            let restyle = |(key, member): (String, _)| {
                (if rng.u8(..8) == 0 { key.to_uppercase() } else { key }, member)
            };
            *members = std::mem::take(members).into_iter().map(restyle).collect();
            if rng.u8(..10) == 0 {
                *value = json!({"params": value});
            }
        }
        Value::String(text) if rng.u8(..6) == 0 => text.make_ascii_uppercase(),
        _ => {}
    }
    if !value.is_string() && rng.u8(..6) == 0 {
        *value = value.to_string().into();
    }
}

#[test]
fn a_repaired_call_passes_and_a_valid_call_is_never_changed() {
    let mut mended = 0;
    for seed in rounds(3000) {
        let mut generator = Generator(Rng::with_seed(seed));
        let registry = taking(generator.document());
        for _ in 0..20 {
            let mut value = generator.value(3);
            spoil(&mut generator.0, &mut value);
            let text = value.to_string();
            match (registry.parse("t", &text), registry.repair("t", &text, ALL)) {
                (Ok(parsed), Ok(repaired)) => {
                    assert!(repaired.changes.is_empty() && repaired.arguments == parsed.arguments)
                }
                (Err(_), Ok(repaired)) => {
                    assert!(
                        !repaired.changes.is_empty()
                            && registry.check("t", repaired.arguments.to_json()).is_ok(),
                        "seed {seed}"
                    );
                    mended += 1;
                }
                (parsed, Err(refusal)) => assert_eq!(parsed.err(), Some(refusal)),
            }
        }
    }
    assert!(mended > 1000);
}

#[test]
fn a_repair_never_lands_on_another_tool() {
    let registry = named(&[
        "get_user",
        "get_users",
        "user.get",
        "db__drop",
        "drop_all",
        "list-files",
        "listFiles",
    ]);
    assert_repairs_keep_to_the_tool([registry]);
}
