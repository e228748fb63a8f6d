//! Refusals of one call's arguments or result.

use std::borrow::Cow;

use super::{Code, Fields, Profile, Reason, Refusal};
use crate::budget::Budget;
use crate::check::{Failure, Issue, MAX_ISSUES};
use crate::json::{self, Fault, Kind, SEND_AGAIN, Wording};
use crate::schema::{Role, Unjudged};
use crate::sort::Arrange;
use crate::text::{push_quoted, quoted, shown_step};

/// The options that every refusal of one registry carries with it.
#[derive(Debug, Clone)]
pub(crate) struct Reporting {
    pub(crate) profile: Profile,
    pub(crate) docs_url: Option<Box<str>>,
}

/// What a refusal is about.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'s> {
    reporting: Option<&'s Reporting>,
    tool: Option<&'s str>,
    role: Role,
}

impl<'s> Subject<'s> {
    pub(crate) fn new(reporting: &'s Reporting, tool: Option<&'s str>, role: Role) -> Self {
        Self { reporting: Some(reporting), tool, role }
    }

    /// JSON that belongs to no tool.
    pub(crate) fn anonymous() -> Self {
        Self { reporting: None, tool: None, role: Role::Arguments }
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
                profile: self.reporting.map(|reporting| reporting.profile).unwrap_or_default(),
                docs_url: self.reporting.and_then(|reporting| reporting.docs_url.clone()),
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
    /// Only arguments get the hint, since a caller cannot fix a tool's result.
    fn sentence(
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

    /// The refusal of a value that has not passed its check.
    #[cold]
    pub(crate) fn failed(self, failure: Failure) -> Refusal {
        match failure {
            Failure::Unreadable(error) => self.unreadable(&error),
            Failure::UnreadableAndInvalid(error, issues) => {
                let refusal = self.unreadable(&error);
                let hint = format!("{} Fix what is listed above too.", refusal.hint());
                refusal.with_hint(hint).with_issues(self.breaks_schema(issues).issues().into())
            }
            Failure::NotObject { kind, is_object_in_string } => {
                self.not_object(kind, is_object_in_string)
            }
            Failure::Invalid(issues) => self.breaks_schema(issues),
            Failure::Unjudged(Unjudged::Exhausted) => self.over_budget(),
            Failure::Unjudged(Unjudged::Rounded) => self.inexact(),
        }
    }

    pub(crate) fn unreadable(self, error: &json::Error) -> Refusal {
        let reason = match error.fault {
            Fault::Syntax(_) | Fault::LoneSurrogate => Reason::Syntax,
            Fault::Truncated => Reason::Truncated,
            Fault::MultipleValues => Reason::MultipleValues,
            Fault::DuplicateKey => Reason::DuplicateKey,
            Fault::Foreign(_) => Reason::NotJson,
            Fault::HugeNumber | Fault::TooManyBytes | Fault::TooManyValues => Reason::TooLarge,
            Fault::TooDeep => Reason::TooDeep,
        };
        let Wording { verb, predicate, hint, detail } = error.wording();
        let path = || error.steps.iter().map(|step| shown_step(step)).collect();
        let issue = detail.map(|detail| Issue::new(path(), reason.as_str(), detail));
        self.sentence(reason, verb, &predicate, hint).with_issues(issue.into_iter().collect())
    }

    fn breaks_schema(self, mut issues: Vec<Issue>) -> Refusal {
        let has_more = issues.len() > MAX_ISSUES;
        issues.truncate(MAX_ISSUES);
        issues.arrange();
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
        self.sentence(Reason::Schema, ["do", "does"], predicate, hint).with_issues(issues)
    }

    fn not_object(self, kind: Kind, is_object_in_string: bool) -> Refusal {
        let hint = match kind {
            _ if is_object_in_string => {
                "They are JSON encoded twice: send the object itself, not a string that holds it."
            }
            Kind::Array => "Send one object for each call, with each parameter under its name.",
            _ => "Send an object with each parameter under its name, or {} for none.",
        };
        self.sentence(
            Reason::NotObject,
            ["must"; 2],
            &format!("be a JSON object, not {}.", kind.name()),
            hint,
        )
    }

    /// For a call whose arguments may look whole, though its provider says that it is not.
    pub(crate) fn unfinished(self) -> Refusal {
        let message = match self.tool {
            Some(tool) => {
                format!("The call to {} is cut off: the output ended before it did.", quoted(tool))
            }
            None => "The call is cut off: the output ended before it did.".into(),
        };
        self.refusal(Code::InvalidArguments, Reason::Truncated, message, SEND_AGAIN)
    }

    fn over_budget(self) -> Refusal {
        let limit = Budget::LIMIT;
        let predicate = format!("not be checked within the limit of {limit} units of work.");
        let hint = "They may be right, but cannot run unchecked. Send less at a time: fewer items, shorter strings, less nesting.";
        self.sentence(Reason::TooComplex, ["could"; 2], &predicate, hint)
    }

    fn inexact(self) -> Refusal {
        let predicate = "not be checked exactly: a number is past the limit of 64 bits for a rule that it must meet.";
        self.sentence(
            Reason::TooComplex,
            ["could"; 2],
            predicate,
            "They may be right, but cannot run unchecked. Send a number with fewer digits.",
        )
    }
}
