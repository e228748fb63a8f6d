//! Checks one value against one schema: the walk first, then the judge if the walk cannot tell,
//! then the explanation if the answer is no.

mod explain;
mod repair;
mod rules;
mod walk;

pub(crate) use self::repair::mend;
pub use self::repair::{Change, RepairKind, Repaired};
use self::rules::{has_undeclared_key, write_integers_plainly};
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

    /// Decides a value that the walk has not simply proved. `source` makes a new cursor over it.
    #[cold]
    #[inline(never)]
    pub(crate) fn examine<'a, S: Source<'a>>(
        &self,
        source: impl Fn() -> S,
        verdict: Verdict,
    ) -> Result<(), Refusal> {
        let verdict = match verdict {
            Verdict::Proved | Verdict::IntegerAsFloat => return Ok(()),
            Verdict::KeysInDoubt => match has_undeclared_key(&self.schema.shape, source()) {
                Ok(false) => return Ok(()),
                Ok(true) => Verdict::Refuted,
                Err(_) => Verdict::Unread,
            },
            other => other,
        };
        self.decide(&self.read(source())?, verdict)
    }

    /// The value in `source`, and what the walk makes of that very value.
    pub(crate) fn read_and_walk<'a, S: Source<'a> + Clone>(
        &self,
        source: S,
    ) -> Result<(Value<'a>, Verdict), Refusal> {
        let value = self.read(source.clone())?;
        // Text is walked faster than a tree. A host's object may have changed since it was read.
        let verdict = if S::IS_TEXT { self.walk(source) } else { self.walk(Tree::checked(&value)) };
        Ok((value, verdict))
    }

    /// Arguments that fit, as their tool should get them: with `5` for `5.0` where only an integer
    /// is taken.
    pub(crate) fn hand_on<'a>(
        &self,
        mut arguments: Value<'a>,
        verdict: Verdict,
    ) -> Result<Value<'a>, Refusal> {
        if verdict == Verdict::Proved {
            return Ok(arguments);
        }
        let shape = &self.schema.shape;
        let stack = stack_for(shape.hops, &arguments);
        let has_changed = with_stack_of(stack, || write_integers_plainly(shape, &mut arguments))
            .map_err(|_| self.subject().over_budget(Budget::LIMIT))?;
        // `1e300` grows long, and beyond 2^53 a double is not quite the integer that it is written as.
        if has_changed {
            self.examine(|| Tree::checked(&arguments), self.walk(Tree::checked(&arguments)))?;
        }
        Ok(arguments)
    }

    pub(crate) fn read<'a>(&self, mut source: impl Source<'a>) -> Result<Value<'a>, Refusal> {
        let limits = self.settings.limits;
        read(&mut source, limits).map_err(|cause| cause.refusal(self.subject(), limits))
    }

    pub(crate) fn decide(&self, value: &Value<'_>, verdict: Verdict) -> Result<(), Refusal> {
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
        let document = || self.tool.definition.schema_text(self.role);
        match verdict {
            Verdict::Proved | Verdict::IntegerAsFloat => Ok(true),
            Verdict::Refuted => Ok(false),
            Verdict::Undecided if !self.schema.judge(value, self.settings, document)? => Ok(false),
            Verdict::Undecided | Verdict::KeysInDoubt => {
                let search = || has_undeclared_key(shape, Tree::checked(value));
                Ok(!with_stack(shape.hops, value, search).map_err(|_| Unjudged::Exhausted)?)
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
    with_stack_of(stack_for(hops, value), work)
}

const FRAME: usize = if cfg!(debug_assertions) { 16 << 10 } else { 4 << 10 };

fn stack_for(hops: usize, value: &Value<'_>) -> usize {
    fn depth(value: &Value<'_>) -> usize {
        let inner = value.items().iter().chain(value.members().iter().map(|(_, member)| member));
        inner.map(|value| depth(value) + 1).max().unwrap_or(0)
    }
    (64 << 10) + (hops + 1) * (depth(value) + 1) * FRAME
}

fn with_stack_of<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(bytes, bytes + FRAME, work)
}
