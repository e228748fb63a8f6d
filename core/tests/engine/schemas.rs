//! Schemas that are not quite JSON Schema, and numbers that are not quite doubles.

use serde_json::json;
use toolvet::{Registry, Severity};

use crate::support::{load, load_with, taking, taking_v, taking_with, verdict, verdict_on_v};

#[test]
fn a_schema_with_one_clear_meaning_is_read_that_way_with_a_warning() {
    for (schema, fits, does_not) in [
        (json!({"type": "number", "nullable": true}), "null", r#""1""#),
        (json!({"type": "string", "enum": ["a"], "nullable": true}), "null", r#""b""#),
        (json!({"allOf": [{"type": "string"}], "nullable": true}), "null", "1"),
        (
            json!({"properties": {"a": {"required": true}, "b": {"required": false}}}),
            r#"{"a": 1}"#,
            r#"{"b": 1}"#,
        ),
        (json!({"minimum": 0, "exclusiveMinimum": true}), "1", "0"),
        (json!({"maximum": 0, "exclusiveMaximum": false}), "0", "1"),
        (
            json!({"items": [{"type": "string"}], "additionalItems": false}),
            r#"["a"]"#,
            r#"["a", 1]"#,
        ),
        (json!({"type": "string", "description": null}), r#""a""#, "1"),
        (json!({"type": "object", "properties": []}), "{}", "[]"),
        (json!({"type": "object", "properties": null, "required": {}}), "{}", "[]"),
        (json!({"type": "object", "patternProperties": [], "$defs": null}), "{}", "[]"),
        (json!({"type": "array", "items": []}), "[1]", "{}"),
        (json!({"required": ["a", "b", "a"]}), r#"{"a": 1, "b": 1}"#, r#"{"a": 1}"#),
        (json!({"required": vec!["a"; 40]}), r#"{"a": 1}"#, "{}"),
        (json!({"dependentRequired": {"a": ["b", "b"]}}), r#"{"a": 1, "b": 1}"#, r#"{"a": 1}"#),
        (json!({"type": ["null", "number", "null"]}), "null", "[]"),
        (json!({"type": ["int", "None", "integer"]}), "null", "1.5"),
        (json!({"type": ["string", null]}), "null", "1"),
        (json!({"type": "int", "nullable": true}), "null", "1.5"),
        (json!({"type": "Any", "minimum": 1}), "[]", "0"),
        (json!({"type": "list[int]", "items": {"minimum": 1}}), "[1]", "[1.5]"),
        (json!({"type": "list[int]", "items": {"minimum": 1}}), "[1]", "[0]"),
        (json!({"type": "list[int]", "allOf": [{"maxItems": 1}]}), "[1]", "[1.5]"),
    ] {
        let registry = taking_v(schema.clone());
        assert_eq!(
            [fits, does_not].map(|value| verdict_on_v(&registry, value)),
            ["ok", "schema"],
            "{schema}"
        );
        let found = &registry.diagnostics()[0];
        assert_eq!(
            (found.severity, found.code, found.path.as_str()),
            (Severity::Warning, "rewritten_schema", "/inputSchema/properties/v")
        );
    }
    assert_eq!(
        verdict(taking(json!(r#"{"type": "object", "required": ["a"]}"#)).check("t", "{}")),
        "schema"
    );
}

#[test]
fn a_python_type_is_read_or_disables_its_tool() {
    for (name, fits, does_not) in [
        ("str", r#""a""#, "1"),
        ("int", "1", "1.5"),
        ("float", "1", "true"),
        ("bool", "true", "1"),
        ("dict", "{}", "[]"),
        ("tuple", "[1]", "{}"),
        ("NoneType", "null", "0"),
        ("<class 'int'>", "1", "1.5"),
        ("int | None", "null", "1.5"),
        ("Union[int, List[bool]]", "[true]", "[1]"),
        ("typing.Optional[typing.List[int]]", "null", "[null]"),
        ("list[int | None]", "[1, null]", "null"),
        ("Dict[str, List[int]]", r#"{"a": [1]}"#, r#"{"a": [true]}"#),
        ("dict[str, Any]", r#"{"a": null}"#, "[]"),
        ("Tuple[int, ...]", "[1, 2, 3]", "[1.5]"),
        ("Tuple[float, float]", "[1, 2.5]", "[1]"),
    ] {
        let registry = taking_v(json!({"type": name}));
        let verdicts = [fits, does_not].map(|value| verdict_on_v(&registry, value));
        assert_eq!(verdicts, ["ok", "schema"], "{name}");
        assert_eq!(registry.diagnostics()[0].code, "rewritten_schema");
    }
    let deep = "list[".repeat(10_000) + "int" + &"]".repeat(10_000);
    let unclear = ["bytes", "list[Pet]", "dict[int, str]", "tuple[int, str]", "list[int] | list"];
    let malformed = ["", "int |", "list[int", "list[]", "int[str]", "Optional", "str, optional"];
    for name in unclear.into_iter().chain(malformed).chain([&*deep]) {
        assert_eq!(verdict_on_v(&taking_v(json!({"type": name})), "1"), "bad_schema", "{name}");
    }
}

/// Takes a string, a number from 1 up, or `null`.
fn nullable_beside_three_combinators() -> serde_json::Value {
    json!({
        "anyOf": [{"type": "string"}, {"type": "number"}],
        "allOf": [{"minimum": 1}],
        "oneOf": [{"type": "string"}, {"type": ["number", "boolean"]}],
        "nullable": true,
    })
}

#[test]
fn nullable_adds_null_and_nothing_else_beside_any_applicator() {
    let dynamic = json!({"$dynamicRef": "#/properties/v/$defs/a", "nullable": true,
        "$defs": {"a": {"type": "number", "minimum": 1}}});
    for schema in [nullable_beside_three_combinators(), dynamic] {
        let registry = taking_v(schema);
        let verdicts = ["null", "1", "0", "true"].map(|value| verdict_on_v(&registry, value));
        assert_eq!(verdicts, ["ok", "ok", "schema", "schema"]);
    }
}

#[test]
fn a_reference_in_any_form_follows_a_moved_subschema() {
    let moved = nullable_beside_three_combinators();
    let options = json!({"resources": {
        "https://example.com/moved.json": {"$defs": {"t": moved}},
        "https://example.com/alias.json": {"$ref": "moved.json#/$defs/t/anyOf/0"},
        "https://example.com/own.json": {"$defs": {"t": moved}, "$ref": "own.json#/$defs/t/anyOf/0"},
    }});
    let draft = |number| format!("http://json-schema.org/draft-0{number}/schema#");
    for (mut schema, reference) in [
        (json!({}), "https://example.com/moved.json#/$defs/t/anyOf/0"),
        (json!({}), "https://example.com/alias.json"),
        (json!({}), "https://example.com/own.json"),
        (json!({"$id": "https://example.com/tool.json"}), "moved.json#/$defs/t/anyOf/0"),
        (json!({"$defs": {"t": moved}}), "#%2F$defs%2Ft/anyOf/0"),
        (json!({"$defs": {"t": moved}, "x-a": {"$ref": "#/$defs/t/anyOf/0"}}), "#/x-a"),
        (
            json!({"$id": "https://example.com/a/", "$defs": {"b": {"$id": "b", "not": moved}}}),
            "../a/b#/not/anyOf/0",
        ),
        // The tool's schema is also among the resources. Its pointer must move only once.
        (
            json!({"$id": "https://example.com/moved.json", "$defs": {"t": moved}}),
            "moved.json#/$defs/t/anyOf/0",
        ),
        (
            json!({"$schema": draft(4), "definitions": {"b": {"id": "urn:b", "not": moved}}}),
            "urn:b#/not/anyOf/0",
        ),
        (
            json!({"$schema": draft(7), "definitions": {
                "t": moved, "b": {"$id": "urn:ignored", "$ref": "#/definitions/t/anyOf/0"}}}),
            "#/definitions/b",
        ),
    ] {
        schema["properties"] = json!({"v": {"$ref": reference}});
        let registry = taking_with(&options, &schema);
        let verdicts = [r#""a""#, "1", "null"].map(|value| verdict_on_v(&registry, value));
        assert_eq!(verdicts, ["ok", "schema", "schema"], "{schema}");
    }
}

#[test]
fn a_resource_that_points_to_what_a_tool_has_moved_disables_the_tool() {
    let options = json!({"resources": {"urn:r": {"$ref": "urn:tool#/$defs/t/anyOf/0"}}});
    let plain = json!({"anyOf": [{"type": "string"}]});
    let wrapped = json!({"anyOf": [{"type": "string"}], "not": false, "nullable": true});
    for (target, expected) in [
        (plain, "schema"),
        (wrapped, "bad_schema"),
        (nullable_beside_three_combinators(), "bad_schema"),
    ] {
        let schema = json!({"$id": "urn:tool", "$defs": {"t": target}, "properties": {"v": {"$ref": "urn:r"}}});
        let registry = taking_with(&options, &schema);
        assert_eq!(verdict_on_v(&registry, "1"), expected, "{schema}");
    }
}

#[test]
fn key_patterns_that_are_respelled_alike_all_apply() {
    let registry = taking_v(json!({"patternProperties": {
        r"\Aa\z": {"minimum": 2},
        "^a$": {"maximum": 8},
        r"^a\z": {"multipleOf": 2},
        "^a$(?:1)?": {"not": {"const": 6}},
    }}));
    let verdicts = [4, 0, 10, 3, 6].map(|n| verdict_on_v(&registry, &json!({"a": n}).to_string()));
    assert_eq!(verdicts, ["ok", "schema", "schema", "schema", "schema"]);
    assert_eq!(verdict_on_v(&registry, r#"{"a1": 3}"#), "ok");
}

#[test]
fn a_reference_follows_a_subschema_that_is_rewritten_elsewhere() {
    let (number, string) = (json!({"type": "number"}), json!({"type": "string"}));
    let tuple = json!({"items": [number, string], "additionalItems": string});
    for (target, pointer) in [
        (json!({"anyOf": [string, number], "nullable": true}), "anyOf/0"),
        (json!({"any_of": [number, string], "nullable": true}), "any_of/1"),
        (
            json!({"allOf": [{"properties": {"é": tuple}}], "nullable": true}),
            "allOf/0/properties/%C3%A9/items/1",
        ),
        (json!({"not": number, "$defs": {"a": string}, "nullable": true}), "$defs/a"),
        (json!({"anyOf": [string, number], "not": number, "nullable": true}), "anyOf/0"),
        (json!({"not": number, "$defs": {"a": string}, "nullable": true}), "%24defs/a"),
        (tuple.clone(), "additionalItems"),
        (nullable_beside_three_combinators(), "anyOf/0"),
        (json!({"patternProperties": {r"\Aa/": string}}), "patternProperties/%5CAa~1"),
        (json!({"patternProperties": {"^a": number, r"\Aa": string}}), "patternProperties/%5CAa"),
        (json!({"patternProperties": {r"\Aa": tuple}}), "patternProperties/%5CAa/items/1"),
    ] {
        let inner =
            |pointer: String| json!({"definitions": {"t": target}, "allOf": [{"$ref": pointer}]});
        let mut resource = inner(format!("#/definitions/t/{pointer}"));
        resource["$id"] = "urn:inner".into();
        for schema in [inner(format!("#/properties/v/definitions/t/{pointer}")), resource] {
            let registry = taking_v(schema.clone());
            let verdicts = [r#""a""#, "1", "null"].map(|value| verdict_on_v(&registry, value));
            assert_eq!(verdicts, ["ok", "schema", "schema"], "{schema}");
        }
    }
}

#[test]
fn a_reference_tells_apart_long_keys_that_begin_alike() {
    let [first, second] = ["1", "2"].map(|end| "k".repeat(200) + end);
    let registry = taking(json!({
        "$defs": {
            &first: {"items": [{"type": "string"}]},
            &second: {"allOf": [{"type": "number"}], "nullable": true},
        },
        "properties": {"v": {"anyOf": [
            {"$ref": format!("#/$defs/{first}/items/0")},
            {"$ref": format!("#/$defs/{second}/allOf/0")},
        ]}},
    }));
    let verdicts = [r#""a""#, "1", "null"].map(|value| verdict_on_v(&registry, value));
    assert_eq!(verdicts, ["ok", "ok", "schema"]);
}

#[test]
fn a_rewrite_leaves_data_alone_and_sends_no_reference_astray() {
    let union = json!({"anyOf": [{"type": "string"}, {"type": "number"}], "nullable": true});
    let mut wrapped = union.clone();
    wrapped["not"] = json!({"const": 0});
    let with =
        |a: &serde_json::Value, v| taking(json!({"$id": "urn:s", "properties": {"a": a, "v": v}}));
    for keyword in ["$ref", "$dynamicRef"] {
        let reference = json!({keyword: "urn:s#/properties/a/anyOf/0"});
        for target in [&union, &wrapped] {
            let registry = with(target, reference.clone());
            let verdicts = [r#""a""#, "1"].map(|value| verdict_on_v(&registry, value));
            assert_eq!(verdicts, ["ok", "schema"]);
        }
    }
    let data = json!({"$ref": "#/properties/a/anyOf/0"});
    let registry = with(&wrapped, json!({"const": data}));
    assert_eq!(verdict_on_v(&registry, &data.to_string()), "ok");
    assert_eq!(verdict(registry.check("t", r#"{"a": null}"#)), "ok");
}

#[test]
fn geminis_dialect_is_read() {
    let registry = taking(json!({
        "type": "OBJECT",
        "defs": {"Pet": {"type": "STRING", "max_length": "2", "pattern": null}},
        "properties": {
            "v": {"any_of": [{"ref": "#/defs/Pet"}, {"type": "INTEGER", "format": "enum", "enum": ["101"]}], "nullable": true},
            "ref": {"type": "TYPE_UNSPECIFIED"},
        },
        "propertyOrdering": ["v"],
    }));
    let verdicts =
        [r#""ab""#, "101", "null", r#""abc""#, "102"].map(|value| verdict_on_v(&registry, value));
    assert_eq!(verdicts, ["ok", "ok", "ok", "schema", "schema"]);
}

#[test]
fn an_unusable_schema_disables_its_tool_alone_and_says_where() {
    let with_v = |schema| json!({"type": "object", "properties": {"v": schema}});
    let long = "a/".repeat(600);
    for (schema, path, cause) in [
        (json!({"image": "...", "detach": true}), "", "example"),
        (json!({"title": "My issue", "body": "..."}), "", "example"),
        (json!({"items": {"type": "array"}, "query": {"type": "string"}}), "", "bare map"),
        (json!({"$filter": {"type": "string"}}), "", "bare map"),
        (json!({"type": "object", "query": {"type": "string"}}), "", "bare map"),
        (json!({"type": "dict", "query": {"type": "str"}}), "", "bare map"),
        (with_v(json!({"properties": ["a"]})), "/properties/v/properties", "properties"),
        (with_v(json!({"required": ["a", "a", 1]})), "/properties/v/required/1", ""),
        (with_v(json!({"$id": long, "not": {"$id": long}})), "", "2048 bytes"),
        (json!({"$id": long.repeat(2), "type": "object"}), "", "2048 bytes"),
        (json!("{broken"), "", "must be an object"),
        (json!([]), "", "must be an object"),
        (json!({"type": "string"}), "/type", "object"),
        (json!({"$schema": "http://json-schema.org/draft-03/schema#"}), "", "draft-03"),
        (
            json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "items": [{}]}),
            "/items",
            "prefixItems",
        ),
        (with_v(json!("string")), "/properties/v", "must be an object"),
        (with_v(json!({"type": "text"})), "/properties/v/type", "JSON types"),
        (with_v(json!({"minimum": "1"})), "/properties/v/minimum", "minimum"),
        (with_v(json!({"pattern": "("})), "/properties/v/pattern", "ECMA-262"),
        (with_v(json!({"$ref": "#/$defs/gone"})), "", "/$defs/gone"),
        (with_v(json!({"$ref": "file:///etc/passwd"})), "", "nothing is fetched"),
    ] {
        let registry = load(&json!([{"name": "t", "inputSchema": schema}, {"name": "other"}]));
        assert_eq!(
            ["t", "other"].map(|name| verdict(registry.check(name, "{}"))),
            ["bad_schema", "ok"],
            "{schema}"
        );
        let found = registry.diagnostics().pop().unwrap();
        assert!(
            found.path == format!("/inputSchema{path}") && found.message.contains(cause),
            "{found}"
        );
    }
}

#[test]
fn a_broken_output_schema_affects_only_results() {
    let registry = load(&json!([{"name": "t", "outputSchema": {"type": "text"}}]));
    assert_eq!(
        [verdict(registry.check("t", "")), verdict(registry.check_result_json("t", "1"))],
        ["ok", "bad_schema"]
    );
    assert_eq!(registry.load_warning(), None);
}

#[test]
fn resources_are_checked_and_explained_like_the_schema_itself() {
    let options = json!({"resources": {"https://example.com/a.json": {"$defs": {"zip": {"$anchor": "zip", "type": "string"}},
        "properties": {"zip_code": {"$ref": "#zip"}}}}});
    let registry = load_with(
        &options,
        &json!([{"name": "t", "inputSchema": {"$ref": "https://example.com/a.json"}}]),
    );
    assert_eq!(
        registry.check("t", r#"{"zip_code": 1}"#).unwrap_err().issues()[0].path,
        "/zip_code"
    );
    assert_eq!(
        [r#"{"zip_code": "1"}"#, r#"{"zipCode": "1"}"#]
            .map(|text| verdict(registry.check("t", text))),
        ["ok", "schema"]
    );
}

#[test]
fn big_integers_stay_exact_behind_a_reference() {
    let options =
        Registry::builder().resource("urn:u", r#"{"enum": [18446744073709551617]}"#).unwrap();
    let registry = options
        .load(br#"[{"name": "t", "inputSchema": {"properties": {"v": {"$ref": "urn:u"}}}}]"#)
        .unwrap();
    assert_eq!(
        ["18446744073709551617", "18446744073709551616"]
            .map(|value| verdict_on_v(&registry, value)),
        ["ok", "schema"]
    );
}

#[test]
fn nullable_is_read_in_openapis_components() {
    let components = json!({"schemas": {"A": {"type": "string", "nullable": true}}});
    let registry = taking(
        json!({"properties": {"v": {"$ref": "#/components/schemas/A"}}, "components": components}),
    );
    assert_eq!(["null", "1"].map(|value| verdict_on_v(&registry, value)), ["ok", "schema"]);
}

#[test]
fn formats_are_asserted_only_on_request_in_every_draft() {
    for draft in crate::common::DRAFTS {
        let schema = json!({"$schema": draft, "properties": {"v": {"format": "email", "contentEncoding": "base64"}}, "dependencies": {"v": {}}});
        for (formats, expected) in [(false, ["ok", "ok"]), (true, ["ok", "schema"])] {
            let registry = taking_with(&json!({"formats": formats}), &schema);
            assert_eq!(
                [r#""a@example.com""#, r#""a""#].map(|value| verdict_on_v(&registry, value)),
                expected
            );
        }
    }
}

#[test]
fn integers_are_compared_exactly_or_refused() {
    const TWO_64: &str = "18446744073709551616";
    const ABOVE: &str = "18446744073709551617";
    for (keywords, value, expected) in [
        (format!(r#""maximum": {TWO_64}"#), TWO_64, "ok"),
        (format!(r#""maximum": {TWO_64}"#), ABOVE, "schema"),
        (format!(r#""enum": [{TWO_64}]"#), ABOVE, "schema"),
        (r#""minimum": -9223372036854775808"#.into(), "-9223372036854775809", "schema"),
        (r#""maximum": 9007199254740992.0"#.into(), "9007199254740993", "schema"),
        (r#""type": "integer", "minimum": 0"#.into(), &"9".repeat(4300), "ok"),
        (r#""type": "integer""#.into(), &"9".repeat(4301), "too_large"),
        (r#""multipleOf": 2"#.into(), ABOVE, "too_complex"),
        (r#""uniqueItems": true"#.into(), &format!("[{TWO_64}, {ABOVE}]"), "ok"),
        (r#""contains": {"minimum": 0}"#.into(), &format!("[{ABOVE}]"), "ok"),
        (format!(r#""contains": {{"maximum": {TWO_64}}}"#), &format!("[{ABOVE}]"), "too_complex"),
        (format!(r#""enum": [[{TWO_64}]]"#), &format!("[{ABOVE}]"), "too_complex"),
    ] {
        let catalog = format!(
            r#"[{{"name": "t", "inputSchema": {{"properties": {{"v": {{{keywords}}}}}}}}}]"#
        );
        assert_eq!(
            verdict_on_v(&Registry::from_json(catalog.as_bytes()).unwrap(), value),
            expected,
            "{keywords}"
        );
    }
}
