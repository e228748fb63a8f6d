//! Refusals of one call's arguments or result.

use std::borrow::Cow;

use super::{Code, Fields, Issue, MAX_ISSUES, Reason, Refusal, kind_name, push_quoted};
use crate::json::Value;
use crate::options::Settings;
use crate::schema::Role;

/// What a refusal is about.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'s> {
    settings: Option<&'s Settings>,
    tool: Option<&'s str>,
    pub(super) role: Role,
}

impl<'s> Subject<'s> {
    pub(crate) fn new(settings: &'s Settings, tool: Option<&'s str>, role: Role) -> Self {
        Self { settings: Some(settings), tool, role }
    }

    /// JSON that belongs to no tool.
    pub(crate) fn anonymous() -> Self {
        Self { settings: None, tool: None, role: Role::Arguments }
    }

    pub(crate) fn refusal(
        self,
        kind: Code,
        reason: Reason,
        message: String,
        hint: impl Into<Cow<'static, str>>,
    ) -> Refusal {
        Refusal(
            Box::new(Fields {
                kind,
                reason,
                profile: self.settings.map(|settings| settings.profile).unwrap_or_default(),
                docs_url: self.settings.and_then(|settings| settings.docs_url.clone()),
                tool: self.tool.map(str::to_owned),
                message,
                hint: hint.into(),
                suggestions: Vec::new(),
                issues: Vec::new(),
            })
            .into(),
        )
    }

    /// "The arguments for `tool`", then `predicate`. `verb` is given in the plural and the singular.
    /// The hint is for whoever sent arguments; a result is not theirs to mend.
    pub(super) fn says(
        self,
        reason: Reason,
        verb: [&str; 2],
        predicate: &str,
        hint: &'static str,
    ) -> Refusal {
        let (kind, start, verb, hint) = match (self.role, self.tool) {
            (_, None) => (Code::InvalidArguments, "The text", verb[1], hint),
            (Role::Arguments, _) => (Code::InvalidArguments, "The arguments for ", verb[0], hint),
            (Role::Result, _) => {
                let hint = "The fault is in the tool, not in the call. Tell whoever maintains it.";
                (Code::InvalidResult, "The result of ", verb[1], hint)
            }
        };
        let mut message = String::with_capacity(128);
        message.push_str(start);
        self.tool.inspect(|tool| push_quoted(&mut message, tool));
        message.extend([" ", verb, " ", predicate]);
        self.refusal(kind, reason, message, hint)
    }

    pub(crate) fn breaks_schema(self, mut issues: Vec<Issue>) -> Refusal {
        let has_more = issues.len() > MAX_ISSUES;
        issues.truncate(MAX_ISSUES);
        issues.sort_unstable();
        issues.dedup();
        if issues.is_empty() {
            let message = "It breaks a rule of the schema that cannot be pinned to one value.";
            issues.push(Issue::new(String::new(), "schema", message.into()));
        }
        let predicate = if self.role == Role::Result {
            "not fit its output schema."
        } else {
            "not fit its schema."
        };
        let hint = match issues.len() {
            _ if has_more => {
                "There are more problems than these. Fix all that are like them, and call the tool again."
            }
            1 => "Fix this and call the tool again.",
            _ => "Fix all of these and call the tool again.",
        };
        self.says(Reason::Schema, ["do", "does"], predicate, hint).with_issues(issues)
    }

    /// `inner` is the JSON that `value` holds, if it is a string that holds some.
    pub(crate) fn not_object(self, value: &Value<'_>, inner: Option<&Value<'_>>) -> Refusal {
        let hint = match (value, inner) {
            (_, Some(Value::Object(_))) => {
                "They are JSON encoded twice: send the object itself, not a string that holds it."
            }
            (Value::Array(_), _) => {
                "Send one object for each call, with each parameter under its name."
            }
            _ => "Send an object with each parameter under its name, or {} for none.",
        };
        self.says(
            Reason::NotObject,
            ["must"; 2],
            &format!("be a JSON object, not {}.", kind_name(value)),
            hint,
        )
    }

    /// For a call whose arguments may look whole, though its provider says that it is not.
    pub(crate) fn unfinished(self) -> Refusal {
        let message = match self.tool {
            Some(tool) => format!(
                "The call to {} is cut off: the output ended before it did.",
                super::quoted(tool)
            ),
            None => "The call is cut off: the output ended before it did.".into(),
        };
        self.refusal(
            Code::InvalidArguments,
            Reason::Truncated,
            message,
            super::unreadable::SEND_AGAIN,
        )
    }

    pub(crate) fn over_budget(self, limit: u64) -> Refusal {
        let predicate = format!("not be checked within the limit of {limit} units of work.");
        let hint = "They may be right, but cannot run unchecked. Send less at a time: fewer items, shorter strings, less nesting.";
        self.says(Reason::TooComplex, ["could"; 2], &predicate, hint)
    }

    pub(crate) fn inexact(self) -> Refusal {
        let predicate = "not be checked exactly: a number is past the limit of 64 bits for a rule that it must meet.";
        self.says(
            Reason::TooComplex,
            ["could"; 2],
            predicate,
            "They may be right, but cannot run unchecked. Send a number with fewer digits.",
        )
    }
}
