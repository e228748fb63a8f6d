//! The walk: one pass over the source, guided by the shape, that proves most valid calls without
//! allocating. It stops at the first thing that is wrong and leaves the details to others.

mod applicators;
mod containers;
mod prefix;

use crate::budget::{Budget, Exhausted};
use crate::json::{Fault, Kind, Limits, Source, Text, Value, longest_text};
use crate::schema::{Kinds, Node, Role, Shape, Subschema};

/// How deep the walk goes on the caller's stack, in containers and in subschemas.
const SHALLOW: usize = 40;

/// What the walk makes of a value.
///
/// Keep it free of fields: with two booleans in `Proved`, Rust 1.95 compiled a match on it into a
/// comparison with an unset register, and refused calls passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The value fits, and can go to its tool just as it is written.
    Proved,
    /// The value fits, but has a number such as `5.0` where only an integer is taken.
    IntegerAsFloat,
    /// The value fits the schema, but the `undeclared` rule needs a pass of its own: some key was
    /// not declared by the subschema that it was read by, and another may declare it.
    KeysInDoubt,
    /// The value breaks the schema or the `undeclared` rule. The rest of it has not been read.
    Refuted,
    /// Strict JSON within the limits, with nothing wrong that the shape knows of.
    Undecided,
    /// The walk gave up: the value may not be strict JSON, or is near a limit, or is deep.
    NeedsFullRead,
    Exhausted,
}

/// What the walk has noticed so far, for the [`Verdict`] of the same name.
#[derive(Clone, Copy, Default)]
struct Notes {
    keys_in_doubt: bool,
    integer_as_float: bool,
}

/// Why the walk ends early.
#[derive(Clone, Copy)]
enum Stop {
    Refuted,
    NeedsFullRead,
    Exhausted,
}

/// The outcome of reading one value: `Ok` if the walk may go on.
type Walked<T = ()> = Result<T, Stop>;

impl From<Fault> for Stop {
    #[inline(always)]
    fn from(_: Fault) -> Self {
        Self::NeedsFullRead
    }
}

impl From<Exhausted> for Stop {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}

#[inline(always)]
fn require(holds: bool) -> Walked {
    if holds { Ok(()) } else { Err(Stop::Refuted) }
}

#[inline(always)]
pub(super) fn shallow<'a>(
    source: impl Source<'a>,
    shape: &Shape,
    role: Role,
    limits: Limits,
) -> Verdict {
    Walk::new(source, shape, limits, SHALLOW).run(role)
}

/// Walks a value that has been read already, on a stack that the caller has made large enough.
pub(super) fn deep<'a>(source: impl Source<'a>, shape: &Shape) -> Verdict {
    // The caller has checked that no key is repeated and that arguments are an object.
    let mut walk =
        Walk { has_unique_keys: true, ..Walk::new(source, shape, Limits::NONE, usize::MAX) };
    walk.run(Role::Result)
}

/// Whether the value at the cursor fits `subschema`, with no regard to undeclared keys. `None` if the
/// walk cannot tell. The value has been read or walked before, so it has no repeated key.
pub(super) fn fits<'a>(
    source: impl Source<'a>,
    shape: &Shape,
    subschema: Subschema,
    budget: &Budget,
) -> Result<Option<bool>, Exhausted> {
    let limits = Limits { max_values: Budget::LIMIT as usize / Budget::STEP, ..Limits::NONE };
    let mut walk = Walk {
        has_siblings: true,
        has_unique_keys: true,
        ..Walk::new(source, shape, limits, SHALLOW)
    };
    let start = walk.weight();
    let walked = walk.value(subschema);
    budget.spend(Budget::STEP + (walk.weight() - start + walk.rereading.reread) / 4)?;
    budget.spend(usize::try_from(walk.budget.spent()).unwrap_or(usize::MAX))?;
    Ok(match walked {
        Ok(()) if !walk.undecided => Some(true),
        Err(Stop::Refuted) if shape.trusted => Some(false),
        _ => None,
    })
}

struct Walk<'s, S> {
    source: S,
    shape: &'s Shape,
    limits: Limits,
    progress: Progress,
    /// How many more nodes with applicators may be entered.
    applicators_left: usize,
    /// Whether some keyword has been left to the judge.
    undecided: bool,
    /// True inside `allOf`, a condition or an undecided union, where another subschema may declare
    /// more keys than the one that is being followed.
    has_siblings: bool,
    /// Whether it has met a key whose repetition shows only at the end of its object.
    has_unusual_key: bool,
    /// Whether it is known that no object has a key twice.
    has_unique_keys: bool,
    notes: Notes,
    /// What `progress.depth_left` is outside the root.
    max_depth: usize,
    rereading: applicators::Rereading,
    budget: Budget,
}

/// What has been read on the way to the cursor.
#[derive(Clone, Copy)]
struct Progress {
    values: usize,
    /// The length of strings and keys. Text needs no count: its length is known.
    bytes: usize,
    depth_left: usize,
}

impl<'a, 's, S: Source<'a>> Walk<'s, S> {
    #[inline(always)]
    fn new(source: S, shape: &'s Shape, limits: Limits, room: usize) -> Self {
        Self {
            source,
            shape,
            limits,
            progress: Progress { values: 0, bytes: 0, depth_left: limits.max_depth.min(room) },
            applicators_left: room,
            undecided: !shape.trusted,
            has_siblings: false,
            has_unusual_key: false,
            has_unique_keys: S::UNIQUE_KEYS,
            notes: Notes::default(),
            max_depth: limits.max_depth.min(room),
            rereading: applicators::Rereading::default(),
            budget: Budget::new(),
        }
    }

    #[inline(always)]
    fn run(&mut self, role: Role) -> Verdict {
        match self.document(role) {
            Ok(()) if self.undecided => Verdict::Undecided,
            Ok(()) if self.notes.keys_in_doubt => Verdict::KeysInDoubt,
            Ok(()) if self.notes.integer_as_float => Verdict::IntegerAsFloat,
            Ok(()) => Verdict::Proved,
            Err(Stop::Refuted) => Verdict::Refuted,
            Err(Stop::NeedsFullRead) => Verdict::NeedsFullRead,
            Err(Stop::Exhausted) => Verdict::Exhausted,
        }
    }

    #[inline(always)]
    fn document(&mut self, role: Role) -> Walked {
        let max_bytes = self.limits.max_bytes;
        if self.source.text().is_some_and(|(text, _)| text.len() > max_bytes) {
            return Err(Stop::NeedsFullRead);
        }
        let (kind, shape) = (self.next_value()?, self.shape);
        match &shape.root_node {
            _ if role == Role::Arguments && kind != Kind::Object => {
                return Err(Stop::NeedsFullRead);
            }
            _ if !shape.trusted => self.apply(Subschema::ANY, kind)?,
            Some(node) if kind == Kind::Object && node.is_plain_object => {
                self.object(&node.object)?
            }
            _ => self.apply(shape.root, kind)?,
        }
        self.source.finish()?;
        if !S::IS_TEXT && longest_text(self.progress.values, self.progress.bytes) > max_bytes {
            return Err(Stop::NeedsFullRead);
        }
        Ok(())
    }

    /// Counts the value at the cursor, and returns its kind.
    #[inline(always)]
    fn next_value(&mut self) -> Walked<Kind> {
        self.progress.values += 1;
        if self.progress.values > self.limits.max_values {
            return Err(Stop::NeedsFullRead);
        }
        Ok(self.source.kind()?)
    }

    /// Reads the value at the cursor. The commonest cases need no node and no call.
    #[inline(always)]
    fn value(&mut self, subschema: Subschema) -> Walked {
        let kind = self.next_value()?;
        if kind == Kind::String && subschema.unchecked.meets(Kinds::STRING) {
            let length = self.source.skip_string()?;
            return self.progress.count::<S>(length, &self.limits);
        }
        if kind == Kind::Number
            && subschema.unchecked.meets(Kinds::DIGITS)
            && self.source.skip_number(subschema.unchecked.contains(Kinds::NUMBER))
        {
            return Ok(());
        }
        if kind == Kind::Bool && subschema.unchecked.meets(Kinds::BOOL) {
            return Ok(self.source.boolean().map(drop)?);
        }
        match self.shape.node(subschema) {
            Some(node) if kind == Kind::Object && node.is_plain_object => self.object(&node.object),
            Some(node) if kind == Kind::String && node.is_plain_enum => self.word(node),
            Some(node) if kind == Kind::Array && node.is_plain_array => self.array(&node.array),
            Some(node) if kind == Kind::Number && node.applicators.is_empty() => self.numeral(node),
            _ => self.apply(subschema, kind),
        }
    }

    /// Zod gives every integer bounds, so a number with keywords of its own is common.
    #[cfg_attr(not(built_for_size), inline(never))]
    fn numeral(&mut self, node: &'s Node) -> Walked {
        self.own(node, node.types, Kind::Number)
    }

    /// Reads a string that must be one of the node's choices, and need be nothing more.
    #[cfg_attr(not(built_for_size), inline(never))]
    fn word(&mut self, node: &Node) -> Walked {
        let text = self.progress.string(&mut self.source, &self.limits)?;
        require(node.choices.as_ref().is_some_and(|choices| choices.has_string(text)))
    }

    #[cfg_attr(not(built_for_size), inline(never))]
    fn apply(&mut self, subschema: Subschema, kind: Kind) -> Walked {
        match self.shape.node(subschema) {
            Some(node) if node.applicators.is_empty() => self.own(node, node.types, kind),
            Some(node) if !subschema.unchecked.contains(Kinds::of_kind(kind)) => {
                self.with_applicators(node, kind)
            }
            _ => self.own(Node::any(), subschema.unchecked, kind),
        }
    }

    /// Reads a value by the node's own keywords, which are all but its applicators.
    #[inline(always)]
    fn own(&mut self, node: &'s Node, types: Kinds, kind: Kind) -> Walked {
        let kinds = Kinds::of_kind(kind);
        require((types & node.possible).meets(kinds))?;
        self.undecided |= node.needs_judge.meets(kinds);
        let mut holds = true;
        match kind {
            Kind::Object => return self.object(&node.object),
            Kind::Array => return self.array(&node.array),
            Kind::String => {
                let text = self.progress.string(&mut self.source, &self.limits)?;
                node.check_string(text, &self.budget, |_| holds = false)?;
            }
            Kind::Number => {
                let number = self.source.number()?;
                self.progress.count::<S>(number.extra_bytes(), &self.limits)?;
                let exact = Kinds::of_number(&number);
                require(types.meets(exact))?;
                if exact == Kinds::WHOLE && !(types & node.possible).meets(Kinds::FRACTION) {
                    self.notes.integer_as_float = true;
                }
                let checked = node.check_number(&number, |_| holds = false);
                self.undecided |= checked.is_err();
            }
            Kind::Bool | Kind::Null => {
                let value = match kind {
                    Kind::Bool => Value::Bool(self.source.boolean()?),
                    _ => self.source.null().map(|()| Value::Null)?,
                };
                holds = node.choices.as_ref().is_none_or(|choices| choices.has_other(&value));
            }
        }
        require(holds)
    }
}

impl Progress {
    /// Reads a string and counts its bytes, which both `max_bytes` and the cap on rereading need.
    #[inline(always)]
    fn string<'t, 'a, S: Source<'a>>(
        &mut self,
        source: &'t mut S,
        limits: &Limits,
    ) -> Walked<Text<'t>> {
        let text = source.string()?;
        self.count::<S>(text.raw().len(), limits).map(|()| text)
    }

    #[inline(always)]
    fn count<'a, S: Source<'a>>(&mut self, bytes: usize, limits: &Limits) -> Walked {
        if !S::IS_TEXT {
            self.bytes += bytes;
            if self.bytes > limits.max_bytes {
                return Err(Stop::NeedsFullRead);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn descend(&mut self) -> Walked {
        self.depth_left = self.depth_left.checked_sub(1).ok_or(Stop::NeedsFullRead)?;
        Ok(())
    }
}
