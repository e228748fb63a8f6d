//! No start of a call that would pass is refused, and no events, one to a line, cause a panic.
#![no_main]

use serde_json::json;
use toolvet::{Format, Registry, RepairKind, Vetted};

const FORMATS: [Format; 6] = [
    Format::Openai,
    Format::OpenaiResponses,
    Format::Anthropic,
    Format::Gemini,
    Format::GeminiInteractions,
    Format::Bedrock,
];

fn as_arguments(registry: &Registry, text: &str, kinds: &[RepairKind]) {
    let passes = registry.repair("t", text, kinds).is_ok();
    for (length, _) in text.char_indices().take(200) {
        let mut stream = registry.stream(Format::Openai, kinds).unwrap();
        for piece in [&text[..length], &text[length..]] {
            let call =
                json!({"index": 0, "id": "a", "function": {"name": "t", "arguments": piece}});
            let refused =
                stream.feed(json!({"choices": [{"delta": {"tool_calls": [call]}}]}).to_string());
            assert!(refused.unwrap().is_empty() || !passes, "{}", &text[..length]);
        }
        stream.feed(r#"{"choices": [{"finish_reason": "stop"}]}"#).unwrap();
        assert_eq!(matches!(stream.finish().unwrap()[..], [Vetted::Run(_)]), passes);
    }
}

fn as_events(registry: &Registry, text: &[u8], format: Format) {
    let mut stream = registry.stream(format, RepairKind::ALL).unwrap();
    let fed = text.split(|&byte| byte == b'\n').flat_map(|event| stream.feed(event));
    let mut refused = fed.flatten().count();
    let Ok(answers) = stream.finish() else { return };
    for answer in answers {
        match answer {
            Vetted::Run(call) => assert!(registry.check("t", call.arguments.to_json()).is_ok()),
            Vetted::Refuse { refusal, .. } => {
                toolvet_fuzz::assert_sound(&refusal);
                refused = refused.saturating_sub(1);
            }
        }
    }
    assert_eq!(refused, 0, "`finish` has approved a call that `feed` refused");
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((schema, text)) = toolvet_fuzz::split(data) else { return };
    let Some(registry) = toolvet_fuzz::with_schema("inputSchema", schema) else { return };
    FORMATS.into_iter().for_each(|format| as_events(&registry, text, format));
    if let Ok(text) = str::from_utf8(text) {
        as_arguments(&registry, text, &[]);
        as_arguments(&registry, text, RepairKind::DEFAULT);
        as_arguments(&registry, text, RepairKind::ALL);
    }
});
