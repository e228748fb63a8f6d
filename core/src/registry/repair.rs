//! Repairing a call: its name first, then its arguments.

use std::str::FromStr;

use super::Registry;
use crate::catalog::Tool;
use crate::check::{Change, RepairKind};
use crate::json::{Scanner, Source, Value};
use crate::refusal::{Refusal, choose};
use crate::text::quoted;

/// A call that passes `check`, and what was changed to make it so.
#[derive(Debug)]
#[non_exhaustive]
pub struct Repaired<'r, 'a> {
    /// The tool to run.
    pub tool: &'r Tool,
    /// The arguments to run it with.
    pub arguments: Value<'a>,
    /// Empty if the call was sound as it came.
    pub changes: Vec<Change>,
    /// The call's id if it came through [`vet`](crate::Registry::vet) with one, or else `null`.
    pub id: Value<'static>,
}

impl<'r> Repaired<'r, '_> {
    /// The same call, borrowing nothing but its tool.
    pub fn into_owned(self) -> Repaired<'r, 'static> {
        let Self { tool, arguments, changes, id } = self;
        Repaired { tool, arguments: arguments.into_owned(), changes, id }
    }

    /// The tool's name in the registry that made the repair.
    pub fn name(&self) -> &str {
        self.tool.listed_name()
    }

    /// `{"tool", "name", "arguments", "changes"}`, where `tool` is the real name.
    pub fn to_value(&self) -> Value<'_> {
        Value::object([
            ("tool", self.tool.name().into()),
            ("name", self.name().into()),
            ("arguments", self.arguments.clone()),
            ("changes", self.changes.iter().map(Change::to_value).collect()),
        ])
    }
}

impl FromStr for RepairKind {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        choose("kind of repair", name, Self::ALL.iter().map(|&kind| (kind.as_str(), kind)))
    }
}

impl Registry {
    /// A call that passes [`check`](Self::check), made from one that may not by changes of the
    /// given kinds. It touches only what `check` refuses, and only where one reading makes sense.
    ///
    /// ```
    /// # use toolvet::RepairKind;
    /// # let registry = toolvet::Registry::from_json(br#"[{"name": "sleep", "inputSchema":
    /// #   {"type": "object", "properties": {"seconds": {"type": "number"}}}}]"#)?;
    /// let call = registry.repair("functions.sleep", r#"{"seconds": "2"}"#, RepairKind::DEFAULT)?;
    /// assert_eq!((call.name(), call.arguments.to_json().as_str()), ("sleep", r#"{"seconds":2}"#));
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    pub fn repair<'a>(
        &self,
        name: impl AsRef<[u8]>,
        arguments: &'a (impl AsRef<[u8]> + ?Sized),
        kinds: &[RepairKind],
    ) -> Result<Repaired<'_, 'a>, Refusal> {
        self.repair_value(name.as_ref(), Scanner::arguments(arguments.as_ref()), kinds)
    }

    /// [`repair`](Self::repair) for arguments that are a value already.
    pub fn repair_value<'a>(
        &self,
        name: impl AsRef<[u8]>,
        arguments: impl Source<'a> + Clone,
        kinds: &[RepairKind],
    ) -> Result<Repaired<'_, 'a>, Refusal> {
        let mut changes = Vec::new();
        let tool = self.resolve(&name).or_else(|miss| {
            let tool = kinds
                .contains(&RepairKind::Name)
                .then(|| self.repair_name(name.as_ref()))
                .flatten()
                .ok_or(miss)?;
            let message = format!("Changed the name to {}.", quoted(tool.listed_name()));
            changes.push(Change { kind: RepairKind::Name, path: None, message });
            Ok::<_, Refusal>(tool)
        })?;
        let arguments = self.mend_arguments(tool, arguments, kinds, &mut changes)?;
        Ok(Repaired { tool, arguments, changes, id: Value::Null })
    }
}
