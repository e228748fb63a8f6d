//! Checks one value against one schema: the walk first, then the judge if the walk cannot tell,
//! then the explanation if the answer is no.

mod explain;
mod repair;
mod walk;

pub(crate) use self::repair::mend;
pub use self::repair::{Change, RepairKind, Repaired};
pub(crate) use self::walk::Verdict;
use crate::budget::Budget;
use crate::catalog::Tool;
use crate::json::{Source, Tree, Value, read};
use crate::options::Settings;
use crate::refusal::{Refusal, Subject};
use crate::schema::{Role, Schema, Unjudged};

/// One tool's arguments, or its result, and what they must fit.
#[derive(Clone, Copy)]
pub(crate) struct Check<'r> {
    pub(crate) schema: &'r Schema,
    pub(crate) role: Role,
    pub(crate) tool: &'r Tool,
    pub(crate) settings: &'r Settings,
}

impl Check<'_> {
    /// The accepting path, which allocates nothing.
    #[inline(always)]
    pub(crate) fn walk<'a>(&self, source: impl Source<'a>) -> Verdict {
        walk::shallow(source, &self.schema.shape, self.role, self.settings.limits)
    }

    /// The value in `source`, if it fits. `verdict` is what [`walk`](Self::walk) made of it.
    pub(crate) fn value<'a>(
        &self,
        source: impl Source<'a>,
        verdict: Verdict,
    ) -> Result<Value<'a>, Refusal> {
        let value = self.read(source)?;
        self.decide(&value, verdict)?;
        Ok(value)
    }

    pub(crate) fn read<'a>(&self, mut source: impl Source<'a>) -> Result<Value<'a>, Refusal> {
        let limits = self.settings.limits;
        read(&mut source, limits).map_err(|cause| cause.refusal(self.subject(), limits))
    }

    fn decide(&self, value: &Value<'_>, verdict: Verdict) -> Result<(), Refusal> {
        if self.role == Role::Arguments && !matches!(value, Value::Object(_)) {
            return Err(self
                .subject()
                .not_object(value, repair::unquote(value, self.settings.limits).as_ref()));
        }
        match self.fits(value, verdict) {
            Ok(true) => Ok(()),
            Ok(false) => Err(explain::refusal(self, value)),
            Err(Unjudged::Exhausted) => Err(self.subject().over_budget(Budget::LIMIT)),
            Err(Unjudged::Rounded) => Err(self.subject().inexact()),
        }
    }

    fn fits(&self, value: &Value<'_>, mut verdict: Verdict) -> Result<bool, Unjudged> {
        let shape = &self.schema.shape;
        if verdict == Verdict::Unread {
            verdict = with_stack(shape.hops, value, || walk::deep(Tree::checked(value), shape));
        }
        match verdict {
            Verdict::Proved => Ok(true),
            Verdict::Refuted => Ok(false),
            Verdict::Undecided => {
                let document = || self.tool.definition.schema_text(self.role);
                self.schema.judge(value, self.settings, document)
            }
            Verdict::Unread | Verdict::Exhausted => Err(Unjudged::Exhausted),
        }
    }

    fn subject(&self) -> Subject<'_> {
        Subject::new(self.settings, Some(self.tool.listed_name()), self.role)
    }
}

/// Runs `work`, which recurses `hops` times at each level of `value`, with the stack it may need.
pub(crate) fn with_stack<T>(hops: usize, value: &Value<'_>, work: impl FnOnce() -> T) -> T {
    fn depth(value: &Value<'_>) -> usize {
        let inner = value.items().iter().chain(value.members().iter().map(|(_, member)| member));
        inner.map(|value| depth(value) + 1).max().unwrap_or(0)
    }
    const FRAME: usize = if cfg!(debug_assertions) { 16 << 10 } else { 4 << 10 };
    let needed = (64 << 10) + (hops + 1) * (depth(value) + 1) * FRAME;
    stacker::maybe_grow(needed, needed + FRAME, work)
}
