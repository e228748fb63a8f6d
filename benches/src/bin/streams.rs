//! What a streamed call costs, at two sizes, to show that the cost is linear.

use serde_json::{Value, json};
use toolvet::{Format, Registry, RepairKind, Vetted};
use toolvet_benches::race::Contest;

const PIECE_BYTES: usize = 32;

/// Anthropic's events for one call with these arguments.
fn events(arguments: &Value) -> Vec<String> {
    let block = json!({"type": "tool_use", "id": "a", "name": "t", "input": {}});
    let text = arguments.to_string();
    let pieces = text.as_bytes().chunks(PIECE_BYTES).map(|piece| {
        let delta =
            json!({"type": "input_json_delta", "partial_json": str::from_utf8(piece).unwrap()});
        json!({"type": "content_block_delta", "index": 0, "delta": delta})
    });
    let start = [json!({"type": "content_block_start", "index": 0, "content_block": block})];
    let end = [
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
    ];
    start.into_iter().chain(pieces).chain(end).map(|event| event.to_string()).collect()
}

fn main() {
    let row = json!({"properties": {"id": {"type": "integer"}, "city": {"maxLength": 40}}, "required": ["id"]});
    let schema = json!({"properties": {"text": {"type": "string"}, "rows": {"items": row}}});
    let registry =
        Registry::from_json(json!([{"name": "t", "inputSchema": schema}]).to_string()).unwrap();
    let (line, row) =
        ("Some ordinary \"text\" in a file\n", json!({"id": 12345, "city": "Trondheim"}));
    for (size, bytes) in [("100 kB", 100_000), ("1 MB", 1_000_000)] {
        for (content, arguments) in [
            ("text", json!({"text": line.repeat(bytes / (json!(line).to_string().len() - 2))})),
            ("rows", json!({"rows": vec![&row; bytes / (row.to_string().len() + 1)]})),
        ] {
            let (registry, events) = (registry.clone(), events(&arguments));
            let ours = Box::new(move || {
                let mut stream = registry.stream(Format::Anthropic, RepairKind::DEFAULT).unwrap();
                events.iter().for_each(|event| assert!(stream.feed(event).unwrap().is_empty()));
                assert!(matches!(stream.finish().unwrap()[..], [Vetted::Run(_)]));
            });
            let (job, input) = ("Stream a call in 32-byte pieces", format!("{size} of {content}"));
            Contest { job, input, operations: 1, ours, peer: None }.race();
        }
    }
}
