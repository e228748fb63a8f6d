//! Proves that a new shape accepts every call that an old one does.
//!
//! The values that pass the old shape are split into cases, one for each type and each branch of a
//! union (`cases`). Each case must then fit the new shape (`inclusion`), and hold no key that the new
//! rule for undeclared keys refuses (`undeclared`).
//!
//! Throughout this module `true` means proved, and `false` means only that no proof was found.

mod cases;
mod children;
mod exclusion;
mod facts;
mod inclusion;
mod scalars;
mod structure;
mod undeclared;

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use self::cases::{Context, Entry, Standing, Values};
use super::{KeyPolicy, Kinds, Node, Shape, Subschema};
use crate::budget::Budget;
use crate::stack::with_load_stack;

/// How deep proofs may rest on one another. References can chain schemas far deeper than values nest.
const MAX_DEPTH: usize = 1024;

impl Shape {
    /// Whether this shape surely accepts all the arguments that `old` accepts.
    pub(crate) fn accepts_all_of(&self, old: &Self, budget: &Budget) -> bool {
        let comparison = Comparison {
            old_policy: old.key_policy.as_deref(),
            new_policy: self.key_policy.as_deref(),
            budget,
            depth: Cell::new(0),
            goals: RefCell::default(),
            proved: RefCell::default(),
        };
        let root = |shape| Entry::new(Located::root(shape), Standing::Certain);
        let calls =
            Values { kinds: Kinds::OBJECT, entries: vec![root(old)], context: Context::Root };
        let prove = || {
            comparison.all_fit(&calls, Located::root(self))
                && comparison.keeps_keys(&calls, &[root(self)])
        };
        // A step that the budget has cut short may have left out a subschema, so the proof is void.
        old.trusted && self.trusted && with_load_stack(prove) && comparison.spend(0)
    }
}

/// A subschema, together with the shape that it belongs to.
#[derive(Clone, Copy)]
struct Located<'s> {
    shape: &'s Shape,
    subschema: Subschema,
}

impl<'s> Located<'s> {
    fn root(shape: &'s Shape) -> Self {
        Self { shape, subschema: shape.root }
    }

    /// Another subschema of the same shape.
    fn at(self, subschema: Subschema) -> Self {
        Self { subschema, ..self }
    }

    fn node(self) -> &'s Node {
        self.shape.node(self.subschema).unwrap_or(Node::any())
    }

    /// The types that it does not rule out.
    fn possible(self) -> Kinds {
        self.shape.possible(self.subschema)
    }

    /// Those of a union's `branches` that may take a value of this type.
    fn branches_taking(self, branches: &[Subschema], kind: Kinds) -> Vec<Self> {
        let branches = branches.iter().map(|&branch| self.at(branch));
        branches.filter(|branch| branch.possible().meets(kind)).collect()
    }
}

impl PartialEq for Located<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.subschema == other.subschema && std::ptr::eq(self.node(), other.node())
    }
}

impl Eq for Located<'_> {}

impl Hash for Located<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.subschema.hash(state);
    }
}

/// A statement whose proof is remembered. Each is named after the method that proves it.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Goal<'s> {
    AllFit(Values<'s>, Located<'s>),
    KeepsKeys(Values<'s>, Vec<Entry<'s>>),
    IsSame(Located<'s>, Located<'s>),
    WalkDecides(Located<'s>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Started,
    /// Its own proof has come back to it through a reference, and has taken it for true.
    Assumed,
    Finished(bool),
}

struct Comparison<'s> {
    old_policy: Option<&'s KeyPolicy>,
    new_policy: Option<&'s KeyPolicy>,
    budget: &'s Budget,
    depth: Cell<usize>,
    goals: RefCell<HashMap<Goal<'s>, Progress>>,
    /// The goals that have been proved, in order, so that the latest can be taken back.
    proved: RefCell<Vec<Goal<'s>>>,
}

impl<'s> Comparison<'s> {
    /// Charges for looking at `count` things, and returns whether the work may go on.
    fn spend(&self, count: usize) -> bool {
        self.budget.spend(Budget::STEP * count).is_ok()
    }

    /// Runs a step of a proof that may recurse without bound.
    fn nested(&self, prove: impl FnOnce() -> bool) -> bool {
        let depth = self.depth.replace(self.depth.get() + 1);
        if depth == MAX_DEPTH {
            self.budget.exhaust();
        }
        let holds = self.spend(1) && prove();
        self.depth.set(depth);
        holds
    }

    /// Proves a goal once. A recursive schema leads back to the same goal for a smaller value, so
    /// by induction the goal may be assumed there.
    fn remember(&self, goal: Goal<'s>, prove: impl FnOnce() -> bool) -> bool {
        if !self.spend(1) {
            return false;
        }
        match self.goals.borrow_mut().get_mut(&goal) {
            Some(Progress::Finished(holds)) => return *holds,
            Some(progress) => {
                *progress = Progress::Assumed;
                return true;
            }
            None => {}
        }
        self.goals.borrow_mut().insert(goal.clone(), Progress::Started);
        let earlier = self.proved.borrow().len();
        let holds = self.budget.spend(2 * Budget::MEMO).is_ok() && self.nested(prove);
        let (mut goals, mut proved) = (self.goals.borrow_mut(), self.proved.borrow_mut());
        let progress = goals.insert(goal.clone(), Progress::Finished(holds));
        if holds {
            proved.push(goal);
        } else if progress == Some(Progress::Assumed) {
            // What has been proved meanwhile may rest on the false assumption.
            proved.drain(earlier..).for_each(|goal| _ = goals.remove(&goal));
        }
        holds
    }
}
