//! An HTTP API's answer as a client reads it, whoever wrote it: this library, another server of the
//! same API, or a proxy on the way.

use std::fmt;

use toolvet::json::{Limits, Value};
use toolvet::{Code, Format, Issue, META_KEY, Profile, Reason, Refusal, Registry, escaped_up_to};

/// The code of an answer that is not in the API's form.
const UNEXPECTED: &str = "unexpected_answer";
/// The most characters of a server's message that are shown.
const LONGEST: usize = 2000;
/// The most of a server's issues that are shown.
const MAX_ISSUES: usize = 20;

/// The body of a successful answer, which is an object with the member `expected`; or the error.
/// `tool` is the name that was called, if any.
///
/// ```
/// let body = br#"{"error": {"code": "unknown_tool", "message": "There is no tool named x."}}"#;
/// let error = toolvet_gateway::client::read_answer(404, body, "result", Some("x")).unwrap_err();
/// assert_eq!((error.code(), error.kind()), ("unknown_tool", Some(toolvet::Code::UnknownTool)));
///
/// let error = toolvet_gateway::client::read_answer(404, b"<html>", "result", Some("x")).unwrap_err();
/// assert_eq!((error.code(), error.kind()), ("unexpected_answer", None));
/// ```
pub fn read_answer<'a>(
    status: u16,
    body: &'a [u8],
    expected: &str,
    tool: Option<&str>,
) -> Result<Value<'a>, ErrorAnswer> {
    let mut body = Value::parse(body, Limits::NONE).unwrap_or_default();
    if (200..300).contains(&status) && body.get(expected).is_some() {
        return Ok(body);
    }
    let has_code = |error: &Value<'_>| text(error, "code").is_some_and(|code| !code.is_empty());
    let error = body.remove("error").filter(has_code).map_or_else(
        || {
            let message = format!("The answer, of HTTP status {status}, is not in the API's form.");
            let hint = "Check the base URL, and any proxy on the way. The tool may have run.";
            Value::object([
                ("code", UNEXPECTED.into()),
                ("message", message.into()),
                ("hint", hint.into()),
            ])
        },
        Value::into_owned,
    );
    let mut answer = ErrorAnswer { status, tool: tool.map(str::to_owned), error };
    if answer.kind() == Some(Code::UnknownTool) {
        answer.tool = tool.map(|name| without_values(name, &answer.error).unwrap_or(name.into()));
    }
    Err(answer)
}

/// An unknown name as the server repeats it, without any values that are stuck to it. A registry of
/// the tools that the server has suggested cuts the name where the server's own does.
fn without_values(name: &str, error: &Value<'_>) -> Option<String> {
    let suggested = suggestions(error);
    let tools =
        suggested.items().iter().take(3).map(|name| Value::object([("name", name.clone())]));
    let registry = Registry::from_json(Value::from_iter(tools).to_json()).ok()?;
    registry.resolve(name).err()?.explain().tool().map(str::to_owned)
}

/// An error that a server has answered with. Unlike a [`Refusal`], it may have any code.
#[derive(Debug, Clone, PartialEq)]
pub struct ErrorAnswer {
    status: u16,
    tool: Option<String>,
    error: Value<'static>,
}

impl ErrorAnswer {
    /// The code as the server spelt it, or `unexpected_answer`.
    pub fn code(&self) -> &str {
        text(&self.error, "code").unwrap_or_default()
    }

    /// The engine's own code that it stands for, if there is one.
    pub fn kind(&self) -> Option<Code> {
        // Profile `actions` has one code for every fault in a request, so `param` tells them apart.
        if self.code() == Profile::Actions.spelling_of(Code::InvalidName) {
            return match text(&self.error, "param")?.split('.').next()? {
                "tool" => Some(Code::InvalidName),
                "args" => Some(Code::InvalidArguments),
                _ => None,
            };
        }
        let is_spelt_so = |kind: &Code| {
            Profile::ALL.iter().any(|profile| profile.spelling_of(*kind) == self.code())
        };
        // These are about the host's own use of the library, which no server can know of.
        let local = [Code::InvalidCatalog, Code::InvalidOption, Code::InvalidRequest];
        Code::ALL.iter().copied().find(is_spelt_so).filter(|kind| !local.contains(kind))
    }

    /// Whether the API says that the request is at fault, and not the key, the rate or the server.
    pub fn blames_caller(&self) -> bool {
        matches!(self.status, 400..500 if !matches!(self.status, 401 | 408 | 429))
            && self.code() != UNEXPECTED
    }

    /// The class of the error, in the languages that have classes.
    pub fn class_name(&self) -> &'static str {
        let other = if self.blames_caller() { "InvalidRequestError" } else { "ToolvetError" };
        self.kind().map_or(other, Code::class_name)
    }

    /// Whether the API has turned the call away for now, so that it is safe to send again.
    pub fn retryable(&self) -> bool {
        matches!(self.status, 408 | 429 | 503) && self.kind().is_none() && self.code() != UNEXPECTED
    }

    /// The fields of a [`Refusal`], then `param`, `request_id`, `doc_url` and `action`. Each has its
    /// usual type whatever the server sent.
    pub fn to_value(&self) -> Value<'_> {
        let error = &self.error;
        let issue = |issue| {
            let fields =
                ["path", "keyword", "message"].map(|key| (key, or_empty(issue, key).into()));
            Value::object(fields.into_iter().chain([("suggestions", suggestions(issue))]))
        };
        let action = error.get("action").filter(|action| matches!(action, Value::Object(_)));
        Value::object([
            ("code", self.code().into()),
            ("reason", or_empty(error, "reason").into()),
            ("status", i64::from(self.status).into()),
            ("retryable", self.retryable().into()),
            ("tool", self.tool().into()),
            ("message", self.message().into()),
            ("hint", or_empty(error, "hint").into()),
            ("suggestions", suggestions(error)),
            ("issues", self.issues().map(issue).collect()),
            ("param", text(error, "param").into()),
            ("request_id", text(error, "request_id").into()),
            ("doc_url", text(error, "doc_url").into()),
            ("action", action.cloned().unwrap_or_default()),
        ])
    }

    /// What to send on to a model or a client, as [`Refusal::render`] has it.
    pub fn render<'a>(&'a self, format: Format, id: Value<'a>) -> Value<'a> {
        let mut reply = self.as_refusal().render(format, id).into_owned();
        let mut replace = |path: &[&str], value: Value<'_>| {
            if let Some(place) = path.iter().try_fold(&mut reply, |at, key| at.get_mut(key)) {
                *place = value.into_owned();
            }
        };
        replace(&["error", "data"], self.to_value());
        replace(&["result", "_meta", META_KEY], self.to_value());
        replace(&["status"], i64::from(self.status).into());
        replace(&["body", "error"], self.error.clone());
        reply
    }

    /// The status, body and tool from which [`read_answer`] makes the same error.
    pub fn snapshot(&self) -> (u16, String, Option<&str>) {
        let body = Value::object([("error", self.error.clone())]);
        (self.status, body.to_json(), self.tool.as_deref())
    }

    fn tool(&self) -> Option<&str> {
        let no_names = [Reason::Empty, Reason::TooLong, Reason::NotUtf8].map(Reason::as_str);
        self.tool.as_deref().filter(|_| !no_names.contains(&or_empty(&self.error, "reason")))
    }

    fn message(&self) -> &str {
        text(&self.error, "message").unwrap_or(self.code())
    }

    fn issues(&self) -> impl Iterator<Item = &Value<'_>> {
        let issues = self.error.get("issues").map(Value::items).unwrap_or_default();
        issues.iter().filter(|issue| text(issue, "message").is_some()).take(MAX_ISSUES)
    }

    /// A refusal that reads the same, with the server's text made safe to show.
    fn as_refusal(&self) -> Refusal {
        let safe = |value, key| escaped_up_to(or_empty(value, key), LONGEST);
        let issue = |issue| Issue::new(or_empty(issue, "path").into(), "", safe(issue, "message"));
        let (kind, message) =
            (self.kind().unwrap_or(Code::ToolUnavailable), escaped_up_to(self.message(), LONGEST));
        Refusal::new(kind, Reason::Schema, message)
            .with_hint(safe(&self.error, "hint"))
            .with_tool(self.tool().map(str::to_owned))
            .with_issues(self.issues().map(issue).collect())
    }
}

fn text<'v>(object: &'v Value<'_>, key: &str) -> Option<&'v str> {
    object.get(key)?.as_str()
}

fn or_empty<'v>(object: &'v Value<'_>, key: &str) -> &'v str {
    text(object, key).unwrap_or_default()
}

fn suggestions<'v>(object: &'v Value<'_>) -> Value<'v> {
    object.get("suggestions").into_iter().flat_map(Value::items).filter_map(Value::as_str).collect()
}

impl fmt::Display for ErrorAnswer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_refusal().fmt(out)
    }
}

impl std::error::Error for ErrorAnswer {}
