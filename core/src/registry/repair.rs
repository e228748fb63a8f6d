//! Repairing a call: its name first, then its arguments.

use std::str::FromStr;

use super::Registry;
use crate::catalog::Tool;
use crate::check::{Change, RepairKind};
use crate::json::{Scanner, Source, Tree, Value, respell};
use crate::names::undecorated;
use crate::refusal::{Reason, Refusal, choose};
use crate::text::{quoted, same_but_for_style};

/// The keys of a whole call, as models copy it into its own arguments.
const NAME_KEYS: [&str; 4] = ["name", "tool", "tool_name", "function"];
const ARGUMENT_KEYS: [&str; 5] = ["arguments", "parameters", "args", "params", "input"];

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
            let tool = self.repair_name(name.as_ref(), kinds).ok_or(miss)?;
            let message = format!("Changed the name to {}.", quoted(tool.listed_name()));
            changes.push(Change { kind: RepairKind::Name, path: None, message });
            Ok::<_, Refusal>(tool)
        })?;
        let arguments = self.mend_contents(tool, arguments.clone(), kinds, &mut changes).or_else(
            |refusal| {
                let text = arguments.text().filter(|_| refusal.reason() == Reason::Syntax);
                text.and_then(|(text, _)| self.mend_syntax(tool, text, kinds, &mut changes))
                    .ok_or(refusal)
            },
        )?;
        Ok(Repaired { tool, arguments, changes, id: Value::Null })
    }

    /// The arguments in text that is not JSON as it stands, if it is once it has been respelt.
    #[cold]
    fn mend_syntax(
        &self,
        tool: &Tool,
        text: &[u8],
        kinds: &[RepairKind],
        changes: &mut Vec<Change>,
    ) -> Option<Value<'static>> {
        let (json, made) = kinds.contains(&RepairKind::Syntax).then(|| respell(text))??;
        let messages = [
            (made.fence, "Took the JSON out of its Markdown fence."),
            (made.python, "Read the Python literal as JSON."),
            (made.raw_blank, "Escaped a raw line break or tab in a string."),
            (made.trailing_comma, "Left out a trailing comma."),
        ];
        let made = messages.into_iter().filter(|(is_made, _)| *is_made);
        changes.extend(made.map(|(_, message)| Change::of_whole(RepairKind::Syntax, message)));
        self.mend_contents(tool, Scanner::new(&json), kinds, changes).ok().map(Value::into_owned)
    }

    /// [`mend_arguments`](Self::mend_arguments), also for arguments that hold the whole call.
    fn mend_contents<'a>(
        &self,
        tool: &Tool,
        arguments: impl Source<'a> + Clone,
        kinds: &[RepairKind],
        changes: &mut Vec<Change>,
    ) -> Result<Value<'a>, Refusal> {
        self.mend_arguments(tool, arguments.clone(), kinds, changes).or_else(|refusal| {
            let may_help = refusal.reason() == Reason::Schema && kinds.contains(&RepairKind::Shape);
            let call = may_help.then(|| Value::read(arguments, self.limits()).ok()).flatten();
            call.and_then(|call| self.mend_whole_call(tool, &call, kinds, changes)).ok_or(refusal)
        })
    }

    /// The mended arguments inside `call`, if it is a copy of a whole call to `tool`.
    fn mend_whole_call(
        &self,
        tool: &Tool,
        call: &Value<'_>,
        kinds: &[RepairKind],
        changes: &mut Vec<Change>,
    ) -> Option<Value<'static>> {
        let inner = self.arguments_in(call, tool)?;
        let message = "Took the arguments out of a copy of the call.";
        changes.push(Change::of_whole(RepairKind::Shape, message));
        self.mend_arguments(tool, Tree::new(inner), kinds, changes).ok().map(Value::into_owned)
    }

    /// The arguments in `{"TOOL": {...}}` or in `{"name": "TOOL", "arguments": {...}}`.
    fn arguments_in<'v, 'a>(&self, call: &'v Value<'a>, tool: &Tool) -> Option<&'v Value<'a>> {
        let is_tool = |name: &str| {
            let name = undecorated(name).unprefixed().unwrap_or(name);
            [tool.listed_name(), tool.local_name()].iter().any(|own| same_but_for_style(own, name))
        };
        let (key, inner) = match call.members() {
            [member] if is_tool(&member.0) => member,
            [(label, Value::String(name)), member] | [member, (label, Value::String(name))]
                if NAME_KEYS.contains(&&**label)
                    && ARGUMENT_KEYS.contains(&&*member.0)
                    && is_tool(name) =>
            {
                member
            }
            _ => return None,
        };
        // If the tool has a parameter of that name, the caller may have meant the parameter.
        (!self.arguments_of(tool).declares(key)
            && matches!(inner, Value::Object(_) | Value::String(_)))
        .then_some(inner)
    }
}
