//! What a binding raises or throws.

use std::fmt;

use toolvet::json::{self, Limits, Value};
use toolvet::{Code, Format, Miss, Reason, Refusal};
use toolvet_gateway::client::{ErrorAnswer, read_answer};

/// Why an operation has failed. Its `Display` is the text for a model.
#[derive(Debug)]
pub enum Error {
    Refused(Refusal),
    /// The error that an HTTP server has answered with.
    Answered(Box<ErrorAnswer>),
    /// An operand has the wrong type. The binding raises its language's own `TypeError`.
    Misuse(&'static str),
}

const NO_REFUSAL: Error = Error::Misuse("These are not the fields of one of toolvet's refusals.");

impl Error {
    /// The name of the error's class.
    pub fn class_name(&self) -> &'static str {
        match self {
            Self::Refused(refusal) => refusal.kind().class_name(),
            Self::Answered(answer) => answer.class_name(),
            Self::Misuse(_) => "TypeError",
        }
    }

    /// The error's fields, as the same JSON text in every language.
    pub fn to_json(&self) -> String {
        match self {
            Self::Refused(refusal) => refusal.to_json(),
            Self::Answered(answer) => answer.to_value().to_json(),
            Self::Misuse(message) => Value::object([("message", Value::from(*message))]).to_json(),
        }
    }

    /// Text from which [`from_snapshot`](Self::from_snapshot) makes the same error. That of a
    /// server's answer is the list `[status, body, tool]`.
    pub fn snapshot(&self) -> String {
        match self {
            Self::Refused(refusal) => refusal.snapshot(),
            Self::Answered(answer) => {
                let (status, body, tool) = answer.snapshot();
                Value::Array(vec![i64::from(status).into(), body.into(), tool.into()]).to_json()
            }
            Self::Misuse(_) => self.to_json(),
        }
    }

    pub fn from_snapshot(snapshot: &[u8]) -> Result<Self, Self> {
        let answered = || {
            let parts = Value::parse(snapshot, Limits::NONE).ok()?;
            let [status, body, tool] = parts.items() else { return None };
            let status = status.to_json().parse().ok()?;
            read_answer(status, body.as_str()?.as_bytes(), "", tool.as_str()).err()
        };
        let refusal = Refusal::from_snapshot(snapshot).map(Self::from);
        refusal.or_else(|| answered().map(Self::from)).ok_or(NO_REFUSAL)
    }

    /// The refusal for an error that application code has made. Its class decides its code.
    pub(crate) fn of_class(class_name: &str, message: &str) -> Self {
        let kinds = [
            (Code::UnknownTool, Reason::NotFound),
            (Code::InvalidResult, Reason::Schema),
            (Code::ToolUnavailable, Reason::BadSchema),
            (Code::InvalidCatalog, Reason::NotCatalog),
            (Code::InvalidOption, Reason::BadOption),
        ];
        let kind = kinds.into_iter().find(|(code, _)| code.class_name() == class_name);
        let (code, reason) = kind.unwrap_or((Code::InvalidArguments, Reason::Schema));
        Refusal::new(code, reason, message).into()
    }

    pub(crate) fn from_json(fields: &[u8]) -> Result<Self, Self> {
        Refusal::from_json(fields).map(Self::from).ok_or(NO_REFUSAL)
    }

    pub(crate) fn render(&self, format: Format, id: Value<'_>) -> Value<'static> {
        match self {
            Self::Refused(refusal) => refusal.render(format, id).into_owned(),
            Self::Answered(answer) => answer.render(format, id).into_owned(),
            Self::Misuse(_) => Value::Null,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(refusal) => refusal.fmt(out),
            Self::Answered(answer) => answer.fmt(out),
            Self::Misuse(message) => out.write_str(message),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Miss<'_, '_>> for Error {
    fn from(miss: Miss<'_, '_>) -> Self {
        Self::Refused(miss.into())
    }
}

impl From<json::Error> for Error {
    fn from(error: json::Error) -> Self {
        Self::Refused(error.into())
    }
}

impl From<ErrorAnswer> for Error {
    fn from(answer: ErrorAnswer) -> Self {
        Self::Answered(Box::new(answer))
    }
}
