//! A refusal in the form that each protocol sends back.

use std::str::FromStr;

use super::{Code, Reason, Refusal};
use crate::json::Value;
use crate::options::Profile;

/// Where MCP clients find the refusal's fields. `structuredContent` will not do: some clients hold
/// it to the tool's output schema even in an error.
pub(super) const META_KEY: &str = "dev.toolvet/error";

/// A protocol's way of answering a tool call with an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Envelope {
    /// A JSON-RPC response: error -32602 for a wrong name, and an `isError` result otherwise.
    Mcp,
    /// A Chat Completions `tool` message.
    Openai,
    /// A Responses `function_call_output` item.
    OpenaiResponses,
    /// A `tool_result` block.
    Anthropic,
    /// A `FunctionResponse`.
    Gemini,
    /// A `function_result` step of Gemini's Interactions.
    GeminiInteractions,
    /// `{"status", "body"}`, as the registry's profile has them.
    Http,
}

impl FromStr for Envelope {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let choices = [
            ("mcp", Self::Mcp),
            ("openai", Self::Openai),
            ("openai_responses", Self::OpenaiResponses),
            ("anthropic", Self::Anthropic),
            ("gemini", Self::Gemini),
            ("gemini_interactions", Self::GeminiInteractions),
            ("http", Self::Http),
        ];
        crate::options::choose("format", name, &choices)
    }
}

impl Refusal {
    /// What to send back. `id` is the id of the call, or of the request, that is being answered.
    ///
    /// ```
    /// # let registry = toolvet::Registry::from_json(b"[]")?;
    /// let refusal = registry.check("clock", "{}").unwrap_err();
    /// let block = refusal.render(toolvet::Envelope::Anthropic, "toolu_1".into());
    /// assert_eq!(block.get("is_error"), Some(&true.into()));
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    pub fn render<'a>(&'a self, envelope: Envelope, id: Value<'a>) -> Value<'a> {
        let text = || Value::from(self.to_string());
        // The providers' ids are strings, and their messages are malformed without one.
        let call_id = || match &id {
            Value::Null => "".into(),
            Value::String(_) => id.clone(),
            other => other.to_json().into(),
        };
        match envelope {
            Envelope::Mcp => {
                Value::object([("jsonrpc", "2.0".into()), ("id", id), self.mcp_outcome()])
            }
            Envelope::Openai => Value::object([
                ("role", "tool".into()),
                ("tool_call_id", call_id()),
                ("content", text()),
            ]),
            Envelope::OpenaiResponses => Value::object([
                ("type", "function_call_output".into()),
                ("call_id", call_id()),
                ("output", text()),
            ]),
            Envelope::Anthropic => Value::object([
                ("type", "tool_result".into()),
                ("tool_use_id", call_id()),
                ("content", text()),
                ("is_error", true.into()),
            ]),
            Envelope::Gemini => {
                let id = (id != Value::Null).then(|| ("id", call_id()));
                let name = ("name", self.tool().unwrap_or("unknown").into());
                Value::object(
                    id.into_iter().chain([name, ("response", Value::object([("error", text())]))]),
                )
            }
            Envelope::GeminiInteractions => Value::object([
                ("type", "function_result".into()),
                ("call_id", call_id()),
                ("name", self.tool().unwrap_or("unknown").into()),
                ("result", text()),
                ("is_error", true.into()),
            ]),
            Envelope::Http => {
                let body = Value::object([("error", self.http_error(id))]);
                Value::object([("status", i64::from(self.status()).into()), ("body", body)])
            }
        }
    }

    fn mcp_outcome(&self) -> (&'static str, Value<'static>) {
        let text = Value::from(self.to_string());
        if matches!(
            self.kind(),
            Code::InvalidName | Code::UnknownTool | Code::WorldToolsUnavailable
        ) {
            return (
                "error",
                Value::object([
                    ("code", (-32602).into()),
                    ("message", text),
                    ("data", self.to_value()),
                ]),
            );
        }
        let result = Value::object([
            ("resultType", "complete".into()),
            (
                "content",
                Value::Array(vec![Value::object([("type", "text".into()), ("text", text)])]),
            ),
            ("isError", true.into()),
            ("_meta", Value::object([(META_KEY, self.to_value())])),
        ]);
        ("result", result)
    }

    fn http_error<'a>(&'a self, request_id: Value<'a>) -> Value<'a> {
        let mut fields = self.to_value();
        let mut error = match self.0.profile {
            Profile::Mcp => return fields,
            Profile::Platform => {
                Value::object([("code", self.code().into()), ("message", self.message().into())])
            }
            Profile::Actions => Value::object([
                (
                    "type",
                    if self.kind().blames_caller() { "invalid_request_error" } else { "api_error" }
                        .into(),
                ),
                ("code", self.code().into()),
                ("message", self.message().into()),
                ("param", self.param().into()),
                ("request_id", request_id),
                (
                    "doc_url",
                    self.0.docs_url.as_deref().map(|base| doc_url(base, self.code())).into(),
                ),
            ]),
        };
        for key in ["hint", "reason", "suggestions", "issues"] {
            error.set(key, fields.remove(key).unwrap_or_default());
        }
        error
    }

    /// The field of an `actions` request that is at fault, with dots between its steps.
    fn param(&self) -> Option<String> {
        match (self.kind(), self.issues().first()) {
            (Code::InvalidName, _) => Some("tool".into()),
            (Code::InvalidArguments, Some(issue)) if self.reason() != Reason::Syntax => {
                Some(format!(
                    "args{}",
                    issue.path.replace('/', ".").replace("~1", "/").replace("~0", "~")
                ))
            }
            (Code::InvalidArguments, _) => Some("args".into()),
            _ => None,
        }
    }
}

pub(crate) fn doc_url(base: &str, code: &str) -> String {
    [base, if base.ends_with(['/', '#', '=', '-']) { "" } else { "/" }, code].concat()
}
