//! An action: one call, what was decided about it, and how it ended.

use std::str::FromStr;

use jiff::Timestamp;
use toolvet::json::Value;
use toolvet::{Refusal, escaped};

/// A call that is to be recorded.
#[derive(Debug, Clone, Copy)]
pub struct Attempt<'a> {
    /// Who made it.
    pub caller: &'a str,
    /// The tool's name, or the name that was tried.
    pub tool: &'a str,
    /// The id of the request that it came in.
    pub request_id: &'a str,
    /// JSON text, of which at most a [digest](super::Ledger::digest) is kept.
    pub arguments: &'a [u8],
}

/// A recorded call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Action {
    /// `act_` and a lower-case ULID.
    pub id: String,
    /// Who made the call.
    pub caller: String,
    /// The tool's real name, or the name that was tried.
    pub tool: String,
    /// The id of the request that it came in.
    pub request_id: String,
    /// How it stands.
    pub status: Status,
    /// The refusal's code, if it was denied.
    pub code: Option<String>,
    /// The refusal's reason, if it was denied.
    pub reason: Option<String>,
    /// The digest of the arguments, if the ledger had a key.
    pub digest: Option<String>,
    /// When it was decided.
    pub created_at: Time,
    /// When it ended, if it has.
    pub sealed_at: Option<Time>,
}

impl Action {
    /// The action as JSON.
    pub fn to_value(&self) -> Value<'_> {
        let mut value = self.to_callers_value();
        value.set("digest", self.digest.as_deref().into());
        value
    }

    /// Without the digest, with which a caller could test guesses at another's arguments.
    pub(crate) fn to_callers_value(&self) -> Value<'_> {
        let states = self.status.states();
        let decision = Value::object([
            ("outcome", states[1].into()),
            ("source", "builtin".into()),
            ("code", self.code.as_deref().into()),
            ("reason", self.reason.as_deref().into()),
        ]);
        Value::object([
            ("object", "action".into()),
            ("id", self.id.as_str().into()),
            ("tool", self.tool.as_str().into()),
            ("state", states.last().copied().into()),
            ("status", self.status.as_str().into()),
            ("states", states.iter().copied().collect()),
            ("decision", decision),
            ("caller", self.caller.as_str().into()),
            ("request_id", self.request_id.as_str().into()),
            ("created_at", self.created_at.as_str().into()),
            ("sealed_at", self.sealed_at.as_ref().map(Time::as_str).into()),
        ])
    }
}

/// How an action stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It was refused, and nothing ran.
    Denied,
    /// It was allowed, and is still running or was cut off.
    Unfinished,
    /// The tool returned.
    Executed,
    /// The tool failed.
    Failed,
}

impl Status {
    /// Its name in JSON, and in the file.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Denied => "denied",
            Self::Unfinished => "unfinished",
            Self::Executed => "executed",
            Self::Failed => "failed",
        }
    }

    /// The states that the action has moved through.
    fn states(self) -> &'static [&'static str] {
        match self {
            Self::Denied => &["evaluated", "denied", "sealed"],
            Self::Unfinished => &["evaluated", "allowed"],
            Self::Executed => &["evaluated", "allowed", "executed", "sealed"],
            Self::Failed => &["evaluated", "allowed", "failed", "sealed"],
        }
    }
}

impl FromStr for Status {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let all = [Self::Denied, Self::Unfinished, Self::Executed, Self::Failed];
        all.into_iter().find(|status| status.as_str() == name).ok_or_else(|| {
            let names = all.map(Self::as_str).join(", ");
            Refusal::bad_option(format!(
                "`{}` is not a status. Use one of: {names}.",
                escaped(name)
            ))
        })
    }
}

/// A moment in UTC, as `2027-01-02T07:51:37.000Z`. The width is fixed, so the text sorts by time.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub(super) String);

impl Time {
    pub(super) fn now() -> Self {
        Self::of(Timestamp::now())
    }

    fn of(moment: Timestamp) -> Self {
        Self(format!("{moment:.3}"))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Reads RFC 3339, or a date, which stands for its start in UTC.
impl FromStr for Time {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        text.parse().or_else(|_| format!("{text}T00:00Z").parse()).map(Self::of).map_err(|_| {
            Refusal::bad_option(format!(
                "`{}` is not a date, or a time with its offset, as in 2027-01-02T09:30:00Z.",
                escaped(text)
            ))
        })
    }
}
