//! Catalogs as they really come.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toolvet::{Filter, Format, Options, Registry};

use crate::support::{load, load_with, verdict};

#[test]
fn every_apis_definitions_load_in_every_wrapper() {
    let schema = json!({"type": "object", "required": ["q"]});
    for tool in [
        json!({"name": "find", "inputSchema": schema, "outputSchema": null}),
        json!({"type": "function", "function": {"name": "find", "parameters": schema, "strict": true}}),
        json!({"type": "function", "name": "find", "parameters": schema}),
        json!({"type": "custom", "name": "find", "input_schema": schema}),
        json!({"functionDeclarations": [{"name": "find", "parameters": {"type": "OBJECT", "required": ["q"]}}]}),
        json!({"name": "find", "parameters": null, "parameters_json_schema": schema}),
    ] {
        let list = json!([{"type": "web_search"}, {"googleSearch": {}}, tool]);
        for catalog in [
            json!({"tools": list}),
            json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": list}}),
            list,
        ] {
            let registry = load_with(&json!({"strict": true}), &catalog);
            assert_eq!(
                [r#"{"q": 1}"#, "{}"].map(|text| verdict(registry.check("find", text))),
                ["ok", "schema"],
                "{catalog}"
            );
        }
    }
    let registry = load(
        &json!([{"type": "namespace", "name": "crm", "tools": [{"type": "function", "name": "find"}]}]),
    );
    let tool = registry.check("crm__find", "{}").unwrap();
    assert_eq!((tool.server(), tool.local_name()), (Some("crm"), "find"));
    assert_eq!(verdict(registry.check("crm__find", r#"{"q": 1}"#)), "schema");
}

#[test]
fn a_listed_definition_keeps_its_fields_and_their_order() {
    let text = r#"[{"title":"T","name":"t","_meta":{"z":18446744073709551617,"a":1.5},"inputSchema":{"type":"object","properties":{"z":{},"a":{}}},"annotations":{"readOnlyHint":true},"description":"é\n"}]"#;
    assert_eq!(
        Registry::from_json(text.as_bytes()).unwrap().list_tools(Format::Mcp).to_json(),
        text
    );
}

#[test]
fn a_file_as_editors_save_it_loads_like_a_clean_one() {
    let clean = format!("{:#}", json!([{"name": "café", "description": "é"}]));
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{feff}{}\r\n\r\n", clean.replace('\n', "\r\n")).into_bytes(), utf16] {
        assert_eq!(
            Registry::from_json(&saved).unwrap().fingerprint(),
            Registry::from_json(clean.as_bytes()).unwrap().fingerprint()
        );
    }
}

#[test]
fn a_broken_catalog_says_where_and_why() {
    for (text, words) in [
        (
            &b"[\r\n  {\"name\": \"a\"},\r\n]"[..],
            "a comma before the closing bracket at line 3, column 1",
        ),
        (b"[{\"name\": \"a\"}", "cut off at line 1, column 15"),
        (b"{\"name\": \"a\"}\n{\"name\": \"b\"}", "a second value starts at line 2, column 1"),
        (b"[{\"name\": \"caf\xe9\"}]", "not UTF-8 at line 1, column 15"),
        (b"", "it is empty"),
        (b"examples/tools.json", "it looks like a path"),
        (b"{\"name\": \"a\"}", "a list of tools"),
        (b"{\"tools\": {}}", "a list of tools"),
    ] {
        let refusal = Registry::from_json(text).unwrap_err();
        assert!(
            refusal.code() == "invalid_catalog" && refusal.message().contains(words),
            "{refusal}"
        );
    }
}

#[test]
fn a_bad_entry_spoils_no_other_unless_the_load_is_strict() {
    let deep = format!(
        r#"{{"name": "bad", "inputSchema": {}1{}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for entry in [
        "null",
        r#"{"description": "no name"}"#,
        r#"{"name": 7}"#,
        r#"{"type": "object", "properties": {"a": {"type": "string"}}}"#,
        r#"{"name": "bad", "inputSchema": {"type": "object", "type": "object"}}"#,
        r#"{"name": "bad", "description": "\ud800"}"#,
        r#"{"name": "bad", "inputSchema": {}, "parameters": {}}"#,
        r#"{"name": "bad", "type": "bash_20250124"}"#,
        r#"{"name": "bad", "args_schema": {"type": "object"}}"#,
        r#"{"systemTool": {"name": "other"}}"#,
        &format!(r#"{{"name": "{}"}}"#, "n".repeat(201)),
        &deep,
    ] {
        let catalog = format!(r#"[{entry}, {{"name": "good"}}]"#);
        let registry = Registry::from_json(catalog.as_bytes()).unwrap();
        assert!(
            registry.len() == 1 && registry.contains("good") && registry.load_warning().is_some(),
            "{entry:.80}"
        );
        assert_eq!(
            verdict(registry.check("bad", "")),
            if entry.contains("bad") { "bad_schema" } else { "not_found" }
        );
        assert_eq!(
            Registry::builder().strict(true).load(catalog.as_bytes()).unwrap_err().issues().len(),
            1
        );
    }
}

#[test]
fn lint_finds_the_slips_that_turn_a_check_off() {
    let registry = load(&json!([{
        "name": "t",
        "required": ["city"],
        "outputShema": {},
        "inputSchema": {
            "type": "object",
            "required": ["citty", "other"],
            "properties": {
                "city": {"anyOf": [{"tpye": "string", "maxlength": 2, "example": "a", "x-type": 1}]},
                "either": {"properties": {"file": {}}, "oneOf": [{"properties": {"files": {}}, "required": ["file"]}]},
                "requried": {"default": {"tpye": 1}, "minContains": 1},
            },
        },
    }]));
    assert_eq!(registry.diagnostics(), []);
    let mut found: Vec<_> = registry.lint().iter().map(ToString::to_string).collect();
    found.sort();
    assert_eq!(
        found,
        [
            r#""t" at /inputSchema/properties/city/anyOf/0/maxlength: "maxlength" is no keyword, and is ignored. Did you mean "maxLength"?"#,
            r#""t" at /inputSchema/properties/city/anyOf/0/tpye: "tpye" is no keyword, and is ignored. Did you mean "type"?"#,
            r#""t" at /inputSchema/required: "citty" is required, but not declared. Did you mean "city"?"#,
            r#""t" at /outputShema: "outputShema" is ignored. Did you mean "outputSchema"?"#,
            r#""t" at /required: this is ignored here, and belongs inside the schema"#,
        ]
    );
}

#[test]
fn joined_names_depend_on_nothing_but_their_own_server() {
    let (first, second) = (
        br#"[{"name": "b__c"}, {"name": "x"}, {"name":"x"}]"#,
        br#"[{"name": "c"}, {"name": "y"}, {"name": "y", "title": "Y"}]"#,
    );
    let mut servers = [("a", &first[..]), ("a__b", &second[..])];
    for _ in 0..2 {
        let registry = Registry::from_servers(servers).unwrap();
        let verdicts = ["a__x", "a__b__c", "a__b__y"].map(|name| verdict(registry.check(name, "")));
        assert_eq!(verdicts, ["ok", "duplicate", "duplicate"]);
        assert_eq!(
            Registry::from_snapshot(registry.snapshot().as_bytes()).unwrap().diagnostics(),
            registry.diagnostics()
        );
        let updated = registry.updated(br#"{"a": [{"name": "b__c"}]}"#).unwrap();
        let tool = updated.resolve("a__b__c").unwrap();
        assert_eq!((tool.server(), tool.local_name()), (Some("a"), "b__c"));
        servers.reverse();
    }
}

#[test]
fn each_profile_has_its_grammar() {
    let names = [
        "senatus_search",
        "Senatus_Search",
        "search",
        "wuuuh_feed",
        "fake.echo",
        "fake.a.b",
        "has space",
    ];
    let tools: Value = names.iter().map(|name| json!({"name": name})).collect();
    for (options, callable) in [
        (json!({}), &names[..]),
        (json!({"profile": "platform"}), &["senatus_search", "wuuuh_feed"]),
        (json!({"profile": "platform", "prefixes": ["senatus", "wu"]}), &["senatus_search"]),
        (json!({"profile": "actions"}), &["fake.echo", "fake.a.b"]),
    ] {
        let registry = load_with(&options, &tools);
        assert_eq!(
            names.into_iter().filter(|name| registry.contains(name)).collect::<Vec<_>>(),
            callable
        );
    }
}

#[test]
fn a_bad_option_is_named() {
    for (options, words) in [
        (r#"{"max_depht": 3}"#, "max_depht"),
        (r#"{"profile": "mpc"}"#, "platform"),
        (r#"{"undeclared": false}"#, "expected one of `refuse`"),
        (r#"{"prefixes": "a"}"#, "prefixes"),
        (r#"{"max_bytes": -1}"#, "max_bytes"),
        (r#"{"max_depth": 257}"#, "1 to 256"),
        (r#"{"separator": ""}"#, "separator"),
        ("[]", "object"),
    ] {
        let refusal = Options::from_json(options.as_bytes())
            .and_then(|options| options.load(b"[]"))
            .unwrap_err();
        assert!(
            refusal.code() == "invalid_option" && refusal.message().contains(words),
            "{refusal}"
        );
    }
}

#[test]
fn a_fingerprint_is_sha256_of_the_documented_form() {
    let hex = |digest: &[u8]| digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let registry = Registry::from_json(br#"[{"name": "t", "input_schema": {"type": "object", "maxProperties": 2.0}, "title": "\u00e9"}]"#).unwrap();
    let digest = Sha256::digest(
        r#"{"inputSchema":{"maxProperties":2,"type":"object"},"name":"t","title":"é"}"#,
    );
    assert_eq!(registry.resolve("t").unwrap().fingerprint(), hex(&digest));
    assert_eq!(registry.fingerprint(), hex(&Sha256::digest(digest)));
    let changed = registry.updated(br#"[{"name": "t", "input_schema": {"type": "object", "maxProperties": 2}, "title": "e"}]"#).unwrap();
    assert_eq!(registry.diff(&changed).changed, ["t"]);
}

/// The text is what release 0.1.0 wrote. Python's pickles hold it.
#[test]
fn a_snapshot_of_version_1_opens() {
    let snapshot = br#"{"version":1,"options":{"profile":"actions"},"servers":["s"],"catalogs":[["s","[{\"name\":\"a\"},{\"name\":\"b\"}]"]],"filters":[{"allow":null,"deny":["s.b"],"member_only":[],"names":null,"missing_ok":false}]}"#;
    let registry = Registry::from_snapshot(snapshot).unwrap();
    assert!(
        registry.contains("s.a") && registry.check("s.b", "").unwrap_err().code() == "tool_unknown"
    );
}

#[test]
fn a_snapshot_keeps_what_an_odd_namespace_offers() {
    let namespace = |name, tool| json!({"type": "namespace", "name": name, "tools": [tool]});
    let tool = json!({"type": "function", "name": "c"});
    for (entry, count) in
        [(namespace("", tool.clone()), 1), (namespace("a", namespace("b", tool)), 0)]
    {
        let registry = load(&json!([entry]));
        let reopened = Registry::from_snapshot(registry.snapshot().as_bytes()).unwrap();
        assert_eq!([registry.len(), reopened.len()], [count; 2], "{entry}");
        assert_eq!(reopened.diagnostics(), registry.diagnostics());
    }
}

#[test]
fn a_server_or_a_resource_that_is_there_twice_is_refused() {
    let servers = r#"{"a": [{"name": "x"}], "\u0061": [{"name": "y"}]}"#;
    let refusal = Registry::builder().load_servers_json(servers).unwrap_err();
    assert!(refusal.message().starts_with(r#"The server "a" is there twice."#));
    let options = Options::from_json(br#"{"resources": {"urn:a": false, "urn:a": true}}"#);
    assert_eq!(options.unwrap_err().message(), r#"Option "resources": it has "urn:a" twice."#);
}

fn names(registry: &Registry) -> Vec<&str> {
    registry.tools().map(|tool| tool.name()).collect()
}

#[test]
fn an_update_tells_a_namespace_from_a_server_of_the_same_joined_name() {
    let nested = br#"[{"type": "namespace", "name": "b", "tools": [{"name": "inner"}]}]"#;
    let servers = [("a", &nested[..]), ("a__b", br#"[{"name": "own"}]"#)];
    let loaded = Registry::from_servers(servers).unwrap();
    let reopened = Registry::from_snapshot(loaded.snapshot().as_bytes()).unwrap();
    for registry in [loaded, reopened] {
        assert_eq!(names(&registry), ["a__b__inner", "a__b__own"]);
        assert_eq!(names(&registry.updated_server("a", "[]").unwrap()), ["a__b__own"]);
        assert_eq!(names(&registry.updated_server("a__b", "[]").unwrap()), ["a__b__inner"]);
    }
}

#[test]
fn one_definition_in_a_namespace_and_on_another_server_is_a_clash() {
    let nested = br#"[{"type": "namespace", "name": "b", "tools": [{"name": "c"}]}]"#;
    let servers = [("a", &nested[..]), ("a__b", br#"[{"name": "c"}]"#)];
    let registry = Registry::from_servers(servers).unwrap();
    assert_eq!(verdict(registry.check("a__b__c", "")), "duplicate");
    for server in ["a", "a__b"] {
        assert_eq!(names(&registry.updated_server(server, "[]").unwrap()), ["a__b__c"]);
    }
}

/// Release 0.1.0 wrote the namespace `b` of the server `a` as a catalog of its own.
#[test]
fn an_update_replaces_a_namespace_from_an_older_snapshot() {
    let snapshot = br#"{"version":1,"options":{},"servers":["a"],"catalogs":[["a__b","[{\"name\":\"c\"}]"]],"filters":[]}"#;
    let registry = Registry::from_snapshot(snapshot).unwrap();
    assert_eq!(names(&registry), ["a__b__c"]);
    assert!(registry.updated_server("a", "[]").unwrap().is_empty());
}

#[test]
fn a_snapshot_keeps_the_warning_of_a_partial_list() {
    let registry = load(&json!({"tools": [{"name": "t"}], "nextCursor": "2"}));
    let reopened = Registry::from_snapshot(registry.snapshot().as_bytes()).unwrap();
    let codes: Vec<_> = reopened.diagnostics().iter().map(|warning| warning.code).collect();
    assert_eq!(codes, ["partial_list"]);
    let view = registry.view(Filter { deny: vec!["t".into()], ..Filter::default() }).unwrap();
    assert!(!view.snapshot().contains("partial"));
}
