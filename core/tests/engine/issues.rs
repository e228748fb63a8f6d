//! What a refusal says of the arguments.

use fastrand::Rng;
use serde_json::{Value, json};
use toolvet::{Envelope, Registry};

use crate::generate::Generator;
use crate::support::{rounds, taking, taking_v};

fn issues(registry: &Registry, arguments: &Value) -> Vec<String> {
    let refusal = registry.check("t", arguments.to_string()).unwrap_err();
    refusal
        .issues()
        .iter()
        .map(|issue| format!("{} {}: {}", issue.path, issue.keyword, issue.message))
        .collect()
}

#[test]
fn each_keyword_says_what_it_expects() {
    for (schema, value, issue) in [
        (
            json!({"type": "integer", "minimum": 1}),
            json!(0),
            "/v minimum: Expected an integer that is at least 1.",
        ),
        (
            json!({"type": "integer", "minimum": 1, "maximum": 9_007_199_254_740_991u64}),
            json!({}),
            "/v type: Expected an integer that is at least 1, not an object.",
        ),
        (
            json!({"format": "email", "pattern": "@"}),
            json!("a"),
            r#"/v pattern: Expected a string in the format "email" that matches /@/."#,
        ),
        (
            json!({"type": "integer"}),
            json!("3"),
            "/v type: Expected an integer, not a string. Send it without the quotes.",
        ),
        (
            json!({"type": "integer"}),
            json!(1.5),
            "/v type: Expected an integer, not a number with a fraction.",
        ),
        (
            json!({"type": "string"}),
            json!(7),
            "/v type: Expected a string, not a number. Put it in quotes.",
        ),
        (
            json!({"type": "string"}),
            json!(["a"]),
            "/v type: Expected a string, not an array. Send the item itself, without the brackets.",
        ),
        (
            json!({"type": "array", "items": {"type": "string"}}),
            json!("a"),
            "/v type: Expected an array (each item a string), not a string. A single item still needs its brackets.",
        ),
        (
            json!({"enum": ["celsius", "kelvin"]}),
            json!("Celsuis"),
            r#"/v enum: Expected one of "celsius", "kelvin". Did you mean "celsius"?"#,
        ),
        (
            json!({"enum": ["45 minutes", "1 hour"]}),
            json!("5 minutes"),
            r#"/v enum: Expected one of "45 minutes", "1 hour"."#,
        ),
        (
            json!({"oneOf": [{"const": "a"}, {"const": "b"}]}),
            json!("c"),
            r#"/v enum: Expected one of "a", "b"."#,
        ),
        (
            json!({"type": "boolean", "enum": ["yes"]}),
            json!("yes"),
            "/v type: No value can pass here, because the schema's `type` and `enum` contradict each other. Leave the key out.",
        ),
        (
            json!({"anyOf": [{"type": "integer"}, {"type": "null"}]}),
            json!([]),
            "/v type: Expected an integer or null, not an array.",
        ),
        (
            json!({"minLength": 2, "maxLength": 4}),
            json!("😀"),
            "/v minLength: Expected a string of 2 to 4 characters.",
        ),
        (
            json!({"pattern": "^\\d+$"}),
            json!("x"),
            r"/v pattern: Expected a string that matches /^\d+$/.",
        ),
        (
            json!({"exclusiveMinimum": 0}),
            json!(0),
            "/v exclusiveMinimum: Expected a number that is greater than 0.",
        ),
        (json!({"multipleOf": 0.5}), json!(0.7), "/v multipleOf: Expected a multiple of 0.5."),
        (
            json!({"prefixItems": [{}], "items": false}),
            json!([1, 2, 3]),
            "/v maxItems: Expected at most 1 item.",
        ),
        (
            json!({"uniqueItems": true}),
            json!([1, 2, 1.0]),
            "/v/2 uniqueItems: Items must be unique, and this one repeats the one at index 0. Remove it.",
        ),
        (
            json!({"contains": {"type": "null"}}),
            json!([1]),
            "/v contains: Expected at least 1 item to be null.",
        ),
        (
            json!({"required": ["a/b~"]}),
            json!({}),
            "/v/a~1b~0 required: This required key is missing.",
        ),
        (
            json!({"dependentRequired": {"a": ["b"]}}),
            json!({"a": 1}),
            r#"/v/b dependentRequired: This required key is missing: "a" needs it."#,
        ),
        (
            json!({"propertyNames": {"maxLength": 1}}),
            json!({"ab": 1}),
            "/v/ab propertyNames: This key's name is not allowed. Expected a string of at most 1 character.",
        ),
        (
            json!({"properties": {"a": {}}, "additionalProperties": false}),
            json!({"zz": 1}),
            r#"/v/zz additionalProperties: Unknown key: the tool has no such option. The keys here are "a". Leave it out only if the call is right without it."#,
        ),
        (
            json!({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false}),
            json!({"a": 1, "z": 1}),
            "/v/z unevaluatedProperties: Unknown key: the tool has no such option. The keys here are \"a\". Leave it out only if the call is right without it.",
        ),
        (
            json!({"if": {"required": ["a"]}, "then": {"required": ["b"]}}),
            json!({"a": 1}),
            "/v/b required: This required key is missing.",
        ),
        (
            json!({"not": {"required": ["a", "b"]}}),
            json!({"a": 1, "b": 1}),
            r#"/v not: It must not be an object with "a", "b"."#,
        ),
        (
            json!({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}),
            json!({}),
            r#"/v anyOf: Expected an object with "a", or an object with "b"."#,
        ),
    ] {
        assert_eq!(issues(&taking_v(schema), &json!({"v": value})), [issue]);
    }
}

#[test]
fn a_union_reports_only_the_branch_that_was_meant() {
    let branch = |tag: Option<Value>, key: &str| {
        let mut branch =
            json!({"type": "object", "properties": {key: {"type": "string"}}, "required": [key]});
        if let Some(tag) = tag {
            branch["properties"]["kind"] = json!({"const": tag});
        }
        branch
    };
    for tags in
        [[Some(json!("email")), Some(json!("sms"))], [Some(json!(1)), Some(json!(2))], [None, None]]
    {
        let [first, second] = tags;
        let mut sent = json!({"v": {"phone": 123}});
        second.iter().for_each(|tag| sent["v"]["kind"] = tag.clone());
        let registry = taking_v(
            json!({"oneOf": [branch(first, "address"), branch(second, "phone"), {"type": "null"}]}),
        );
        assert_eq!(
            issues(&registry, &sent),
            ["/v/phone type: Expected a string, not a number. Put it in quotes."]
        );
    }
}

#[test]
fn issues_are_sorted_and_capped() {
    let refusal = taking_v(json!({"items": {"type": "string"}}))
        .check("t", json!({"v": vec![0; 50]}).to_string())
        .unwrap_err();
    assert!(
        refusal.issues().len() == 20
            && refusal.issues().is_sorted()
            && refusal.hint().contains("more problems")
    );
}

#[test]
fn unreadable_text_names_its_cause() {
    let registry = taking(json!({"type": "object"}));
    for (text, reason, words) in [
        (&b"{'a': 1}"[..], "syntax", "a single quote at line 1, column 2"),
        (b"{\"a\": 1,\n}", "syntax", "a comma before the closing bracket at line 2, column 1"),
        (b"```json\n{}```", "syntax", "Markdown"),
        (b"\xef\xbb\xbf{}", "syntax", "BOM"),
        (b"{\"a\": True}", "syntax", "lower case"),
        (b"{\"a\": \"x\ny\"}", "syntax", "raw line break"),
        (b"{\"a\": \"\xff\"}", "syntax", "not UTF-8"),
        (br#"{"a": "\ud800"}"#, "syntax", "surrogate"),
        (b"{}{}", "multiple_values", "make two calls"),
        (br#"{"a": 1, "\u0061": 2}"#, "duplicate_key", "/a"),
        (br#""{\"a\": 1}""#, "not_object", "encoded twice"),
        (b"null", "not_object", "not null"),
        (br#"{"a": 1e400}"#, "too_large", "1.8e308"),
    ] {
        let refusal = registry.check("t", text).unwrap_err();
        assert!(
            refusal.reason().as_str() == reason && refusal.to_string().contains(words),
            "{refusal}"
        );
    }
}

#[test]
fn keys_stay_text() {
    let registry = taking(json!({"type": "object", "additionalProperties": false}));
    let key = format!("\u{1b}[2J\n\u{202e}\u{9b}\u{43e}k{}", "x".repeat(10_000));
    let text = registry.check("t", json!({key: 1}).to_string()).unwrap_err().to_string();
    assert!(
        text.is_ascii()
            && !text.contains('\u{1b}')
            && text.lines().count() == 3
            && text.len() < 500,
        "{text}"
    );
}

/// Replaces every scalar with one that no schema holds.
fn with_secrets(value: &mut Value) {
    match value {
        Value::String(text) => text.push_str("s3cr3t"),
        Value::Number(_) => *value = 73_910_573.into(),
        Value::Array(items) => items.iter_mut().for_each(with_secrets),
        Value::Object(members) => members.values_mut().for_each(with_secrets),
        Value::Null | Value::Bool(_) => {}
    }
}

#[test]
fn no_value_is_ever_repeated() {
    let mut refusals = 0;
    for seed in rounds(1500) {
        let mut generator = Generator(Rng::with_seed(seed));
        let registry = taking(generator.document());
        for _ in 0..20 {
            let mut value = generator.value(3);
            with_secrets(&mut value);
            let text = value.to_string();
            let cut = generator.0.usize(..text.len());
            for text in [
                text.as_bytes(),
                &text.as_bytes()[..cut],
                &[&text.as_bytes()[..cut], b"\x01", &text.as_bytes()[cut..]].concat(),
            ] {
                let Err(refusal) = registry.check("t", text) else { continue };
                let shown = format!(
                    "{refusal} {refusal:?} {}",
                    refusal.render(Envelope::Mcp, None::<i64>.into())
                );
                assert!(!shown.contains("s3cr3t") && !shown.contains("910573"), "{shown}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > 50_000);
}
