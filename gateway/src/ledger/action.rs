//! An action: one call, what was decided about it, and how it ended.

use std::str::FromStr;

use jiff::Timestamp;
use toolvet::json::Value;
use toolvet::{Refusal, escaped};

use super::chain::Fields;

/// A call that is to be recorded.
#[derive(Debug, Clone, Copy)]
pub struct Attempt<'a> {
    /// Who made the call.
    pub caller: &'a str,
    /// The tool's name, or the name that was tried.
    pub tool: &'a str,
    /// The id of the HTTP request that carried the call.
    pub request_id: &'a str,
    /// The arguments as JSON text. The ledger keeps at most their [digest](super::Ledger::digest).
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
    /// The id of the HTTP request that carried the call.
    pub request_id: String,
    /// Whether the call was allowed, and how it ended.
    pub status: Status,
    /// The refusal's code, if it was denied.
    pub code: Option<String>,
    /// The refusal's reason, if it was denied.
    pub reason: Option<String>,
    /// The digest of the arguments, if the ledger had a key.
    pub digest: Option<String>,
    /// When the call was allowed or denied.
    pub created_at: Time,
    /// When the call ended, if it has.
    pub sealed_at: Option<Time>,
}

impl Action {
    /// The action as JSON.
    pub fn to_value(&self) -> Value<'_> {
        let mut value = self.to_callers_value();
        value.set("digest", self.digest.as_deref().into());
        value
    }

    /// The fields of a record that holds the action as it is now.
    pub(super) fn to_fields(&self) -> Fields<String> {
        let fields = [
            Some(self.sealed_at.as_ref().unwrap_or(&self.created_at).as_str()),
            Some(&self.id),
            Some(self.status.as_str()),
            Some(&self.caller),
            Some(&self.tool),
            Some(&self.request_id),
            self.code.as_deref(),
            self.reason.as_deref(),
            self.digest.as_deref(),
        ];
        fields.map(|field| field.map(String::from))
    }

    /// The action as JSON for its caller. The digest is left out, because a caller who saw digests
    /// could test guesses at another caller's arguments.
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

/// Whether a call was allowed, and how it ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The call was refused, and nothing ran.
    Denied,
    /// The call was allowed, and no end is recorded: it is still running, or was interrupted.
    Unfinished,
    /// The tool returned.
    Executed,
    /// The tool failed.
    Failed,
}

impl Status {
    /// The status's name in JSON and in the database.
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

    /// The time as text.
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
