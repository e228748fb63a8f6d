//! Inputs on which the dependencies abort, hang or answer wrongly. Each test runs on a 256 KiB
//! stack, and `scripts/hazards` caps the time and the memory that each takes.

use serde_json::{Value, json};
use toolvet::{Registry, RepairKind};

use crate::support::{load, taking, taking_v, taking_with, verdict, verdict_on_v};

macro_rules! hazards {
    ($($name:ident $body:block)*) => {$(
        // On WebAssembly, node/examples/hazards.rs exports each one.
        #[cfg(target_family = "wasm")]
        #[unsafe(no_mangle)]
        extern "C" fn $name() $body

        #[test]
        fn $name() {
            std::thread::Builder::new().stack_size(256 << 10).spawn(|| $body).unwrap().join().unwrap();
        }
    )*};
}

fn array(item: &str, count: usize) -> String {
    format!("[{}]", vec![item; count].join(","))
}

fn array_of(count: usize, item: impl Fn(usize) -> String) -> String {
    format!("[{}]", (0..count).map(item).collect::<Vec<_>>().join(","))
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn string(piece: &str, count: usize) -> String {
    format!("\"{}\"", piece.repeat(count))
}

fn from_text(schema: &str) -> Registry {
    Registry::from_json(format!(r#"[{{"name": "t", "inputSchema": {schema}}}]"#).as_bytes())
        .unwrap()
}

/// A registry with a chain of `length` definitions that ends in `last`. `link` makes each one from
/// a reference to the next, and `outer` makes the schema of `v` from a reference to the first.
fn chain(
    length: usize,
    link: impl Fn(Value) -> Value,
    last: Value,
    outer: impl Fn(Value) -> Value,
) -> Registry {
    let to = |n: usize| json!({"$ref": format!("#/$defs/{n}")});
    let links: Value = (0..length)
        .map(|n| (n.to_string(), link(to(n + 1))))
        .chain([(length.to_string(), last)])
        .collect();
    taking(json!({"$defs": links, "properties": {"v": outer(to(0))}}))
}

/// An array of `schema`. Only the full validator checks `contains`, so it checks the items too.
fn judged(schema: Value) -> Value {
    json!({"items": schema, "contains": {}})
}

#[track_caller]
fn assert_disabled(registry: &Registry, cause: &str) {
    let refusal = registry.check("t", "{}").unwrap_err();
    assert!(refusal.code() == "tool_unavailable" && refusal.message().contains(cause), "{refusal}");
}

fn repair_of_v(registry: &Registry, value: &str) -> &'static str {
    verdict(registry.repair("t", &format!(r#"{{"v":{value}}}"#), RepairKind::ALL))
}

fn recursive_union(branches: usize) -> Registry {
    let branch = |n| json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/u"}, "n": {"minimum": n}}});
    taking(
        json!({"$defs": {"u": {"anyOf": (0..branches).map(branch).collect::<Value>()}}, "properties": {"v": {"$ref": "#/$defs/u"}}}),
    )
}

fn many_patterns(count: usize, pattern: impl Fn(usize) -> String) -> Registry {
    let tool = |n| json!({"name": format!("t{n}"), "inputSchema": {"properties": {"v": {"pattern": pattern(n)}}}});
    load(&(0..count).map(tool).collect())
}

fn noise(length: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    string(&(0..length).map(|_| if rng.bool() { 'a' } else { 'b' }).collect::<String>(), 1)
}

hazards! {
    references_that_double_at_each_level {
        for keyword in ["anyOf", "allOf", "oneOf"] {
            let doubling = |levels| chain(levels, |next| json!({keyword: [next, next]}), json!({"minLength": 2}), |first| first);
            assert_disabled(&doubling(40), "limit of 32");
            assert_eq!(verdict_on_v(&doubling(15), r#""a""#), "schema");
            assert_eq!(verdict_on_v(&doubling(15), r#""ab""#), if keyword == "oneOf" { "schema" } else { "ok" });
        }
    }

    doubling_references_under_many_items {
        let registry = chain(15, |next| json!({"allOf": [next, next]}), json!({"required": ["a"]}), |first| json!({"items": first}));
        assert_eq!(verdict_on_v(&registry, &array(r#"{"a":1}"#, 1000)), "ok");
        assert_eq!(verdict_on_v(&registry, &array(r#"{"a":1}"#, 100_000)), "too_complex");
    }

    recursive_unions_on_a_deep_argument {
        for branches in [2, 3] {
            let registry = recursive_union(branches);
            let wrong = format!(r#"{{"v":{}}}"#, nested(r#"{"next":"#, "1", "}", 62));
            assert_eq!(registry.check("t", &wrong).unwrap_err().issues()[0].path, format!("/v{}", "/next".repeat(62)));
            assert_eq!(verdict(registry.repair("t", &wrong, RepairKind::DEFAULT)), "schema");
            assert_eq!(verdict_on_v(&registry, &nested(r#"{"next":"#, "{}", "}", 62)), "ok");
            assert_eq!(verdict_on_v(&registry, &nested(r#"{"next":"#, "1", "}", 100)), "too_deep");
        }
    }

    any_json_union_with_one_wrong_item {
        let any = json!({"anyOf": [{"type": "string"}, {"type": "array", "items": {"$ref": "#/properties/v"}}]});
        let items = format!("[{}1]", "\"s\",".repeat(100_000));
        assert_eq!(verdict_on_v(&taking_v(any), &nested("[", &items, "]", 60)), "schema");
    }

    a_million_wrong_items {
        let registry = taking_v(json!({"anyOf": [{"items": {"type": "string"}}, {"items": {"type": "null"}}]}));
        assert_eq!(verdict_on_v(&registry, &array("1", 1_000_000)), "too_large");
        assert_eq!(verdict_on_v(&registry, &array("1", 249_000)), "schema");
        let required: Vec<_> = (0..20).map(|n| n.to_string()).collect();
        let registry = taking_v(json!({"items": {"required": required}}));
        let text = format!(r#"{{"v":{}}}"#, array("{}", 100_000));
        assert!(registry.check("t", &text).unwrap_err().to_json().len() < 4000);
        assert_eq!(verdict(registry.repair("t", &text, RepairKind::DEFAULT)), "schema");
    }

    many_values_to_repair {
        let registry = taking_v(json!({"items": {"type": "integer"}}));
        let text = format!(r#"{{"v":{}}}"#, array(r#""1""#, 200_000));
        assert_eq!(registry.repair("t", &text, RepairKind::DEFAULT).unwrap().changes.len(), 200_000);
    }

    many_line_breaks_to_escape {
        let repair = |count| repair_of_v(&taking_v(json!({})), &string("\n", count));
        assert_eq!([repair(4 << 20), repair(9 << 20)], ["ok", "syntax"]);
    }

    much_python_to_respell {
        let repair = |value: String| repair_of_v(&taking_v(json!({})), &value);
        assert_eq!(repair(format!("'{}'", r"\x41".repeat(1 << 20))), "ok");
        assert_eq!(repair("(".repeat(15 << 20)), "syntax");
        assert_eq!(repair(array("(None ,  )", 100_000)), "ok");
    }

    many_keys_to_nest_or_drop {
        let registry = taking_v(json!({"properties": {"map": {"type": "object"}}}));
        for prefix in ["map.key", "unknown"] {
            let keys = |count| Value::from_iter((0..count).map(|n| (format!("{prefix}{n}"), 1)));
            let repair = |count| repair_of_v(&registry, &keys(count).to_string());
            assert_eq!([repair(500), repair(100_000)], ["ok", "schema"]);
        }
    }

    many_rows_with_a_key_too_high {
        let registry = taking_v(json!({"items": {"properties": {"inner": {"properties": {"a": {}}}}}}));
        let repair = |count| repair_of_v(&registry, &array(r#"{"a":1}"#, count));
        assert_eq!([repair(5000), repair(100_000)], ["ok", "schema"]);
    }

    many_keys_to_move_in_a_schema_of_endless_places {
        let keys: Value = (0..30).map(|n| (format!("key{n}"), json!({"$ref": "#"}))).collect();
        let registry = taking(json!({"type": "object", "properties": keys}));
        let unknown = Value::from_iter((0..1000).map(|n| (format!("other{n}"), json!({"key1": 1}))));
        assert_eq!(verdict(registry.repair("t", &unknown.to_string(), RepairKind::ALL)), "schema");
    }

    wrappers_inside_wrappers {
        let registry = taking_v(json!({"items": {"type": "integer"}}));
        let inner = format!(r#"{{"v":{}}}"#, array(r#""1""#, 100_000));
        let repair = |depth| verdict(registry.repair("t", &nested(r#"{"args":"#, &inner, "}", depth), RepairKind::DEFAULT));
        assert_eq!([repair(3), repair(60)], ["ok", "schema"]);
    }

    many_items_to_put_in_arrays {
        let words: Value = (0..5000).map(|n| format!("word{n}")).collect();
        let registry = taking_v(json!({"items": {"properties": {"a": {"type": "array", "items": {"enum": words}}}}}));
        let repair = |count| repair_of_v(&registry, &array(r#"{"a":"word4999"}"#, count));
        assert_eq!([repair(500), repair(80_000)], ["ok", "schema"]);
    }

    many_missing_keys_beside_a_string_of_tags {
        let required: Vec<_> = (0..30).map(|n| format!("key{n}")).collect();
        let registry = taking(json!({"properties": {"v": {}}, "required": required}));
        assert_eq!(verdict_on_v(&registry, &string("<parameter=key", 1 << 20)), "schema");
    }

    nested_unevaluated_keywords {
        for keyword in ["unevaluatedProperties", "unevaluatedItems"] {
            let levels = |count| from_text(&nested(&format!(r#"{{"{keyword}": false, "allOf": ["#), "{}", "]}", count));
            assert_disabled(&levels(24), "limit of 4 levels");
            assert_eq!(verdict(levels(4).check("t", "{}")), "ok");
        }
    }

    reference_loops {
        let root = json!({"$ref": "#"});
        for schema in [root.clone(), json!({"not": root}), json!({"anyOf": [root]}), json!({"if": root}), json!({"dependentSchemas": {"a": root}}),
            json!({"$ref": "#a", "$defs": {"a": {"$anchor": "a", "allOf": [{"$ref": "#a"}]}}})] {
            assert_disabled(&taking(schema), "loop");
        }
        let dynamic = taking(json!({"type": "object", "$dynamicAnchor": "a", "allOf": [{"$dynamicRef": "#a"}], "required": ["x"]}));
        assert_eq!(verdict(dynamic.check("t", "{}")), "schema");
    }

    resources_that_refer_to_one_another {
        let ring = |count: usize, extra: Value| {
            let to = |n| json!({"$ref": format!("urn:d{}", n % count)});
            let resource = |n| json!({"$id": format!("urn:d{n}"), "type": "object", "properties": {"a": to(n + 1), "b": to(7 * n + 3), "c": extra}});
            taking(json!({"$ref": "urn:d0", "$defs": (0..count).map(|n| (n.to_string(), resource(n))).collect::<Value>()}))
        };
        let registry = ring(100, json!({"contains": {}}));
        assert_eq!([r#"{"a": {"b": {"c": [1]}}}"#, r#"{"a": {"b": {"c": []}}}"#].map(|text| verdict(registry.check("t", text))), ["ok", "schema"]);
        assert_disabled(&ring(100, json!({"$dynamicAnchor": "x", "items": {"$dynamicRef": "#x"}})), "limit of");
        assert_disabled(&ring(100, json!({"$schema": crate::common::DRAFTS[2]})), "limit of");
    }

    a_chain_of_10_000_references {
        assert_disabled(&chain(10_000, |next| next, json!({}), |first| first), "limit of 32");
        assert_disabled(&chain(10_000, |next| json!({"allOf": [next]}), json!({}), |first| first), "limit of 32");
    }

    a_long_chain_through_values {
        let registry = chain(5_000, |next| json!({"items": next}), json!({}), judged);
        assert_eq!(verdict_on_v(&registry, &nested("[", "", "]", 63)), "ok");
    }

    thirty_hops_at_every_level {
        let link = |next| json!({"allOf": [next], "minItems": 0, "maxItems": 5});
        let registry = chain(15, link, judged(json!({"$ref": "#/$defs/0", "type": "array"})), |first| first);
        assert_eq!(verdict_on_v(&registry, &nested("[", "", "]", 63)), "schema");
        let registry = chain(15, link, judged(json!({"$ref": "#/$defs/0"})), |first| first);
        assert_eq!(verdict_on_v(&registry, &nested("[", "1", "]", 63)), "ok");
    }

    the_deepest_arguments_that_can_be_allowed {
        let schema = json!({"properties": {"v": {"anyOf": [judged(json!({"$ref": "#/properties/v"})), {"type": "integer"}], "type": ["array", "integer"]}}});
        let registry = taking_with(&json!({"max_depth": 256}), &schema);
        let text = format!(r#"{{"v":{}}}"#, nested("[", r#""1""#, "]", 255));
        assert_eq!(verdict(registry.check("t", &text)), "schema");
        assert_eq!(registry.repair("t", &text, RepairKind::DEFAULT).unwrap().arguments.into_owned().to_json(), text.replace(r#""1""#, "1"));
        assert_eq!(verdict_on_v(&registry, &"[".repeat(5_000_000)), "too_deep");
    }

    deeply_nested_schemas {
        let levels = |count| from_text(&nested(r#"{"dependentRequired": {}, "properties": {"a":"#, "{}", "}}", count));
        assert_eq!(verdict(levels(63).check("t", nested(r#"{"a":"#, "1", "}", 63))), "ok");
        assert_eq!(levels(63).list_tools(toolvet::Format::Mcp).items().len(), 1);
        assert_disabled(&levels(100), "limit of 64 levels");
        assert_disabled(&levels(10_000), "limit of 256 levels");
        let data = from_text(&format!(r#"{{"const": {{"a": {}}}}}"#, nested("[", "", "]", 250)));
        assert_eq!(verdict(data.check("t", "{}")), "schema");
        assert!(data.list_tools(toolvet::Format::Openai).to_json().len() > 500 && data.fingerprint().len() == 64);
    }

    nested_repetition_is_linear {
        let text = format!("\"{}!\"", "a".repeat(100_000));
        for pattern in ["^(a+)+$", "^(?:(?!bc)a|a|a*)*$", r"^(?=(a+)+$)", r"a+a+a+(?<!bc)$", "(?=.*x)a", "^(?:(?=.*z).)*$"] {
            assert_eq!(verdict_on_v(&taking_v(json!({"pattern": pattern})), &text), "schema", "{pattern}");
        }
        assert_eq!(verdict_on_v(&taking_v(json!({"pattern": r"^(\w{1,100}\s?){1,50}$"})), &text), "schema");
    }

    backtracking_is_budgeted_for_the_whole_call {
        let registry = taking_v(json!({"items": {"not": {"pattern": "^(?:(a+)+)\\1(?=b)"}}}));
        assert_eq!(verdict_on_v(&registry, &array(&string("a", 25), 2000)), "too_complex");
    }

    a_lookahead_that_reads_to_the_end_at_every_step {
        let text = format!("\"{}z\"", "a".repeat(200_000));
        assert_eq!(verdict_on_v(&taking_v(json!({"pattern": "^(?:(?=.*z).)*$"})), &text), "too_complex");
    }

    long_backreferences_in_another_case {
        let registry = taking_v(json!({"pattern": r"(?i)(.+).*\1!"}));
        assert_eq!(verdict_on_v(&registry, &string("éÉ", 50_000)), "too_complex");
    }

    characters_from_far_apart {
        let each: Value = (0..100).map(|n| json!({"not": {"pattern": format!(r"\p{{Lu}}{n}")}})).collect();
        assert_eq!(verdict_on_v(&taking_v(json!({"allOf": each})), &string("éжλא", 500_000)), "too_complex");
    }

    an_unfinished_match_is_not_called_wrong {
        let (pattern, long) = (r"^(a+)+\1b|$", string("a", 100));
        assert_eq!(verdict_on_v(&taking_v(json!({"pattern": pattern})), &string("a", 10)), "ok");
        assert_eq!(verdict_on_v(&taking_v(json!({"pattern": pattern})), &long), "too_complex");
    }

    an_unfinished_match_is_not_called_right {
        let (pattern, long) = (r"^(a+)+\1b|$", string("a", 100));
        assert_eq!(verdict_on_v(&taking_v(json!({"contains": {"not": {"pattern": pattern}}})), &array(&long, 1)), "too_complex");
    }

    an_unfinished_match_of_a_key {
        let schema = json!({"contains": {"patternProperties": {r"^(a+)+\1b|$": false}}});
        assert_eq!(verdict_on_v(&taking_v(schema), &format!("[{{{}:1}}]", string("a", 100))), "too_complex");
    }

    ways_to_go_back_are_bounded {
        let registry = taking_v(json!({"pattern": "^((?!<script).)*$"}));
        assert_eq!(verdict_on_v(&registry, &string("a", 2_000_000)), "ok");
        assert_eq!(verdict_on_v(&registry, &string("a", 16_000_000)), "too_complex");
    }

    key_patterns_that_are_slow_on_the_declared_keys {
        let schema = json!({"properties": {"a".repeat(100): {}}, "patternProperties": {r"^(a+)+\1b": {}}});
        assert_disabled(&taking(schema), "limit of 16 MiB");
        let keys: Value = (0..20_000).map(|n| (format!("key{n}"), json!({}))).collect();
        let patterns: Value = (0..200).map(|n| (format!("key|{n}"), json!({}))).collect();
        assert_disabled(&taking(json!({"properties": keys, "patternProperties": patterns})), "limit of 16 MiB");
    }

    leading_lookaheads_are_linear {
        let email = r"^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$";
        let registry = taking_v(json!({"items": {"pattern": email}}));
        assert_eq!(verdict_on_v(&registry, &array(r#""ada.l@example.com""#, 200_000)), "ok");
        assert_eq!(verdict_on_v(&registry, r#"["a..b@example.com"]"#), "schema");
        assert_eq!(verdict_on_v(&registry, &format!("[\"{}@example.com\"]", "a".repeat(1 << 20))), "ok");
    }

    a_wide_pattern_on_a_long_string {
        let registry = taking_v(json!({"pattern": "a[ab]{2000}c"}));
        assert_eq!(verdict_on_v(&registry, &noise(20_000)), "schema");
        assert_eq!(verdict_on_v(&registry, &noise(1_000_000)), "too_complex");
    }

    a_10_mb_string_passes {
        let schema = json!({"type": "string", "minLength": 1, "maxLength": 10_000_000, "pattern": "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$"});
        assert_eq!(verdict_on_v(&taking_v(schema.clone()), &string("QUJD", 2_500_000)), "ok");
        assert_eq!(verdict_on_v(&taking_v(judged(schema)), &array(&string("QUJD", 2_500_000), 1)), "ok");
    }

    huge_repetition_counts {
        for pattern in ["^.{0,100000}$", "^[a-z]{1,4294967295}$"] {
            assert_eq!(verdict_on_v(&taking_v(json!({"pattern": pattern})), r#""abc""#), "ok");
        }
        let registry = taking_v(json!({"items": {"pattern": "^(?=.{1,253}$)https?://.{1,2048}$"}}));
        assert_eq!(verdict_on_v(&registry, &array(r#""https://example.com/a/b/c""#, 10_000)), "ok");
        for pattern in [r"^\S{1,64}@\S{1,255}$", r"^(?!\s*$).{1,500}$", r"^\p{L}[\p{L}@ ]{0,10}$"] {
            assert_eq!(verdict_on_v(&taking_v(json!({"pattern": pattern})), r#""a@b""#), "ok");
        }
        for pattern in ["(a{1000}){1000}", "^x.{0,20000}y$", r"^\p{L}{1,255} ?$", "a{99999999999999999999}"] {
            assert_eq!(verdict_on_v(&taking_v(json!({"pattern": pattern})), r#""a@b""#), "schema");
        }
        for pattern in ["((ab){1000}){1000}", "(?:){4294967294}", "(?:(?:ab){30000}){0}(?:ab){30000}"] {
            assert_disabled(&taking_v(json!({"pattern": pattern})), "too large");
        }
    }

    a_thousand_patterns_that_are_too_large {
        let registry = many_patterns(1001, |n| if n == 0 { "^a".into() } else { format!("((ab){{30000}}x{n}){{2}}") });
        assert_eq!((registry.len(), verdict(registry.check("t0", r#"{"v":"a"}"#))), (1, "ok"));
        assert!(registry.check("t1", "{}").unwrap_err().message().contains("too large"));
    }

    a_thousand_patterns_just_below_the_limit {
        let registry = many_patterns(1000, |n| format!("(ab){{30000}}x{n}"));
        assert!((50..1000).contains(&registry.len()) && registry.load_warning().unwrap().contains("MiB"), "{:?}", registry.load_warning());
        assert_eq!(many_patterns(1000, |_| "(ab){30000}x".into()).len(), 1000);
    }

    a_thousand_patterns_of_many_large_classes {
        let classes = |n| (0..100).map(|extra| format!(r"[\p{{L}}{extra}]")).collect::<String>() + &format!("{n}");
        assert!((10..1000).contains(&many_patterns(1000, classes).len()));
    }

    a_thousand_patterns_of_classes_in_any_case {
        let classes = |n| (0..30).map(|extra| format!(r"(?i)[!-😀{extra}]")).collect::<String>() + &format!("{n}");
        assert!((10..1000).contains(&many_patterns(1000, classes).len()));
    }

    many_tools_with_costly_key_patterns {
        let schema = |n| json!({"properties": {"a".repeat(100): {}}, "patternProperties": {format!(r"^(a+)+\1-{n}"): {}}});
        let tools = (0..1000).map(|n| json!({"name": format!("t{n}"), "inputSchema": schema(n)}));
        let registry = load(&tools.chain([json!({"name": "plain"})]).collect());
        assert_eq!((registry.len(), verdict(registry.check("plain", "{}"))), (1, "ok"));
        assert!(registry.check("t0", "{}").unwrap_err().message().contains("over the limit"));
    }

    a_thousand_large_patterns_deep_in_groups {
        let deep = |n| nested("(?:x|", &format!("(ab){{30000}}x{n}"), ")?", 240);
        assert!((1..1000).contains(&many_patterns(1000, deep).len()));
    }

    long_patterns {
        assert_disabled(&taking_v(json!({"pattern": r"\p{L}".repeat(120_000)})), "limit of 4096 bytes");
        assert_disabled(&taking_v(json!({"pattern": r"(?=\p{L})".repeat(400)})), "limit of 32 lookarounds");
        assert_disabled(&taking_v(json!({"pattern": format!("[{}]", r"\p{L}".repeat(800))})), "too large");
        assert_disabled(&taking_v(json!({"pattern": nested("(", "a", ")", 2000)})), "limit of 250 levels");
        assert_disabled(&taking_v(json!({"pattern": r"(?<a>)\k<a>".repeat(300)})), "32 groups of one name");
        assert_eq!(verdict_on_v(&taking_v(json!({"pattern": nested("(?>a|", "b", ")", 32)})), r#""b""#), "ok");
        assert_eq!(verdict_on_v(&taking_v(json!({"pattern": nested("(a|", "b", ")*", 250)})), r#""b""#), "ok");
    }

    tables_that_are_too_large_to_finish {
        let each: Value = (0..256).map(|n| json!({"pattern": format!(r"(?:\w?){{500}}a\w{{200}}{n}")})).collect();
        assert_eq!(verdict_on_v(&taking_v(json!({"anyOf": each})), r#""a""#), "schema");
    }

    many_patterns_each_run_on_long_text {
        let (registry, text) = (many_patterns(300, |n| format!("a[ab]{{12}}c{n}")), format!(r#"{{"v":{}}}"#, noise(30_000)));
        for n in 0..300 {
            assert_eq!(verdict(registry.check(format!("t{n}"), &text)), "schema");
        }
        assert_eq!(verdict(registry.check("t7", r#"{"v":"aababababababc7"}"#)), "ok");
    }

    unique_items {
        let registry = taking_v(json!({"uniqueItems": true}));
        assert_eq!(verdict_on_v(&registry, &array_of(100_000, |n| format!("1{n:030}"))), "ok");
        assert_eq!(verdict_on_v(&registry, &array_of(80_000, |n| format!(r#"{{"a":{{"b":{n}}}}}"#))), "ok");
        assert_eq!(verdict_on_v(&registry, &array_of(2000, |n| format!("1.{n}e308"))), "too_large");
    }

    huge_enums {
        let of = |members: String| from_text(&format!(r#"{{"properties": {{"v": {{"items": {{"enum": {members}}}}}}}}}"#));
        assert_eq!(verdict_on_v(&of(array_of(100_000, |n| format!("\"{n}\""))), &array(r#""99999""#, 200_000)), "ok");
        assert_eq!(verdict_on_v(&of(array_of(100_000, |n| n.to_string())), &array("-1", 200_000)), "schema");
        assert_disabled(&of(array_of(10_000, |n| format!("[{n}]"))), "limit of 256");
        assert_disabled(&of(array_of(100_000, |n| format!(r#"{{"a":{n}}}"#))), "limit of 1048576 bytes");
        assert_eq!(verdict_on_v(&of(array_of(256, |n| format!("[{n}]"))), &array("[255]", 100_000)), "too_complex");
    }

    many_branches_on_many_items {
        let branches: Value = (0..1000).map(|n| json!({"minimum": n, "maximum": n})).collect();
        let registry = taking_v(json!({"items": {"anyOf": branches}}));
        assert_eq!(verdict_on_v(&registry, &array("999", 1000)), "ok");
        assert_eq!(verdict_on_v(&registry, &array("999", 100_000)), "too_complex");
    }

    many_branches_that_need_no_reading {
        let branches: Value = (0..20_000).map(|_| json!({"type": "string"})).chain([json!({"minimum": 0}), json!({"maximum": 0})]).collect();
        assert_eq!(verdict_on_v(&taking_v(json!({"items": {"anyOf": branches}})), &array("1", 240_000)), "too_complex");
    }

    many_properties_on_many_keys {
        let keys = |count| (0..count).map(|n| format!("key{n}"));
        let registry = taking(json!({"properties": keys(5000).map(|key| (key, json!({}))).collect::<Value>(), "required": keys(5000).collect::<Value>(), "additionalProperties": true}));
        let object = |from| Value::from_iter(keys(100_000).skip(from).map(|key| (key, 1))).to_string();
        assert_eq!(verdict(registry.check("t", object(0))), "ok");
        assert_eq!(verdict(registry.check("t", object(1))), "schema");
    }

    many_rows_with_extra_keys {
        let optional: Value = (0..100).map(|n| (format!("field_{n}"), json!({}))).collect();
        let row = Value::from_iter((0..8).map(|n| (format!("extra_{n}"), 1))).to_string();
        let open = json!({"properties": optional, "additionalProperties": true});
        assert_eq!(verdict_on_v(&taking_v(json!({"items": open})), &array(&row, 5000)), "ok");
        assert_eq!(verdict_on_v(&taking_v(json!({"items": {"allOf": [open, {"required": ["extra_0"]}]}})), &array(&row, 25_000)), "ok");
        assert_eq!(verdict_on_v(&taking_v(json!({"items": {"properties": optional}})), &array(&row, 25_000)), "schema");
    }

    large_or_truncated_text {
        let registry = taking_v(json!({}));
        let rows = array(&string("x", 50), 200_000);
        assert_eq!(verdict(registry.check("t", format!(r#"{{"v":{}"#, &rows[..rows.len() - 9]))), "truncated");
        assert_eq!(verdict_on_v(&registry, &string("x", 16 << 20)), "too_large");
        assert_eq!(verdict(registry.check("n".repeat(10 << 20), "")), "too_long");
    }

    a_late_tag_at_every_level {
        let branch = |tag| json!({"properties": {"next": {"$ref": "#/properties/v"}, "rows": {}, "kind": {"const": tag}}});
        let registry = taking_v(json!({"oneOf": [branch("a"), branch("b")]}));
        let inner = format!(r#"{{"rows":{},"kind":"a"}}"#, array(&string("x", 50), 240_000));
        assert_eq!(verdict_on_v(&registry, &nested(r#"{"next":"#, &inner, r#","kind":"b"}"#, 60)), "ok");
    }
}
