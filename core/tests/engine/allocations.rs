//! What allocates, and what is kept.

use serde_json::json;
use toolvet::Registry;

use crate::common::allocator::{LIVE_BYTES, allocations, warm_check_allocates};
use crate::support::{named, taking};

#[test]
fn resolve_allocates_nothing_hit_or_miss() {
    let (registry, empty) =
        (named(&["clock", "a_name_that_is_longer_than_thirty_two_bytes"]), named::<&str>(&[]));
    let count = allocations(|| {
        assert!(registry.resolve("clock").is_ok());
        assert!(registry.resolve("a_name_that_is_longer_than_thirty_two_bytes").is_ok());
        for miss in [&b"clok"[..], b"", b"\xff", b"a_name_that_is_lon_er_than_thirty_two_bytes"] {
            assert!(registry.resolve(miss).is_err() && empty.resolve(miss).is_err());
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn unions_references_patterns_and_escapes_allocate_nothing() {
    let pet = |kind| json!({"type": "object", "properties": {"kind": {"const": kind}, "age": {"type": "integer"}}});
    let registry = taking(json!({
        "type": "object",
        "$defs": {"cat": pet("cat"), "dog": pet("dog"), "tree": {"type": "array", "items": {"$ref": "#/$defs/tree"}}},
        "properties": {
            "pet": {"oneOf": [{"$ref": "#/$defs/cat"}, {"$ref": "#/$defs/dog"}]},
            "either": {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]},
            "maybe": {"anyOf": [{"type": "string", "pattern": "^(?!xy)[a-zé]+(?<!xy)$"}, {"type": "null"}]},
            "tree": {"$ref": "#/$defs/tree"},
            "tags": {"type": "array", "uniqueItems": true, "items": {"enum": ["é", "b"]}},
            "both": {"allOf": [{"properties": {"a": {}}}, {"properties": {"b": {"type": "integer"}}}]},
            "open": {"properties": {"max_rows": {}}, "additionalProperties": true},
            "extra": {},
            "price": {"allOf": [{"minimum": 0}, {"multipleOf": 0.5}]},
        },
    }));
    let arguments = r#"{"pet": {"age": 3, "kind": "dog"}, "either": {"b": 1}, "maybe": "caf\u00e9",
        "tree": [[], [[]]], "tags": ["\u00e9", "b"], "pr\u0069ce": 2.5, "extra": {"any": [1e3]},
        "both": {"a": 1, "b": 2.0}, "open": {"größe": 1}, "toolCallId": 1}"#;
    assert!(!warm_check_allocates(&registry, "t", arguments));
}

#[test]
fn an_unchanged_update_compiles_nothing_and_keeps_nothing() {
    let schema = json!({"type": "object", "properties": {"id": {"pattern": "^[a-f]+-\\d+$"}}, "dependentRequired": {"id": ["x"]}});
    let catalog = json!([{"name": "a", "inputSchema": schema}]);
    let (compact, spaced) = (catalog.to_string(), format!("{catalog:#}"));
    let mut registry = Registry::from_json(compact.as_bytes()).unwrap();
    let loading = allocations(|| drop(Registry::from_json(compact.as_bytes())));
    for text in [&compact, &spaced] {
        assert!(allocations(|| drop(registry.updated(text.as_bytes()))) < loading / 2);
    }
    let before = LIVE_BYTES.get();
    for _ in 0..10_000 {
        registry = registry.updated(compact.as_bytes()).unwrap();
    }
    assert_eq!(LIVE_BYTES.get(), before);
}
