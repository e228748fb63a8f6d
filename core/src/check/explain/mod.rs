//! The explanation: finds everything that is wrong with a refused value, within a budget.

mod containers;
pub(super) mod expected;
mod unions;

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

pub(super) use self::expected::Expected;
use super::rules::undeclared_keys;
use crate::budget::{Budget, Exhausted};
use crate::json::{Text, Value};
use crate::schema::{Applicator, CountRange, Kinds, Node, Object, Shape, Subschema, Violation};
use crate::stack::{stack_for, with_stack};
use crate::text::push_shown_step;

/// A trial stops counting at this many problems, which is enough to rank the branches of a union.
const MAX_COUNTED: usize = 20;

/// Up to `most` things that are wrong with `value`; fewer if the budget runs out.
pub(super) fn find<'s, 'v>(
    shape: &'s Shape,
    value: &'v Value<'v>,
    most: usize,
    budget: &Budget,
) -> Vec<Finding<'s, 'v>> {
    let mut explainer = Explainer {
        shape,
        budget,
        most,
        path: Path::new(),
        findings: Vec::new(),
        trial: None,
        verdicts: HashMap::default(),
        is_guess: false,
        has_met_unknown_key: false,
    };
    with_stack(stack_for(shape.chain_length, value.depth()), || {
        _ = explainer.value(shape.root, value);
        explainer.add_undeclared_keys(value);
    });
    explainer.findings
}

pub(super) type Subschemas = SmallVec<[Subschema; 2]>;
type Path<'v> = SmallVec<[PathStep<'v>; 3]>;

/// One step into an array or an object.
#[derive(Clone, Copy)]
pub(super) struct PathStep<'v> {
    pub(super) index: usize,
    pub(super) key: Option<&'v str>,
    /// Whether the key may be left out.
    pub(super) optional: bool,
    /// The whole subschema for the value there, before any union in it is narrowed.
    pub(super) subschema: Subschema,
}

impl PathStep<'_> {
    pub(super) fn push_to(&self, pointer: &mut String) {
        match self.key {
            Some(key) => push_shown_step(pointer, key),
            None => pointer.extend(["/", itoa::Buffer::new().format(self.index)]),
        }
    }
}

pub(super) struct Finding<'s, 'v> {
    pub(super) path: Path<'v>,
    pub(super) value: &'v Value<'v>,
    pub(super) problem: Problem<'s, 'v>,
    /// Whether it comes from a branch that fitted no better than another.
    pub(super) is_guess: bool,
}

impl Finding<'_, '_> {
    /// The types that the schema does not rule out for the value.
    pub(super) fn possible(&self, shape: &Shape) -> Kinds {
        shape.possible(self.path.last().map_or(shape.root, |step| step.subschema))
    }

    /// The key that the value is under, if it is a member of an object.
    pub(super) fn key(&self) -> Option<&str> {
        self.path.last()?.key
    }

    /// Whether the value is under a key that may be left out.
    pub(super) fn is_optional(&self) -> bool {
        self.path.last().is_some_and(|step| step.optional)
    }

    /// The index of each item or member on the way to the value.
    pub(super) fn route(&self) -> Vec<usize> {
        self.path.iter().map(|step| step.index).collect()
    }

    pub(super) fn pointer(&self) -> String {
        let mut pointer = String::with_capacity(56);
        self.path.iter().for_each(|step| step.push_to(&mut pointer));
        pointer
    }
}

pub(super) enum Problem<'s, 'v> {
    /// The value's type fits none of these.
    Type(Subschemas),
    /// The value is listed by none of these.
    Choice(&'static str, Subschemas),
    Scalar(Violation<'s>),
    /// An object lacks a key, which perhaps it needs only `because` of another.
    Missing {
        key: &'s str,
        subschemas: Subschemas,
        object: &'s Object,
        because: Option<&'s str>,
    },
    /// The last key of the path is not allowed among these `siblings`.
    Unknown {
        keyword: &'static str,
        /// The subschemas that declare the keys which are allowed.
        objects: SmallVec<[&'s Object; 1]>,
        siblings: &'v Value<'v>,
    },
    /// The last key of the path breaks `propertyNames`.
    Name(Subschema),
    Count(Counted, CountRange, Ordering),
    /// The item repeats the one at this index.
    Repeat(usize),
    /// The value fits what `not` forbids.
    Forbidden(Subschema),
    /// The object has none of these sets of keys.
    NoKeySet(&'static str, Subschemas),
    /// The value fits more than one branch of a `oneOf`.
    Ambiguous(Subschemas),
}

#[derive(Clone, Copy)]
pub(super) enum Counted {
    Items,
    Properties,
    Matches(Subschema),
}

/// What a trial of one subschema found.
#[derive(Clone, Copy, Default)]
struct Tally {
    problems: usize,
    /// Whether it met a keyword that only the judge can confirm.
    unsure: bool,
}

impl Tally {
    fn surely_holds(self) -> bool {
        self.problems == 0 && !self.unsure
    }
}

/// Ends the search: enough has been found, or the budget has run out.
enum Halt {
    Enough,
    Exhausted,
}

impl From<Exhausted> for Halt {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}

type Search<T = ()> = Result<T, Halt>;

struct Explainer<'s, 'v, 'b> {
    shape: &'s Shape,
    budget: &'b Budget,
    most: usize,
    path: Path<'v>,
    findings: Vec<Finding<'s, 'v>>,
    /// While this is set, problems are counted and not kept.
    trial: Option<Tally>,
    /// Trials by node and by the value's address, so that nested unions take polynomial time.
    verdicts: HashMap<(u32, usize), Tally>,
    is_guess: bool,
    /// Whether some object has had a key that the subschema at hand does not declare.
    has_met_unknown_key: bool,
}

impl<'s, 'v> Explainer<'s, 'v, '_> {
    /// Adds the keys that the `undeclared` rule refuses, but for those that the schema itself does.
    fn add_undeclared_keys(&mut self, root: &'v Value<'v>) {
        // Most refused calls have only declared keys, and are spared this second pass.
        let is_explained = !self.findings.is_empty() && !self.has_met_unknown_key;
        if is_explained || self.findings.len() >= self.most {
            return;
        }
        let found = undeclared_keys(self.shape, root, self.most, self.budget);
        let is_about_key = |finding: &&Finding<'_, '_>| {
            !found.is_empty() && matches!(finding.problem, Problem::Unknown { .. })
        };
        let known: HashSet<_> =
            self.findings.iter().filter(is_about_key).map(Finding::route).collect();
        let room = self.most - self.findings.len();
        for key in found.into_iter().filter(|key| !known.contains(&key.route)).take(room) {
            let (mut path, mut siblings, mut value) = (Path::new(), root, root);
            for index in key.route {
                let member = value.members().get(index);
                let key = member.map(|(key, _)| key.as_ref());
                path.push(PathStep { index, key, optional: true, subschema: Subschema::ANY });
                (siblings, value) = (value, member.map_or_else(|| &value.items()[index], |m| &m.1));
            }
            let problem =
                Problem::Unknown { keyword: "undeclared", objects: key.objects, siblings };
            self.findings.push(Finding { path, value, problem, is_guess: false });
        }
    }

    fn value(&mut self, subschema: Subschema, value: &'v Value<'v>) -> Search {
        self.budget.spend(2 * Budget::STEP)?;
        let kinds = Kinds::of(value);
        if subschema.unchecked.meets(kinds) {
            return Ok(());
        }
        let Some(node) = self.shape.node(subschema).filter(|node| node.types.meets(kinds)) else {
            return self.report(value, Problem::Type(smallvec![subschema]));
        };
        self.own_keywords(subschema, node, value)?;
        for applicator in &node.applicators {
            self.applicator(subschema, applicator, value)?;
        }
        self.deferred(node, value)
    }

    /// The node's own keywords, which are all but its applicators and its deferred ones.
    fn own_keywords(
        &mut self,
        subschema: Subschema,
        node: &'s Node,
        value: &'v Value<'v>,
    ) -> Search {
        let mut violations = SmallVec::<[Violation<'s>; 4]>::new();
        match value {
            Value::String(text) => {
                node.check_string(Text::new(text), self.budget, |violation| {
                    violations.push(violation)
                })?
            }
            Value::Number(number) => {
                if node.check_number(number, |violation| violations.push(violation)).is_err() {
                    self.doubt();
                }
            }
            _ => {
                if let Some(choices) = &node.choices {
                    self.budget.spend(Budget::MEMO * choices.others.len())?;
                    violations
                        .extend((!choices.has_other(value)).then_some(Violation::Choices(choices)));
                }
            }
        }
        for violation in violations {
            self.report(
                value,
                match violation {
                    Violation::Choices(choices) => {
                        Problem::Choice(choices.keyword, smallvec![subschema])
                    }
                    _ => Problem::Scalar(violation),
                },
            )?;
        }
        match value {
            Value::Object(_) => self.object(&node.object, value),
            Value::Array(_) => self.array(&node.array, value),
            _ => Ok(()),
        }
    }

    fn applicator(
        &mut self,
        owner: Subschema,
        applicator: &'s Applicator,
        value: &'v Value<'v>,
    ) -> Search {
        match *applicator {
            Applicator::All(subschema) => self.visit(subschema, value),
            Applicator::Union(ref union) => self.union(owner, union, value),
            Applicator::Not(subschema) => match self.decide(subschema, value)? {
                Some(true) => self.report(value, Problem::Forbidden(subschema)),
                _ => Ok(()),
            },
            Applicator::If([condition, then, otherwise]) => match self.decide(condition, value)? {
                Some(holds) => self.visit(if holds { then } else { otherwise }, value),
                None => Ok(()),
            },
        }
    }

    /// [`value`](Self::value) for a subschema that may be reached in many ways.
    fn visit(&mut self, subschema: Subschema, value: &'v Value<'v>) -> Search {
        let inner = self.tally(subschema, value)?;
        if let Some(tally) = &mut self.trial {
            tally.problems += inner.problems;
            tally.unsure |= inner.unsure;
            return (tally.problems < MAX_COUNTED).then_some(()).ok_or(Halt::Enough);
        }
        if inner.problems == 0 { Ok(()) } else { self.value(subschema, value) }
    }

    /// Whether a subschema holds; `None` if only the judge can tell.
    fn decide(&mut self, subschema: Subschema, value: &'v Value<'v>) -> Search<Option<bool>> {
        let tally = self.tally(subschema, value)?;
        if tally.problems == 0 && tally.unsure {
            self.doubt();
            return Ok(None);
        }
        Ok(Some(tally.problems == 0))
    }

    /// A trial: counts the problems that a value has under a subschema, and reports none of them.
    fn tally(&mut self, subschema: Subschema, value: &'v Value<'v>) -> Search<Tally> {
        self.budget.spend(Budget::STEP)?;
        let key = (subschema.node, std::ptr::from_ref(value).addr());
        if let Some(tally) = self.verdicts.get(&key) {
            return Ok(*tally);
        }
        let (outer, depth) = (self.trial.replace(Tally::default()), self.path.len());
        let result = self.value(subschema, value);
        let tally = std::mem::replace(&mut self.trial, outer).unwrap_or_default();
        self.path.truncate(depth);
        if let Err(Halt::Exhausted) = result {
            return Err(Halt::Exhausted);
        }
        if !subschema.is_leaf() {
            self.budget.spend(Budget::MEMO)?;
            self.verdicts.insert(key, tally);
        }
        Ok(tally)
    }

    /// Notes that the current trial has met a keyword which only the judge can confirm.
    fn doubt(&mut self) {
        if let Some(tally) = &mut self.trial {
            tally.unsure = true;
        }
    }

    fn report(&mut self, value: &'v Value<'v>, problem: Problem<'s, 'v>) -> Search {
        let is_enough = if let Some(tally) = &mut self.trial {
            tally.problems += 1;
            tally.problems >= MAX_COUNTED
        } else {
            self.budget.spend(Budget::MEMO + 16 * Budget::STEP * self.path.len())?;
            let (path, is_guess) = (self.path.clone(), self.is_guess);
            self.findings.push(Finding { path, value, problem, is_guess });
            self.findings.len() >= self.most
        };
        if is_enough { Err(Halt::Enough) } else { Ok(()) }
    }

    fn within(&mut self, step: PathStep<'v>, search: impl FnOnce(&mut Self) -> Search) -> Search {
        self.path.push(step);
        search(self)?;
        self.path.pop();
        Ok(())
    }
}
