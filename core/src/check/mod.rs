//! Checks one value against one schema. The walk goes first. If it cannot tell, the judge decides.
//! If the answer is no, the explanation finds what is wrong, and `issues` puts that into words.

mod edits;
mod explain;
mod issues;
mod readings;
mod repair;
mod rules;
mod walk;

pub use self::issues::Issue;
pub(crate) use self::issues::MAX_ISSUES;
pub(crate) use self::repair::mend;
pub use self::repair::{Change, RepairKind};
use self::rules::{has_integer_as_float, has_undeclared_key, write_integers_plainly};
pub(crate) use self::walk::Verdict;
use crate::json::{self, Fault, Limits, Scanner, Source, Tree, Value, respell};
use crate::schema::{Role, Schema, SchemaOptions, Unjudged};
use crate::stack::{stack_for, with_stack};

/// One schema, and all else that it takes to check a value against it.
#[derive(Clone, Copy)]
pub(crate) struct Check<'r> {
    pub(crate) schema: &'r Schema,
    pub(crate) role: Role,
    pub(crate) limits: &'r Limits,
    pub(crate) options: &'r SchemaOptions,
    pub(crate) document: &'r dyn SchemaText,
}

/// Gives the text that a schema was compiled from, in case the judge is needed after all.
pub(crate) trait SchemaText {
    fn schema_text(&self, role: Role) -> String;
}

/// Why a value does not pass.
pub(crate) enum Failure {
    Unreadable(json::Error),
    /// The text is not JSON, and once it is spelt as JSON it has these issues too.
    UnreadableAndInvalid(json::Error, Vec<Issue>),
    /// Arguments must be an object, and these are of this kind.
    NotObject {
        kind: json::Kind,
        is_object_in_string: bool,
    },
    /// Up to one more issue than [`MAX_ISSUES`], which shows that there are others.
    Invalid(Vec<Issue>),
    Unjudged(Unjudged),
}

impl Check<'_> {
    /// The accepting path. It allocates only for long lists of unique items or undeclared keys.
    #[inline(always)]
    pub(crate) fn walk<'a>(&self, source: impl Source<'a>) -> Verdict {
        walk::shallow(source, &self.schema.shape, self.role, *self.limits)
    }

    /// Decides a value that the walk has not simply proved. `source` makes a new cursor over it.
    pub(crate) fn examine<'a, S: Source<'a> + Clone>(
        &self,
        source: impl Fn() -> S,
        verdict: Verdict,
    ) -> Result<(), Failure> {
        let verdict = match verdict {
            Verdict::Proved | Verdict::IntegerAsFloat => return Ok(()),
            Verdict::KeysInDoubt => match has_undeclared_key(&self.schema.shape, source()) {
                Ok(false) => return Ok(()),
                Ok(true) => Verdict::Refuted,
                Err(_) => Verdict::NeedsFullRead,
            },
            other => other,
        };
        self.decide(&self.read(source())?, verdict)
    }

    /// The arguments in `source` as their tool should get them, if they fit.
    pub(crate) fn parse<'a>(&self, source: impl Source<'a> + Clone) -> Result<Value<'a>, Failure> {
        let (arguments, verdict) = self.read_and_walk(source)?;
        self.decide(&arguments, verdict)?;
        self.normalize_integers(arguments, verdict)
    }

    /// Whether the schema declares `key` at the root, in any style and in any branch.
    pub(crate) fn declares(&self, key: &str) -> bool {
        readings::is_root_key(&self.schema.shape, key)
    }

    fn read<'a>(&self, mut source: impl Source<'a>) -> Result<Value<'a>, Failure> {
        json::read(&mut source, *self.limits).map_err(|error| {
            let is_misspelt =
                self.role == Role::Arguments && matches!(error.fault, Fault::Syntax(_));
            let text = source.text().filter(|_| is_misspelt);
            match text.and_then(|(text, _)| self.issues_once_respelt(text)) {
                Some(issues) => Failure::UnreadableAndInvalid(error, issues),
                None => Failure::Unreadable(error),
            }
        })
    }

    /// What a caller who mended only the syntax of `text` would be told next.
    #[cold]
    fn issues_once_respelt(&self, text: &[u8]) -> Option<Vec<Issue>> {
        let (json, _) = respell(text)?;
        let verdict = Some(self.walk(Scanner::new(&json))).filter(|own| *own != Verdict::Proved)?;
        match self.decide(&Value::parse(&json, *self.limits).ok()?, verdict) {
            Err(Failure::Invalid(issues)) => Some(issues),
            _ => None,
        }
    }

    /// The value in `source`, and what the walk makes of that very value.
    fn read_and_walk<'a, S: Source<'a> + Clone>(
        &self,
        source: S,
    ) -> Result<(Value<'a>, Verdict), Failure> {
        let value = self.read(source.clone())?;
        // Text is walked faster than a tree. A host's object may have changed since it was read.
        let verdict = if S::IS_TEXT { self.walk(source) } else { self.walk_value(&value) };
        Ok((value, verdict))
    }

    /// Not generic, so that a binding need not compile this walk again.
    #[cfg_attr(all(built_for_size, not(target_family = "wasm")), inline)]
    pub(crate) fn walk_value(&self, value: &Value<'_>) -> Verdict {
        self.walk(Tree::new(value))
    }

    /// Takes arguments that fit, and writes `5` for `5.0` where only an integer is taken.
    fn normalize_integers<'a>(
        &self,
        mut arguments: Value<'a>,
        verdict: Verdict,
    ) -> Result<Value<'a>, Failure> {
        if verdict == Verdict::Proved || !has_integer_as_float(&arguments) {
            return Ok(arguments);
        }
        let shape = &self.schema.shape;
        let stack = stack_for(shape.chain_length, arguments.depth());
        let has_changed = with_stack(stack, || write_integers_plainly(shape, &mut arguments))
            .map_err(|_| Failure::Unjudged(Unjudged::Exhausted))?;
        // `1e300` grows long, and beyond 2^53 a double is not quite the integer that it is written as.
        if has_changed {
            self.examine(|| Tree::new(&arguments), self.walk_value(&arguments))?;
        }
        Ok(arguments)
    }

    #[cfg_attr(built_for_size, inline)]
    fn decide(&self, value: &Value<'_>, verdict: Verdict) -> Result<(), Failure> {
        if self.passes(value, verdict)? { Ok(()) } else { Err(self.failure(value)) }
    }

    #[cfg_attr(built_for_size, inline)]
    fn passes(&self, value: &Value<'_>, verdict: Verdict) -> Result<bool, Failure> {
        Ok(!self.lacks_object(value) && self.fits(value, verdict).map_err(Failure::Unjudged)?)
    }

    /// Whether the value is a call's arguments, and is not the object that those must be.
    fn lacks_object(&self, value: &Value<'_>) -> bool {
        self.role == Role::Arguments && !matches!(value, Value::Object(_))
    }

    /// What is wrong with a value that does not pass.
    fn failure(&self, value: &Value<'_>) -> Failure {
        if self.lacks_object(value) {
            let inner = readings::unquote(value, *self.limits);
            let is_object_in_string = matches!(inner, Some(Value::Object(_)));
            return Failure::NotObject { kind: value.kind(), is_object_in_string };
        }
        Failure::Invalid(issues::issues(self, value))
    }

    #[cfg_attr(all(built_for_size, not(target_family = "wasm")), inline)]
    fn fits(&self, value: &Value<'_>, mut verdict: Verdict) -> Result<bool, Unjudged> {
        let shape = &self.schema.shape;
        let stack = || stack_for(shape.chain_length, value.depth());
        if verdict == Verdict::NeedsFullRead {
            verdict = with_stack(stack(), || walk::deep(Tree::new(value), shape));
        }
        let document = || self.document.schema_text(self.role);
        match verdict {
            Verdict::Proved | Verdict::IntegerAsFloat => Ok(true),
            Verdict::Refuted => Ok(false),
            Verdict::Undecided if !self.schema.judge(value, self.options, document)? => Ok(false),
            Verdict::Undecided | Verdict::KeysInDoubt => {
                let search = || has_undeclared_key(shape, Tree::new(value));
                Ok(!with_stack(stack(), search).map_err(|_| Unjudged::Exhausted)?)
            }
            Verdict::NeedsFullRead | Verdict::Exhausted => Err(Unjudged::Exhausted),
        }
    }
}
