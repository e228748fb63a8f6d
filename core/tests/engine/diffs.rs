//! What `diff` says of two schemas. The conformance cases have its wording and its paths.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use toolvet::{Diff, Options};

use crate::generate::Generator;
use crate::support::{rounds, taking, taking_with};

fn diff(old: Value, new: Value) -> Diff {
    let (old, new) = (taking(old), taking(new));
    assert!(
        old.contains("t") && new.contains("t"),
        "{:?}",
        [old, new].map(|one| one.diagnostics())
    );
    old.diff(&new)
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn v(schema: Value) -> Value {
    object(json!({"v": schema}))
}

/// `schema` with more keywords.
fn with(mut schema: Value, keywords: Value) -> Value {
    schema.as_object_mut().unwrap().extend(keywords.as_object().unwrap().clone());
    schema
}

fn tagged(tag: &str, key: &str) -> Value {
    with(object(json!({"kind": {"const": tag}, key: {}})), json!({"required": ["kind", key]}))
}

fn breaking_paths(diff: &Diff) -> Vec<&str> {
    diff.details.iter().filter(|one| one.breaking).map(|one| one.path.as_str()).collect()
}

#[test]
fn no_change_is_called_safe_while_a_call_passes_the_old_schema_and_fails_the_new() {
    let (mut pairs, mut safe, mut shown, mut calls) = (0, 0, 0, 0);
    for seed in rounds(8_000) {
        let mut generator = Generator(Rng::with_seed(seed));
        let old_schema = if seed % 4 == 0 { generator.document() } else { generator.tool_schema() };
        let mut new_schema = old_schema.clone();
        (0..generator.0.u8(1..3)).for_each(|_| generator.mutate(&mut new_schema));
        let mut rule =
            || ["refuse", "refuse", "refuse", "near_miss", "allow"][generator.0.usize(..5)];
        let old_options = json!({"undeclared": rule()});
        let new_options =
            if seed % 10 == 1 { json!({"undeclared": rule()}) } else { old_options.clone() };
        let old = (taking_with(&old_options, &old_schema), &old_schema);
        let new = (taking_with(&new_options, &new_schema), &new_schema);
        if !old.0.contains("t") || !new.0.contains("t") {
            continue;
        }
        for ((from, schema), (to, other)) in [(&old, &new), (&new, &old)] {
            let is_safe = !from.diff(to).is_breaking();
            let values = (0..60).map(|round| {
                let guide = if round % 4 == 0 { other } else { schema };
                generator.value_for(guide, guide, 4).to_string()
            });
            let passed = values.filter(|call| from.check("t", call).is_ok());
            let broken = passed
                .inspect(|_| calls += usize::from(is_safe))
                .find(|call| to.check("t", call).is_err());
            assert!(
                !is_safe || broken.is_none(),
                "seed {seed}, {old_options} and {new_options}:\n{schema}\n{other}\n{}",
                broken.unwrap_or_default()
            );
            pairs += 1;
            safe += usize::from(is_safe);
            shown += usize::from(broken.is_some());
        }
    }
    println!("{pairs} pairs: {safe} safe, tried with {calls} calls; {shown} shown to break");
    assert!(safe > pairs * 2 / 5 && shown > pairs / 8 && calls > 10 * safe);
}

/// In each pair the second accepts more than the first.
fn widenings() -> Vec<(Value, Value)> {
    let (string, nothing) = (json!({"type": "string"}), json!({"type": "null"}));
    let (a, ab) = (object(json!({"a": string})), object(json!({"a": string, "b": string})));
    let (mail, sms) = (tagged("mail", "address"), tagged("sms", "phone"));
    let needs = |key: &str| with(object(json!({key: string})), json!({"required": [key]}));
    let tree = |node: &Value| {
        let node = with(node.clone(), json!({"required": []}));
        let mut schema = json!({"$ref": "#/$defs/Node", "$defs": {"Node": node}});
        schema["$defs"]["Node"]["properties"]["children"] =
            json!({"items": {"$ref": "#/$defs/Node"}});
        schema
    };
    let mut pairs = vec![
        (object(json!({})), a.clone()),
        (needs("a"), a.clone()),
        (tree(&a), tree(&ab)),
        (with(a.clone(), json!({"additionalProperties": false})), a.clone()),
        (a.clone(), with(a.clone(), json!({"additionalProperties": true}))),
    ];
    let beside = [
        json!({}),
        json!({"additionalProperties": false}),
        json!({"unevaluatedProperties": false, "allOf": [object(json!({"c": {}}))]}),
        json!({"oneOf": [needs("x"), needs("y")]}),
        json!({"anyOf": [{"required": ["a"]}, {"required": ["x"]}]}),
        json!({"not": {"required": ["a", "x"]}, "dependentRequired": {"a": ["y"]}}),
        json!({"if": needs("a"), "then": needs("x"), "else": {"required": ["y"]}}),
        json!({"dependentSchemas": {"a": needs("x")}}),
    ];
    pairs.extend(beside.map(|more| (with(a.clone(), more.clone()), with(ab.clone(), more))));
    let inside = [
        (json!({"enum": ["a", 1]}), json!({"enum": ["b", 1.0, "a"]})),
        (json!({"const": "a"}), json!({"enum": ["a", "b"]})),
        (json!({"enum": ["a", "bc"]}), json!({"type": "string", "pattern": "^[a-c]+$"})),
        (json!({"type": "integer"}), json!({"type": "number"})),
        (string.clone(), json!({"type": ["null", "string"]})),
        (json!({"maximum": 5}), json!({"exclusiveMaximum": 5.5})),
        (
            json!({"type": "integer", "exclusiveMinimum": 1}),
            json!({"type": "integer", "minimum": 1}),
        ),
        (json!({"multipleOf": 4}), json!({"multipleOf": 2})),
        (json!({"maxLength": 3, "pattern": "a"}), json!({"maxLength": 9, "pattern": "a"})),
        (json!({"items": a, "minItems": 1, "uniqueItems": true}), json!({"items": ab})),
        (
            json!({"prefixItems": [a], "items": false}),
            json!({"prefixItems": [ab, a], "items": false}),
        ),
        (json!({"contains": {"const": 1}}), json!({"contains": {"type": "integer"}})),
        (json!({"additionalProperties": a}), json!({"additionalProperties": ab})),
        (json!({"patternProperties": {"^x": a}}), json!({"patternProperties": {"^x": ab}})),
        (json!({"not": {"enum": [1, 2]}}), json!({"not": {"const": 1}})),
        (a.clone(), json!({"anyOf": [a, nothing]})),
        (a.clone(), json!({"type": "object"})),
        (json!({"anyOf": [a, nothing]}), json!({"anyOf": [nothing, ab]})),
        (json!({"anyOf": [a, needs("x")]}), json!({"anyOf": [ab, needs("x")]})),
        (json!({"anyOf": [a, needs("x")]}), json!({"anyOf": [a, needs("y"), needs("x")]})),
        (json!({"oneOf": [mail, sms]}), json!({"oneOf": [tagged("fax", "phone"), sms, mail]})),
        (
            json!({"oneOf": [needs("x"), nothing]}),
            json!({"oneOf": [needs("x"), needs("y"), nothing]}),
        ),
        (
            json!({"oneOf": [{"const": "a"}, nothing]}),
            json!({"oneOf": [{"const": "a"}, {"const": "b"}, nothing]}),
        ),
        (
            json!({"oneOf": [{"maximum": 5}, {"minimum": 3}]}),
            json!({"anyOf": [{"maximum": 5}, {"minimum": 3}]}),
        ),
    ];
    pairs.extend(inside.map(|(old, new)| (v(old), v(new))));
    pairs
}

#[test]
fn everyday_widenings_are_safe_and_their_reverse_is_not() {
    for (narrow, wide) in widenings() {
        assert_eq!(
            breaking_paths(&diff(narrow.clone(), wide.clone())),
            [""; 0],
            "{narrow} to {wide}"
        );
        assert!(diff(wide.clone(), narrow.clone()).is_breaking(), "{wide} to {narrow}");
    }
}

#[test]
fn a_subschema_may_move_or_be_renamed() {
    let a = object(json!({"a": {"type": "string"}}));
    let forms = [
        v(a.clone()),
        with(v(json!({"$ref": "#/$defs/A"})), json!({"$defs": {"A": a}})),
        with(v(json!({"$ref": "#/$defs/B", "title": "B"})), json!({"$defs": {"B": a}})),
        with(v(json!({"allOf": [{"$ref": "#/definitions/A"}]})), json!({"definitions": {"A": a}})),
        with(
            v(json!({"$ref": "#a"})),
            json!({"$defs": {"A": with(a.clone(), json!({"$anchor": "a"}))}}),
        ),
    ];
    for (old, new) in forms.iter().flat_map(|old| forms.iter().map(move |new| (old, new))) {
        assert!(!diff(old.clone(), new.clone()).is_breaking(), "{old} to {new}");
        // The move is not blamed for a change beside it.
        let stricter = diff(old.clone(), with(new.clone(), json!({"required": ["v"]})));
        assert_eq!(breaking_paths(&stricter), ["/inputSchema/required"], "{old} to {new}");
    }
}

#[test]
fn a_reference_into_a_list_or_an_annotation_makes_those_count() {
    let pointing = |target: &str, rest: Value| with(v(json!({"$ref": target})), rest);
    let (string, null) = (json!({"type": "string"}), json!({"type": "null"}));
    let listed =
        |branches| pointing("#/$defs/U/anyOf/0", json!({"$defs": {"U": {"anyOf": branches}}}));
    assert!(diff(listed([&string, &null]), listed([&null, &string])).is_breaking());
    let kept = |schema| pointing("#/x-shared", json!({"x-shared": schema}));
    assert!(diff(kept(&string), kept(&null)).is_breaking());
}

#[test]
fn a_key_gains_twins_when_it_moves_from_a_dependency_to_the_properties() {
    let old = json!({"dependentRequired": {"a": ["b"]}, "additionalProperties": true});
    assert!(diff(old.clone(), with(old, object(json!({"a": {}})))).is_breaking());
}

#[test]
fn the_newer_registrys_options_count() {
    let schema =
        object(json!({"day": {"type": "string", "format": "date"}, "to": {"$ref": "urn:to"}}));
    let load = |options: &Value| {
        let base = json!({"resources": {"urn:to": {"type": ["string", "null"]}}});
        taking_with(&with(base, options.clone()), &schema)
    };
    let stricter = [
        (json!({"undeclared": "allow"}), json!({"undeclared": "near_miss"})),
        (json!({"undeclared": "near_miss"}), json!({})),
        (json!({}), json!({"ignore_keys": []})),
        (json!({}), json!({"formats": true})),
        (json!({}), json!({"max_depth": 8})),
        (json!({}), json!({"resources": {"urn:to": {"type": "string"}}})),
    ];
    for (lax, strict) in stricter {
        let diff = load(&lax).diff(&load(&strict));
        assert!(diff.is_breaking() && diff.changed.is_empty(), "{lax} to {strict}");
        assert!(load(&strict).diff(&load(&lax)).is_empty(), "{strict} to {lax}");
    }
}

#[test]
fn one_breaking_change_is_found_among_hundreds() {
    let wide = |broken: usize, maximum: usize| {
        let property =
            |n| (format!("k{n}"), json!({"maximum": if n == broken { 0 } else { maximum }}));
        object((0..400).map(property).collect::<Map<_, _>>().into())
    };
    let diff = diff(wide(400, 5), wide(123, 6));
    assert_eq!(diff.details.len(), 400);
    assert_eq!(breaking_paths(&diff), ["/inputSchema/properties/k123/maximum"]);
}

#[test]
fn large_unions_are_decided() {
    let union = |count, branch: fn(usize) -> Value| {
        v(json!({"oneOf": (0..count).map(branch).collect::<Value>()}))
    };
    let word = |n| json!({"const": format!("w{n}"), "title": "A word"});
    let action = |n| tagged(&format!("t{n}"), &format!("k{n}"));
    assert!(!diff(union(2000, word), union(2001, word)).is_breaking());
    assert!(!diff(union(200, action), union(201, action)).is_breaking());
}

#[test]
fn hostile_schemas_cost_bounded_work_on_a_small_stack_and_count_as_breaking() {
    // Each level doubles the ways through the schema.
    let doubling = |end: &str| {
        let level = |n: usize| {
            let next = json!({"$ref": format!("#/$defs/d{}", n + 1)});
            (format!("d{n}"), json!({"oneOf": [next, {"not": next}, {"allOf": [next, next]}]}))
        };
        let mut levels: Map<_, _> = (0..7).map(level).collect();
        levels.insert("d7".into(), json!({"required": [end]}));
        json!({"$ref": "#/$defs/d0", "$defs": levels})
    };
    let many_unions = |last: &str| {
        let union = |n| json!({"oneOf": [{"required": [format!("a{n}")]}, {"required": [format!("b{n}")]}]});
        let first = json!({"anyOf": [{"required": ["x"]}, {"required": [last]}]});
        json!({"allOf": std::iter::once(first).chain((0..2000).map(union)).collect::<Value>()})
    };
    let chain = |end: &str| {
        let link = |n: usize| (format!("d{n}"), v(json!({"$ref": format!("#/$defs/d{}", n + 1)})));
        let mut links: Map<_, _> = (0..8000).map(link).collect();
        links.insert("d8000".into(), json!({"required": [end]}));
        json!({"$ref": "#/$defs/d0", "$defs": links})
    };
    let all_changed = |key: &str| {
        object((0..20_000).map(|n| (format!("{key}{n}"), json!({}))).collect::<Map<_, _>>().into())
    };
    for make in [&doubling as &dyn Fn(&str) -> Value, &many_unions, &chain, &all_changed] {
        let [old, new] = ["y", "z"].map(|key| {
            let catalog = json!([{"name": "t", "inputSchema": make(key)}]).to_string();
            Options::default().strict(true).load(catalog.as_bytes()).unwrap()
        });
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        let diff = thread.spawn(move || old.diff(&new)).unwrap().join().unwrap();
        assert!(diff.is_breaking() && diff.details.len() <= 501);
    }
}
