//! One response as each provider writes it: whole, and as a stream of events.

use fastrand::Rng;
use serde_json::{Value, json};
use toolvet::Format::{
    self, Anthropic, Bedrock, Gemini, GeminiInteractions, Openai, OpenaiResponses,
};
use toolvet::json::{self as ordered, Limits};

pub const FORMATS: [Format; 6] =
    [Openai, OpenaiResponses, Anthropic, Gemini, GeminiInteractions, Bedrock];

/// Why the model has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Finished,
    Limit,
}

/// A call, and the pieces that its arguments come in.
pub struct Sent {
    name: &'static str,
    pieces: Vec<String>,
}

impl Sent {
    pub fn cut_at(name: &'static str, text: &str, places: &[usize]) -> Self {
        let ends = [&[0], places, &[text.len()]].concat();
        Self { name, pieces: ends.windows(2).map(|ends| text[ends[0]..ends[1]].into()).collect() }
    }

    pub fn cut_at_random(name: &'static str, text: &str, rng: &mut Rng) -> Self {
        let rarity = rng.u8(1..20);
        let places = text.char_indices().map(|(at, _)| at).filter(|_| rng.u8(..rarity) == 0);
        Self::cut_at(name, text, &places.collect::<Vec<_>>())
    }
}

pub struct Response {
    pub format: Format,
    pub calls: Vec<Sent>,
    pub stop: Stop,
}

impl Response {
    /// The whole response. The arguments are put in as text, which keeps the order of their keys.
    pub fn whole(&self) -> String {
        let items = self.items();
        let reason = reason(self.format, self.stop);
        let whole = match self.format {
            Openai => {
                json!({"choices": [{"finish_reason": reason, "message": {"tool_calls": items}}]})
            }
            OpenaiResponses => json!({"status": reason, "output": items}),
            Anthropic => json!({"role": "assistant", "stop_reason": reason, "content": items}),
            Gemini => {
                json!({"candidates": [{"finishReason": reason, "content": {"parts": items}}]})
            }
            GeminiInteractions => json!({"status": reason, "steps": items}),
            _ => {
                json!({"stopReason": reason, "output": {"message": {"role": "assistant", "content": items}}})
            }
        };
        self.calls.iter().enumerate().fold(whole.to_string(), |whole, (index, call)| {
            whole.replace(&format!(r#""ARGUMENTS {index}""#), &call.pieces.concat())
        })
    }

    fn items(&self) -> Value {
        let item = |(index, call): (usize, &Sent)| {
            let arguments = match self.format {
                Openai | OpenaiResponses => call.pieces.concat(),
                _ => format!("ARGUMENTS {index}"),
            };
            item(self.format, index, call.name, &arguments.into())
        };
        self.calls.iter().enumerate().map(item).collect()
    }

    /// The events, of which the last has the stop reason. The calls begin in order, and take turns.
    pub fn events(&self, rng: &mut Rng) -> Vec<Value> {
        let of_call = |(index, call)| self.events_of(index, call).into_iter();
        let mut queues: Vec<_> = self.calls.iter().enumerate().map(of_call).collect();
        let (mut events, mut begun) = (Vec::new(), 0);
        while queues.iter().any(|queue| queue.len() > 0) {
            let turn = rng.usize(..queues.len().min(begun + 1));
            begun = begun.max(turn + 1);
            events.extend(queues[turn].next());
        }
        events.push(stop_event(self.format, self.stop, &self.items()));
        events
    }

    fn events_of(&self, index: usize, call: &Sent) -> Vec<Value> {
        let item = |arguments: Value| item(self.format, index, call.name, &arguments);
        let around = |start: Value, piece: &dyn Fn(&str) -> Value, end: Option<Value>| {
            [start]
                .into_iter()
                .chain(call.pieces.iter().map(|text| piece(text)))
                .chain(end)
                .collect()
        };
        match self.format {
            Openai => around(
                chat_piece(index as u64, Some(call.name), ""),
                &|text| chat_piece(index as u64, None, text),
                None,
            ),
            OpenaiResponses => around(
                json!({"type": "response.output_item.added", "output_index": index, "item": item("".into())}),
                &|text| json!({"type": "response.function_call_arguments.delta", "output_index": index, "delta": text}),
                Some(
                    json!({"type": "response.output_item.done", "output_index": index, "item": item(call.pieces.concat().into())}),
                ),
            ),
            Anthropic => around(
                json!({"type": "content_block_start", "index": index, "content_block": item(json!({}))}),
                &|text| json!({"type": "content_block_delta", "index": index, "delta": {"type": "input_json_delta", "partial_json": text}}),
                Some(json!({"type": "content_block_stop", "index": index})),
            ),
            GeminiInteractions => around(
                json!({"event_type": "step.start", "index": index, "step": item(json!({}))}),
                &|text| json!({"event_type": "step.delta", "index": index, "delta": {"type": "arguments_delta", "arguments": text}}),
                Some(json!({"event_type": "step.stop", "index": index})),
            ),
            Bedrock => around(
                json!({"contentBlockStart": {"contentBlockIndex": index, "start": item(Value::Null)}}),
                &|text| json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": {"toolUse": {"input": text}}}}),
                Some(json!({"contentBlockStop": {"contentBlockIndex": index}})),
            ),
            _ => gemini_events(&format!("call_{index}"), call),
        }
    }
}

fn item(format: Format, index: usize, name: &str, arguments: &Value) -> Value {
    let id = format!("call_{index}");
    match format {
        Openai => {
            json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
        }
        OpenaiResponses => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments})
        }
        Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": arguments}),
        Gemini => json!({"functionCall": {"id": id, "name": name, "args": arguments}}),
        GeminiInteractions => {
            json!({"type": "function_call", "id": id, "name": name, "arguments": arguments})
        }
        _ => json!({"toolUse": {"toolUseId": id, "name": name, "input": arguments}}),
    }
}

fn reason(format: Format, stop: Stop) -> &'static str {
    let (finished, limit) = match format {
        Openai => ("tool_calls", "length"),
        OpenaiResponses => ("completed", "incomplete"),
        Gemini => ("STOP", "MAX_TOKENS"),
        GeminiInteractions => ("requires_action", "incomplete"),
        _ => ("tool_use", "max_tokens"),
    };
    if stop == Stop::Finished { finished } else { limit }
}

/// The event that has the stop reason. That of OpenAI's Responses has the `items` again.
pub fn stop_event(format: Format, stop: Stop, items: &Value) -> Value {
    let reason = reason(format, stop);
    match format {
        Openai => json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}),
        OpenaiResponses => {
            json!({"type": format!("response.{reason}"), "response": {"status": reason, "output": items}})
        }
        Anthropic => json!({"type": "message_delta", "delta": {"stop_reason": reason}}),
        Gemini => json!({"candidates": [{"finishReason": reason}]}),
        GeminiInteractions => {
            json!({"event_type": "interaction.completed", "interaction": {"status": reason}})
        }
        _ => json!({"messageStop": {"stopReason": reason}}),
    }
}

/// A chunk of Chat Completions. It begins a call if it has a name.
pub fn chat_piece(index: u64, name: Option<&str>, text: &str) -> Value {
    let id = name.map(|_| format!("call_{index}"));
    let piece = json!({"index": index, "id": id, "function": {"name": name, "arguments": text}});
    json!({"choices": [{"index": 0, "delta": {"tool_calls": [piece]}, "finish_reason": null}]})
}

/// Gemini sends values and not text, so strings are cut to the length of the call's second piece.
fn gemini_events(id: &str, call: &Sent) -> Vec<Value> {
    let (text, mut values) = (call.pieces.concat(), Vec::new());
    let length = call.pieces.get(1).map_or(1, String::len).max(1);
    flatten(
        &ordered::Value::parse(text.as_bytes(), Limits::NONE).unwrap(),
        "$",
        length,
        &mut values,
    );
    let pieces = values
        .into_iter()
        .map(|value| json!({"id": id, "partialArgs": [value], "willContinue": true}));
    let calls =
        [json!({"id": id, "name": call.name, "willContinue": true})].into_iter().chain(pieces);
    let chunk = |call| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]});
    calls.chain([json!({"id": id})]).map(chunk).collect()
}

fn flatten(value: &ordered::Value<'_>, path: &str, length: usize, out: &mut Vec<Value>) {
    for (key, member) in value.members() {
        flatten(member, &format!("{path}.{key}"), length, out);
    }
    for (index, item) in value.items().iter().enumerate() {
        flatten(item, &format!("{path}[{index}]"), length, out);
    }
    match value {
        ordered::Value::Null => out.push(json!({"jsonPath": path, "nullValue": null})),
        ordered::Value::Bool(_) => out.push(json!({"jsonPath": path, "boolValue": value})),
        ordered::Value::Number(_) => out.push(json!({"jsonPath": path, "numberValue": value})),
        ordered::Value::String(text) => {
            for piece in text.chars().collect::<Vec<_>>().chunks(length) {
                let piece = String::from_iter(piece);
                out.push(json!({"jsonPath": path, "stringValue": piece, "willContinue": true}));
            }
            out.push(json!({"jsonPath": path, "stringValue": ""}));
        }
        _ => {}
    }
}
