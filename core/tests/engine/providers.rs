//! Views for providers. python/tests/providers holds their lists to each provider's rules.

use fastrand::Rng;
use serde_json::json;
use toolvet::{Filter, Format, Provider, Registry};

use crate::generate::Generator;
use crate::support::{load, rounds, taking};

const PROVIDERS: [Provider; 5] = [
    Provider::OpenaiStrict,
    Provider::AnthropicStrict,
    Provider::GeminiOpenapi,
    Provider::Gemini,
    Provider::Portable,
];

fn view_for(registry: &Registry, provider: Provider) -> Registry {
    registry.view(Filter { provider: Some(provider), ..Filter::default() }).unwrap()
}

#[test]
fn any_schema_converts_and_only_valid_calls_come_back() {
    let mut accepted = 0;
    for seed in rounds(1500) {
        let mut generator = Generator(Rng::with_seed(seed));
        let registry = taking(generator.document());
        for provider in PROVIDERS.into_iter().filter(|_| !registry.is_empty()) {
            let view = view_for(&registry, provider);
            let listed = Registry::from_json(view.list_tools(Format::Mcp).to_json()).unwrap();
            assert_eq!(listed.len(), 1, "seed {seed}, {provider:?}: {:?}", listed.diagnostics());
            if provider == Provider::OpenaiStrict {
                assert!(
                    view.diagnostics().iter().all(|found| found.code != "not_strict"),
                    "seed {seed}"
                );
            }
            for _ in 0..4 {
                let sent = generator.value(3).to_string();
                if let Ok(call) = view.parse("t", &sent) {
                    assert!(registry.check("t", call.arguments.to_json()).is_ok(), "seed {seed}");
                    accepted += 1;
                }
            }
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn recursion_through_a_condition_is_listed_once() {
    let child = json!({"properties": {"id": {"type": "integer"}}, "anyOf": [{"$ref": "#"}, {}]});
    let registry = taking(json!({"properties": {"left": child, "right": child}}));
    for provider in PROVIDERS {
        let view = view_for(&registry, provider);
        assert!(view.list_tools(Format::Mcp).to_json().len() < 10_000, "{provider:?}");
        assert!(view.parse("t", r#"{"left": {"right": {"left": {"id": 1}}}}"#).is_ok());
    }
}

#[test]
fn a_loop_of_references_that_no_check_reaches_can_be_listed() {
    let endless = json!({"anyOf": [{"$ref": "#/$defs/endless"}, {"type": "string"}]});
    let registry = taking(
        json!({"type": "object", "then": {"properties": {"a": endless}}, "$defs": {"endless": endless}}),
    );
    for provider in PROVIDERS {
        assert_eq!(view_for(&registry, provider).list_tools(Format::Mcp).items().len(), 1);
    }
}

#[test]
fn a_snapshot_and_a_narrower_view_keep_the_provider() {
    let schema = json!({"properties": {"days": {"type": "integer"}}});
    let registry = load(&json!([{"name": "a.b", "inputSchema": schema}, {"name": "c"}]));
    let view = view_for(&registry, Provider::OpenaiStrict);
    let narrower = view.view(Filter { deny: vec!["c".into()], ..Filter::default() }).unwrap();
    for each in [Registry::from_snapshot(narrower.snapshot().as_bytes()).unwrap(), narrower] {
        let name = each.tools().next().unwrap().listed_name();
        assert_eq!(each.parse(name, r#"{"days": null}"#).unwrap().arguments.to_json(), "{}");
    }
    assert!(registry.parse("a.b", r#"{"days": null}"#).is_err());
}

#[test]
fn lint_says_what_a_chosen_provider_rejects_and_loses() {
    let registry = taking(json!({"type": "object", "properties": {
        "site": {"type": "string", "format": "uri"}, "env": {"type": "object"}}}));
    assert_eq!(registry.lint(), []);
    let found = registry.lint_for(&[Provider::OpenaiStrict]);
    let codes: Vec<_> = found.iter().map(|found| found.code).collect();
    assert_eq!(codes, ["provider_schema", "provider_loss"]);
    assert!(found[0].message.contains("an optional key"));
    assert!(found[1].message.contains("`format`") && found[1].message.contains("JSON in a string"));
}

#[test]
fn a_key_inside_a_string_of_json_stays_text() {
    let map = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let view = view_for(&taking(json!({"properties": {"v": map}})), Provider::OpenaiStrict);
    let sent = json!({"v": json!({"\u{1b}[2J\n\u{202e}": 1}).to_string()}).to_string();
    let text = view.parse("t", &sent).unwrap_err().to_string();
    assert!(text.contains(r"holds, at /\u{1b}[2J\n\u{202e}: "), "{text}");
}

#[test]
fn an_output_schema_is_listed_however_its_reference_is_spelt() {
    for (kind, is_listed) in [("object", true), ("array", false)] {
        let target = json!({"type": kind});
        let definitions = json!({"Page<T>": target, "a/b": target, "c": {"allOf": [target]}});
        for pointer in ["Page%3CT%3E", "a~1b", "c/allOf/0"] {
            let schema = json!({"$ref": format!("#/$defs/{pointer}"), "$defs": definitions});
            let registry = load(&json!([{"name": "t", "outputSchema": schema}]));
            let listed = registry.resolve("t").unwrap().definition(Format::Mcp);
            assert_eq!(listed.get("outputSchema").is_some(), is_listed, "{schema}");
        }
    }
}
