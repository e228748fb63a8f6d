//! The Model Context Protocol.

use super::definition::{DefinitionSyntax, bare};
use super::fields::Field;
use super::{Api, CallSyntax, NameRules};
use crate::json::Value;
use crate::refusal::{Code, Reason, Refusal};

pub(super) const API: Api = Api {
    name: "mcp",
    definitions: DefinitionSyntax {
        input_schema: &["inputSchema"],
        output_schema: &["outputSchema"],
        other_keys: None,
        finish: bare,
    },
    dialect: None,
    strict_dialect: None,
    calls: CallSyntax {
        keys: &[("jsonrpc", Field::Version), ("method", Field::Method), ("params", Field::Wrapper)],
        comes_from_client: true,
        ..CallSyntax::PLAIN
    },
    output: |_| None,
    events: None,
    reply,
};

pub(super) const NAMES: NameRules =
    NameRules { max_length: 128, punctuation: "_-.", starts_like_identifier: false };

pub(super) const METHOD: &str = "tools/call";

/// Where MCP clients find the refusal's fields. `structuredContent` will not do: some clients hold
/// it to the tool's output schema even in an error.
pub const META_KEY: &str = "dev.toolvet/error";

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const INVALID_PARAMS: i64 = -32602;

fn reply<'a>(refusal: &'a Refusal, id: Value<'a>) -> Value<'a> {
    let text = Value::from(refusal.to_string());
    let protocol_error = match (refusal.kind(), refusal.reason()) {
        (Code::InvalidRequest, Reason::Syntax) => Some(PARSE_ERROR),
        (Code::InvalidRequest, Reason::NotRequest) => Some(INVALID_REQUEST),
        (
            Code::InvalidRequest
            | Code::InvalidName
            | Code::UnknownTool
            | Code::WorldToolsUnavailable,
            _,
        )
        | (Code::InvalidArguments, Reason::NotObject) => Some(INVALID_PARAMS),
        _ => None,
    };
    let outcome = match protocol_error {
        Some(code) => (
            "error",
            Value::object([("code", code.into()), ("message", text), ("data", refusal.to_value())]),
        ),
        None => {
            let content = Value::object([("type", "text".into()), ("text", text)]);
            let result = Value::object([
                ("resultType", "complete".into()),
                ("content", Value::Array(vec![content])),
                ("isError", true.into()),
                ("_meta", Value::object([(META_KEY, refusal.to_value())])),
            ]);
            ("result", result)
        }
    };
    Value::object([("jsonrpc", "2.0".into()), ("id", id), outcome])
}
