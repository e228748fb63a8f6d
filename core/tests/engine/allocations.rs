//! What allocates, and what is kept.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use serde_json::json;
use toolvet::{Registry, Undeclared};

use crate::support::{calls, catalogs_with, corpus, named, taking};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static COUNTING: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size().cast_signed());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size().cast_signed());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

fn warm_check_allocates(registry: &Registry, name: &str, arguments: &str) -> bool {
    registry.check(name, arguments).unwrap();
    allocations(|| assert!(registry.check(name, arguments).is_ok())) > 0
}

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
fn nearly_all_real_calls_allocate_nothing() {
    let Some(corpus) = corpus() else { return };
    let (catalogs, mut calls) = (catalogs_with(&corpus, Undeclared::default()), calls(&corpus));
    calls.retain(|call| catalogs[&call.catalog].check(&call.name, call.arguments.get()).is_ok());
    let allocates = |call: &&crate::support::Call| {
        warm_check_allocates(&catalogs[&call.catalog], &call.name, call.arguments.get())
    };
    let count = calls.iter().filter(allocates).count();
    println!("{count} of {} valid calls allocate", calls.len());
    assert!(count * 1000 <= calls.len());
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
