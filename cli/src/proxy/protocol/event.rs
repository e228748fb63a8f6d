//! What became of one call, in the form that the adapters give to `on_event`. It has no values.

use toolvet::json::Value;
use toolvet::{Change, Refusal, escaped};

pub(crate) enum Event {
    /// The call is sound, or `changes` make it so.
    Passed {
        tool: String,
        changes: Vec<Change>,
    },
    Refused(Refusal),
    /// The call is faulty, but `--observe` has let it run.
    WouldRefuse(Refusal),
}

impl Event {
    pub(crate) fn to_value(&self) -> Value<'_> {
        let (tool, outcome, refusal, changes) = match self {
            Self::Passed { tool, changes } => {
                let outcome = if changes.is_empty() { "accepted" } else { "repaired" };
                (Some(&**tool), outcome, None, &changes[..])
            }
            Self::Refused(refusal) | Self::WouldRefuse(refusal) => {
                (refusal.tool(), "refused", Some(refusal), &[][..])
            }
        };
        let issues = refusal.into_iter().flat_map(Refusal::issues).map(|issue| {
            Value::object([("path", (*issue.path).into()), ("keyword", (*issue.keyword).into())])
        });
        let changes = changes.iter().map(|change| {
            let (kind, path) = (change.kind.as_str(), change.path.as_deref());
            Value::object([("kind", kind.into()), ("path", path.into())])
        });
        Value::object([
            ("tool", tool.into()),
            ("outcome", outcome.into()),
            ("code", refusal.map(Refusal::code).into()),
            ("reason", refusal.map(|refusal| refusal.reason().as_str()).into()),
            ("issues", issues.collect()),
            ("changes", changes.collect()),
        ])
    }

    /// The note that `--observe` prints, unless the call is sound.
    pub(crate) fn observation(&self) -> Option<String> {
        match self {
            Self::Passed { changes, .. } if changes.is_empty() => None,
            Self::Passed { tool, changes } => {
                let mut kinds: Vec<_> = changes.iter().map(|change| change.kind.as_str()).collect();
                kinds.sort_unstable();
                kinds.dedup();
                Some(format!("would repair a call to \"{}\": {}", escaped(tool), kinds.join(", ")))
            }
            Self::Refused(refusal) | Self::WouldRefuse(refusal) => {
                let tool = refusal.tool().map(|tool| format!(" to \"{}\"", escaped(tool)));
                let (code, reason) = (refusal.code(), refusal.reason());
                let verb =
                    if matches!(self, Self::Refused(_)) { "refused" } else { "would refuse" };
                Some(format!("{verb} a call{}: {code} ({reason})", tool.unwrap_or_default()))
            }
        }
    }
}
