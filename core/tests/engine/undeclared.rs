//! The rule for undeclared keys, against a statement of it that shares no code with the engine.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};
use toolvet::json::{Limits, Tree};

use crate::generate::Generator;
use crate::support::{load_with, rounds, taking, verdict};

const DECLARED: [&str; 5] = ["max_rows", "days", "task", "inner", "rows"];
const RESTYLED: [(&str, &str); 3] =
    [("maxRows", "max_rows"), ("DAYS", "days"), ("ta\u{17f}\u{212a}", "task")];
const NEAR_MISSES: [(&str, &str); 3] =
    [("maxRows", "max_rows"), ("DAYS", "days"), ("dayz", "days")];

fn tag(rng: &mut Rng) -> Value {
    rng.choice([json!("a"), json!("b"), json!(1), json!(true), json!(null)]).unwrap()
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    let inner = |rng: &mut Rng| if depth > 0 { schema(rng, depth - 1) } else { json!({}) };
    let mut own = json!({"properties": {}});
    for key in DECLARED {
        match (rng.u8(..5), key) {
            (2.., _) => {}
            (_, "inner") => own["properties"][key] = inner(rng),
            (_, "rows") => own["properties"][key] = json!({"items": inner(rng)}),
            _ => own["properties"][key] = json!({}),
        }
    }
    let tagged = |rng: &mut Rng| {
        let mut branch = inner(rng);
        branch["properties"]["kind"] = json!({"const": tag(rng)});
        branch
    };
    match rng.u8(..if depth > 0 { 14 } else { 7 }) {
        0 => own = json!({"type": "object"}),
        1 => own["additionalProperties"] = true.into(),
        2 => own["patternProperties"] = json!({"^x-": {}}),
        7 | 8 => own["allOf"] = json!([inner(rng), inner(rng)]),
        9 => own["anyOf"] = json!([inner(rng), inner(rng)]),
        10 => own = json!({"anyOf": [inner(rng), {"type": "null"}]}),
        11 => own = json!({"anyOf": [tagged(rng), tagged(rng), tagged(rng)]}),
        12 => {
            own["if"] = json!({"properties": {"kind": {"const": tag(rng)}}});
            (own["then"], own["else"]) = (inner(rng), inner(rng));
        }
        13 if depth == 3 => own["$ref"] = "#/$defs/shared".into(),
        _ => {}
    }
    own
}

fn arguments(rng: &mut Rng, depth: usize) -> Value {
    let mut object = json!({});
    for _ in 0..rng.u8(..4) {
        match rng.u8(..12) {
            0..3 if depth > 0 => object["inner"] = arguments(rng, depth - 1),
            3 if depth > 0 => object["rows"] = json!([arguments(rng, depth - 1)]),
            4..7 => object["kind"] = tag(rng),
            7 | 8 => object[rng.choice(&DECLARED[..3]).copied().unwrap()] = 1.into(),
            9 => object[rng.choice(RESTYLED).unwrap().0] = 1.into(),
            _ => object[rng.choice(["dayz", "zone", "toolCallId"]).unwrap()] = 1.into(),
        }
    }
    object
}

/// The subschemas that hold together if each union takes one branch.
type Reading<'s> = Vec<&'s Value>;

/// The rule as docs/reference/schemas.md states it, by writing out every reading of a schema.
struct Statement<'s> {
    root: &'s Value,
    mode: &'s str,
    /// The pointers of the keys that the rule refuses.
    refused: BTreeSet<String>,
    /// The pointers of the keys below a union that is left open. The engine tells only the outermost
    /// such union's branches apart, so there it may refuse a key that one inner branch would take.
    in_doubt: BTreeSet<String>,
}

impl<'s> Statement<'s> {
    /// Whether neither the value's type nor its tag rules the schema out.
    fn is_possible(&self, schema: &Value, value: &Value) -> bool {
        let is_possible = |inner| self.is_possible(inner, value);
        let tags = schema.pointer("/properties/kind/const").zip(value.get("kind"));
        schema["type"] != "null"
            && tags.is_none_or(|(wanted, sent)| wanted == sent)
            && schema["allOf"].as_array().is_none_or(|all| all.iter().all(is_possible))
            && schema["anyOf"].as_array().is_none_or(|any| any.iter().any(is_possible))
            && schema.get("$ref").is_none_or(|_| is_possible(&self.root["$defs"]["shared"]))
    }

    /// Whether the value fits. These schemas constrain nothing but types and the tag.
    fn fits(&self, schema: &Value, value: &Value) -> bool {
        let fits = |inner| self.fits(inner, value);
        let fits_at = |keywords: &str, place: &str| {
            let pair = schema.pointer(keywords).zip(value.pointer(place));
            pair.is_none_or(|(schema, value)| self.fits(schema, value))
        };
        self.is_possible(schema, value)
            && fits_at("/properties/inner", "/inner")
            && fits_at("/properties/rows/items", "/rows/0")
            && schema["allOf"].as_array().is_none_or(|all| all.iter().all(fits))
            && schema["anyOf"].as_array().is_none_or(|any| any.iter().any(fits))
            && schema.get("$ref").is_none_or(|_| fits(&self.root["$defs"]["shared"]))
            && schema
                .get("if")
                .is_none_or(|test| fits(&schema[if fits(test) { "then" } else { "else" }]))
    }

    /// The readings of `schemas` for `value`. Every subschema that may apply is added to `all`.
    fn readings(
        &self,
        schemas: &[&'s Value],
        value: &Value,
        all: &mut Vec<&'s Value>,
    ) -> Vec<Reading<'s>> {
        let is_possible = |schema: &&Value| self.is_possible(schema, value);
        let mut readings = vec![Reading::new()];
        for &schema in schemas {
            all.push(schema);
            let mut together: Vec<_> = schema["allOf"].as_array().into_iter().flatten().collect();
            together.extend(schema.get("$ref").map(|_| &self.root["$defs"]["shared"]));
            if let Some(condition) = schema.get("if") {
                self.readings(&[condition], value, all);
                together.push(&schema[if is_possible(&condition) { "then" } else { "else" }]);
            }
            let mut choices = vec![vec![vec![schema]], self.readings(&together, value, all)];
            if let Some(branches) = schema["anyOf"].as_array() {
                let mut possible: Vec<_> = branches.iter().filter(is_possible).collect();
                if possible.is_empty() {
                    possible = branches.iter().filter(|branch| branch["type"] != "null").collect();
                }
                if possible.iter().any(|branch| self.fits(branch, value)) {
                    possible.retain(|branch| self.fits(branch, value));
                }
                choices.push(
                    possible.iter().flat_map(|one| self.readings(&[one], value, all)).collect(),
                );
            }
            for choice in choices {
                let pairs =
                    readings.iter().flat_map(|left| choice.iter().map(move |right| (left, right)));
                readings =
                    pairs.map(|(left, right)| [&left[..], right].concat()).take(500).collect();
            }
        }
        readings
    }

    fn object(
        &mut self,
        given: &[Reading<'s>],
        maybe: &[&'s Value],
        value: &Value,
        path: &str,
        is_sure: bool,
    ) {
        let mut all = Vec::new();
        self.readings(maybe, value, &mut all);
        let readings: Vec<_> =
            given.iter().flat_map(|one| self.readings(one, value, &mut all)).collect();
        let is_open = |schema: &&Value| {
            schema.get("additionalProperties").or(schema.get("patternProperties")).is_some()
        };
        let has_properties = |schema: &&Value| {
            schema["properties"].as_object().is_some_and(|keys| !keys.is_empty() || path.is_empty())
        };
        let is_closed =
            !all.iter().any(is_open) && readings.iter().all(|one| one.iter().any(has_properties));
        let is_declared =
            |key: &str| all.iter().any(|schema| schema["properties"].get(key).is_some());
        for (key, member) in value.as_object().unwrap() {
            let meant = |pairs: [(&str, &'static str); 3]| {
                pairs
                    .into_iter()
                    .find(|(sent, meant)| sent == key && is_declared(meant))
                    .map(|pair| pair.1)
            };
            let is_refused = match self.mode {
                _ if is_declared(key) || path.is_empty() && key == "toolCallId" => false,
                "refuse" => is_closed || meant(RESTYLED).is_some(),
                "near_miss" => {
                    is_closed && meant(NEAR_MISSES).is_some_and(|meant| value.get(meant).is_none())
                }
                _ => false,
            };
            let path = format!("{path}/{key}");
            self.refused.extend(is_refused.then(|| path.clone()));
            self.in_doubt.extend((!is_sure).then(|| path.clone()));

            let (step, path, member) = match member {
                Value::Array(items) => ("/items", path + "/0", &items[0]),
                Value::Object(_) => ("", path, member),
                _ => continue,
            };
            let pointer = format!("/properties/{key}{step}");
            let inside = |schemas: &[&'s Value]| -> Reading<'s> {
                schemas.iter().filter_map(|schema| schema.pointer(&pointer)).collect()
            };
            // A reading that has other properties, and takes no more, has no say in this member.
            let has_say = |one: &&Reading<'s>| {
                !inside(one).is_empty()
                    || !one.iter().any(has_properties)
                    || one.iter().any(is_open)
            };
            let mut given: Vec<_> =
                readings.iter().filter(has_say).map(|one| inside(one)).collect();
            given.extend(given.is_empty().then(Reading::new));
            self.object(&given, &inside(&all), member, &path, is_sure && readings.len() == 1);
        }
    }
}

#[test]
fn the_walk_and_the_explanation_keep_to_the_rule_in_each_mode() {
    let (mut accepted, mut refused, mut in_doubt) = (0, [0; 3], 0);
    for seed in rounds(4000) {
        let mut rng = Rng::with_seed(seed);
        let mut root = schema(&mut rng, 3);
        root["$defs"] = json!({"shared": schema(&mut rng, 1)});
        let tools = json!([{"name": "t", "inputSchema": root}]);
        let modes = ["refuse", "near_miss", "allow"];
        let registries = modes.map(|mode| load_with(&json!({"undeclared": mode}), &tools));
        let plain = jsonschema::validator_for(&root).unwrap();
        for value in (0..12).map(|_| arguments(&mut rng, 2)).filter(|value| plain.is_valid(value)) {
            let text = value.to_string();
            let tree = toolvet::json::Value::parse(text.as_bytes(), Limits::NONE).unwrap();
            for (index, (mode, registry)) in modes.into_iter().zip(&registries).enumerate() {
                let mut rule = Statement {
                    root: &root,
                    mode,
                    refused: BTreeSet::new(),
                    in_doubt: BTreeSet::new(),
                };
                rule.object(&[vec![&root]], &[], &value, "", true);
                let answer = registry.check("t", &text);
                assert_eq!(registry.check_value("t", Tree::new(&tree)), answer);
                let issues = answer.as_ref().err().map_or(&[][..], |refusal| refusal.issues());
                let paths: BTreeSet<_> = issues.iter().map(|issue| issue.path.clone()).collect();
                assert!(
                    issues.iter().all(|issue| issue.keyword == "undeclared")
                        && paths.is_superset(&rule.refused)
                        && paths.difference(&rule.refused).all(|path| rule.in_doubt.contains(path)),
                    "seed {seed}, {mode}: {root} on {text}: {paths:?}, not {:?}",
                    rule.refused
                );
                accepted += usize::from(answer.is_ok());
                refused[index] += usize::from(answer.is_err());
                in_doubt += usize::from(paths != rule.refused);
            }
        }
    }
    println!(
        "{accepted} accepted; {refused:?} refused; {in_doubt} differ below an undecided union"
    );
    assert!(accepted > 50_000 && refused[0] > 10_000 && refused[1] > 1000 && refused[2] == 0);
    assert!(in_doubt * 200 < refused[0]);
}

#[test]
fn on_any_schema_the_rule_only_adds_refusals_that_the_explanation_can_place() {
    let mut found = 0;
    for seed in rounds(6000) {
        let mut generator = Generator(Rng::with_seed(seed));
        let tools = json!([{"name": "t", "inputSchema": generator.document()}]);
        let [strict, plain] =
            ["refuse", "allow"].map(|mode| load_with(&json!({"undeclared": mode}), &tools));
        for text in (0..20).map(|_| generator.value(3).to_string()) {
            match (plain.check("t", &text), strict.check("t", &text)) {
                (Ok(_), Err(refusal)) => {
                    let is_placed =
                        refusal.issues().iter().all(|issue| issue.keyword == "undeclared");
                    assert!(is_placed, "{tools} on {text}: {refusal}");
                    found += 1;
                }
                (plain, strict) => assert_eq!(plain.is_ok(), strict.is_ok(), "{tools} on {text}"),
            }
        }
    }
    assert!(found > 1000);
}

#[test]
fn results_are_never_held_to_the_rule() {
    let schema = json!({"type": "object", "properties": {"max_rows": {}}});
    let registry = load_with(&json!({}), &json!([{"name": "t", "outputSchema": schema}]));
    assert_eq!(verdict(registry.check_result_json("t", r#"{"maxRows": 1, "other": 1}"#)), "ok");
}

#[test]
fn keywords_that_the_walk_leaves_open_hide_no_key() {
    let rows = json!({"properties": {"max_rows": {}}});
    let wide: Value = (0..100).map(|n| (format!("key{n}"), json!({}))).collect();
    for (schema, sound, stray) in [
        (
            json!({"properties": {"a": {}}, "dependentRequired": {"a": ["b"]}}),
            json!({"a": 1, "b": 1}),
            json!({"c": 1}),
        ),
        (
            json!({"properties": {"a": {}}, "dependentSchemas": {"a": rows}}),
            json!({"a": 1, "max_rows": 1}),
            json!({"a": 1, "maxRows": 1}),
        ),
        (
            json!({"properties": {"o": rows}, "unevaluatedProperties": false}),
            json!({"o": {}}),
            json!({"o": {"c": 1}}),
        ),
        (
            json!({"type": "object", "unevaluatedProperties": rows}),
            json!({"o": {}}),
            json!({"o": {"c": 1}}),
        ),
        (json!({"additionalProperties": rows}), json!({"o": {}}), json!({"o": {"c": 1}})),
        (
            json!({"patternProperties": {"^o": rows, "o$": {"properties": {"b": {}}}}}),
            json!({"o": {"b": 1}}),
            json!({"o": {"c": 1}}),
        ),
        (
            json!({"properties": {"l": {"items": rows, "contains": {"required": ["b"]}}}}),
            json!({"l": [{"b": 1}]}),
            json!({"l": [{"b": 1, "c": 1}]}),
        ),
        (
            json!({"properties": {"o": rows}, "not": {"required": ["c"], "maxProperties": 1}}),
            json!({}),
            json!({"c": 1, "o": {}}),
        ),
        (
            json!({"properties": {"o": {"anyOf": [{}, rows]}}}),
            json!({"o": {"c": 1}}),
            json!({"o": {"maxRows": 1}}),
        ),
        (
            json!({"properties": {"o": {"required": ["Host"]}}}),
            json!({"o": {"Host": 1, "c": 1}}),
            json!({"o": {"Host": 1, "host": 1}}),
        ),
        (
            json!({"properties": {"o": {"$schema": crate::common::DRAFTS[2], "properties": {"a": {}}}}}),
            json!({"o": {"a": 1}}),
            json!({"o": {"c": 1}}),
        ),
        (
            json!({"$ref": "#/$defs/none", "$defs": {"none": {"properties": {}}}}),
            json!({"": 1}),
            json!({"c": 1}),
        ),
        (json!({"properties": wide}), json!({"key99": 1}), json!({"key100": 1})),
    ] {
        let registry = taking(schema.clone());
        assert_eq!(verdict(registry.check("t", sound.to_string())), "ok", "{schema}");
        let refusal = registry.check("t", stray.to_string()).expect_err(&schema.to_string());
        assert_eq!(refusal.issues()[0].keyword, "undeclared", "{schema}");
    }
}
