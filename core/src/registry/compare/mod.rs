//! Telling whether, and how, a catalog has changed.
//!
//! `delta` finds what differs in the text of two definitions. `verdicts` asks the shapes whether the
//! new schema may refuse more, and if so, which of the changes are to blame.

mod branches;
mod delta;
mod verdicts;
mod wording;

use sha2::{Digest, Sha256};

use self::verdicts::Comparer;
use super::Registry;
use super::view::Access;
use crate::catalog::Tool;
use crate::json::Value;
use crate::sort::Arrange;
use crate::stack::with_load_stack;
use crate::text::hex;

/// How the callable tools of two registries differ. The lists are in the order of the real names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// Only in the newer one.
    pub added: Vec<String>,
    /// Only in the older one.
    pub removed: Vec<String>,
    /// In both, with definitions that differ in more than order.
    pub changed: Vec<String>,
    /// Every difference, those of whole tools included.
    pub details: Vec<Difference>,
}

/// One thing that differs in a tool.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The tool's real name.
    pub tool: String,
    /// A JSON Pointer into the definition, in MCP's keys. It is empty for the tool as a whole.
    pub path: String,
    /// What has happened there.
    pub kind: DifferenceKind,
    /// Whether it may refuse a call that used to pass. It is true where that cannot be decided.
    pub breaking: bool,
    /// The difference in words, safe to show on a terminal.
    pub message: String,
}

/// What has happened to a tool, to a part of its definition, or to members of a list such as `enum`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum DifferenceKind {
    Added,
    Removed,
    Changed,
}

impl DifferenceKind {
    /// The kind's name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
        }
    }
}

impl Difference {
    fn of_whole(tool: &Tool, kind: DifferenceKind, message: impl Into<String>) -> Self {
        let (tool, breaking) = (tool.name().into(), kind != DifferenceKind::Added);
        Self { tool, path: String::new(), kind, breaking, message: message.into() }
    }

    /// `{"tool", "path", "kind", "breaking", "message"}`.
    pub fn to_value(&self) -> Value<'_> {
        Value::object([
            ("tool", self.tool.as_str().into()),
            ("path", self.path.as_str().into()),
            ("kind", self.kind.as_str().into()),
            ("breaking", self.breaking.into()),
            ("message", self.message.as_str().into()),
        ])
    }
}

impl Diff {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.details.is_empty()
    }

    /// Whether the newer registry may refuse a call that the older one accepts.
    pub fn is_breaking(&self) -> bool {
        self.details.iter().any(|difference| difference.breaking)
    }

    /// `{"added", "removed", "changed", "breaking", "details"}`.
    pub fn to_value(&self) -> Value<'_> {
        let lists =
            [("added", &self.added), ("removed", &self.removed), ("changed", &self.changed)];
        let lists = lists.map(|(key, names)| (key, names.iter().map(String::as_str).collect()));
        let details = self.details.iter().map(Difference::to_value).collect();
        let rest = [("breaking", self.is_breaking().into()), ("details", details)];
        Value::object(lists.into_iter().chain(rest))
    }
}

impl Registry {
    /// What has changed from this registry to `newer`, and which changes may refuse a call that
    /// used to pass.
    ///
    /// ```
    /// let old = toolvet::Registry::from_json(br#"[{"name": "sleep", "inputSchema":
    ///     {"properties": {"seconds": {"maximum": 60}}}}]"#)?;
    /// let new = old.updated(br#"[{"name": "sleep", "inputSchema":
    ///     {"properties": {"seconds": {"maximum": 30}}}}]"#)?;
    /// let diff = old.diff(&new);
    /// assert_eq!(diff.details[0].path, "/inputSchema/properties/seconds/maximum");
    /// assert!(diff.is_breaking() && !new.diff(&old).is_breaking());
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    #[cfg_attr(built_for_size, inline(never))]
    pub fn diff(&self, newer: &Self) -> Diff {
        let mut diff = Diff::default();
        let mut comparer = Comparer::new(&self.catalog.settings, &newer.catalog.settings);
        with_load_stack(|| {
            for old in self.tools() {
                match newer.by_real_name(old.name()) {
                    Some(new) if new.is_callable => comparer.compare(old, new, &mut diff),
                    new => {
                        let fate = if new.is_some() { "is now disabled" } else { "was removed" };
                        let message = format!("The tool {fate}.");
                        diff.removed.push(old.name().into());
                        diff.details.push(Difference::of_whole(
                            old,
                            DifferenceKind::Removed,
                            message,
                        ));
                    }
                }
            }
        });
        for new in newer.tools() {
            if !self.by_real_name(new.name()).is_some_and(|old| old.is_callable) {
                diff.added.push(new.name().into());
                diff.details.push(Difference::of_whole(
                    new,
                    DifferenceKind::Added,
                    "The tool is new.",
                ));
            }
        }
        diff.details.arrange_by(|left, right| left.tool.cmp(&right.tool));
        diff
    }

    /// SHA-256, in hex, over the callable tools' fingerprints in the order of their real names.
    pub fn fingerprint(&self) -> String {
        let mut digest = Sha256::new();
        self.tools().for_each(|tool| digest.update(tool.definition.fingerprint()));
        hex(&digest.finalize())
    }

    /// The tool of this name, even if it is disabled, unless the view withholds it.
    fn by_real_name(&self, name: &str) -> Option<&Tool> {
        let rank = self.catalog.table.find(name.as_bytes())?.rank();
        (self.access(rank) == Access::Offered).then(|| self.table.at(rank))
    }
}
