//! The first line is a catalog, and the rest is a call's arguments. Any catalog can be listed for
//! each provider, and whatever comes back through that view passes the tool's own schema.
#![no_main]

use toolvet::{Filter, Format, Provider, Registry, RepairKind};

const PROVIDERS: [(Provider, Format); 8] = [
    (Provider::Openai, Format::Openai),
    (Provider::OpenaiStrict, Format::OpenaiResponses),
    (Provider::Anthropic, Format::Anthropic),
    (Provider::AnthropicStrict, Format::Anthropic),
    (Provider::Gemini, Format::GeminiInteractions),
    (Provider::GeminiOpenapi, Format::Gemini),
    (Provider::Bedrock, Format::Bedrock),
    (Provider::Portable, Format::Mcp),
];

fn take_back(registry: &Registry, view: &Registry, name: &str, arguments: &[u8]) {
    let parsed = view.parse(name, arguments).map(|call| (call.tool, call.arguments));
    let repaired = view.repair(name, arguments, RepairKind::ALL);
    let repaired = repaired.map(|call| (call.tool, call.arguments));
    assert!(parsed.is_err() || repaired.is_ok());
    for answer in [parsed, repaired] {
        match answer {
            Ok((tool, own)) => assert_eq!(registry.check(tool.name(), own.to_json()).err(), None),
            Err(refusal) => toolvet_fuzz::assert_sound(&refusal),
        }
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((catalog, arguments)) = toolvet_fuzz::split(data) else { return };
    let Ok(registry) = Registry::from_json(catalog) else { return };
    for (provider, format) in PROVIDERS {
        let view = registry.view(Filter { provider: Some(provider), ..Filter::default() }).unwrap();
        for each in [&registry, &view] {
            assert_eq!(each.list_tools(format).items().len(), each.len());
        }
        for finding in registry.lint_for(&[provider]) {
            assert!(!finding.to_string().contains(char::is_control), "{finding:?}");
        }
        view.tools().for_each(|tool| take_back(&registry, &view, tool.listed_name(), arguments));
    }
});
