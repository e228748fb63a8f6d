//! Which subschemas may apply to each value of a document.
//!
//! Validation tries one subschema at a time. Other questions, such as whether any subschema declares
//! a key, need all of them at once: those behind `$ref`, `allOf`, conditions and unions.

mod branches;

use std::ops::Range;

use smallvec::SmallVec;

use crate::budget::{Budget, Exhausted};
use crate::check::walk::fits;
use crate::json::{Fault, Kind, Source};
use crate::schema::{Applicator, Deferred, Kinds, Node, Shape, Subschema};

/// Why a document could not be followed to its end.
pub(in crate::check) enum Interrupted {
    /// A host's value is no longer what it was when it was first read.
    Unreadable,
    Exhausted,
}

impl From<Fault> for Interrupted {
    fn from(_: Fault) -> Self {
        Self::Unreadable
    }
}

impl From<Exhausted> for Interrupted {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}

pub(super) type Outcome<T = ()> = Result<T, Interrupted>;

/// How sure it is that a subschema applies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Certainty {
    Certain,
    /// It belongs to one of several branches that a union has left open. Unions inside that branch
    /// are not told apart any further, since their branches would multiply.
    InBranch {
        union: u32,
        branch: u32,
    },
    /// The value need not fit it, as with `if` and `contains`. It still declares keys.
    Incidental,
}

#[derive(Clone, Copy)]
struct Entry {
    subschema: Subschema,
    certainty: Certainty,
    /// Whether it, or a subschema in it, says what the container holds.
    describes_contents: bool,
}

/// The subschemas that a value's parent gives for it, as a range of the stack.
pub(super) struct ChildSubschemas(Range<usize>);

/// All the subschemas that may apply to one array or object.
pub(super) struct Container {
    entries: Range<usize>,
    /// False if a map, or an array of anything, would fit: `{"type": "object"}` alone or as a branch.
    pub(super) is_described: bool,
}

impl Container {
    #[inline]
    pub(super) fn subschema_count(&self) -> usize {
        self.entries.len()
    }
}

/// The subschemas of the value at the cursor, on a stack above those of its ancestors.
pub(super) struct Applicable<'s, 'b> {
    shape: &'s Shape,
    pub(super) budget: &'b Budget,
    stack: SmallVec<[Entry; 128]>,
    /// How many unions have been left open, to number the next.
    open_unions: u32,
}

/// The container that is being entered.
struct Entering<'c, S> {
    source: &'c mut S,
    kind: Kind,
    /// Where its entries begin on the stack. The root's begin at 1.
    start: usize,
}

type Branches = SmallVec<[Subschema; 64]>;

impl<'s, 'b> Applicable<'s, 'b> {
    #[inline(always)]
    pub(super) fn new(shape: &'s Shape, budget: &'b Budget) -> Self {
        Self { shape, budget, stack: SmallVec::new(), open_unions: 0 }
    }

    /// Starts at the root. This is apart from `new`, so that the large stack is never copied.
    pub(super) fn root(&mut self) -> ChildSubschemas {
        self.push(self.shape.root, Certainty::Certain);
        ChildSubschemas(0..1)
    }

    fn push(&mut self, subschema: Subschema, certainty: Certainty) {
        self.stack.push(Entry { subschema, certainty, describes_contents: false });
    }

    #[cfg_attr(built_for_size, inline)]
    pub(super) fn nodes(&self, container: &Container) -> impl Iterator<Item = &'s Node> + Clone {
        self.stack[container.entries.clone()]
            .iter()
            .filter_map(|entry| self.shape.node(entry.subschema))
    }

    /// Whether the schema says nothing of a value but perhaps its type.
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn is_unconstrained(&self, given: &ChildSubschemas) -> bool {
        self.stack[given.0.clone()].iter().all(|entry| entry.subschema.is_leaf())
    }

    /// Whether the schema takes no number but an integer here.
    pub(super) fn takes_only_integers(&mut self, given: &ChildSubschemas) -> Outcome<bool> {
        self.holds_in_every_branch(given, Kind::Number, |this, entry| {
            Ok(!this.shape.possible(entry.subschema).meets(Kinds::FRACTION))
        })
    }

    /// Gathers the subschemas of the array or object at the cursor, and leaves the cursor there.
    pub(super) fn enter<'a>(
        &mut self,
        given: &ChildSubschemas,
        source: &mut (impl Source<'a> + Clone),
        kind: Kind,
    ) -> Outcome<Container> {
        let start = self.stack.len();
        let mut entering = Entering { source, kind, start };
        let is_described = self.holds_in_every_branch(given, kind, |this, entry| {
            this.gather(entry.subschema, entry.certainty, &mut entering)
        })?;
        Ok(Container { entries: start..self.stack.len(), is_described })
    }

    /// Whether `test` holds for a subschema that is certain, or for one in each branch of a union.
    fn holds_in_every_branch(
        &mut self,
        given: &ChildSubschemas,
        kind: Kind,
        mut test: impl FnMut(&mut Self, Entry) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let (mut is_certain, mut branches) = (false, SmallVec::<[(u32, u32, bool); 64]>::new());
        for at in given.0.clone() {
            let entry = self.stack[at];
            if !self.shape.possible(entry.subschema).meets(Kinds::of_kind(kind)) {
                continue;
            }
            let holds = test(self, entry)?;
            match (entry.certainty, branches.last_mut()) {
                (Certainty::Certain, _) => is_certain |= holds,
                // The entries of one branch, and the branches of one union, lie side by side.
                (Certainty::InBranch { union, branch }, Some(last))
                    if (last.0, last.1) == (union, branch) =>
                {
                    last.2 |= holds
                }
                (Certainty::InBranch { union, branch }, _) => branches.push((union, branch, holds)),
                (Certainty::Incidental, _) => {}
            }
        }
        let mut unions = branches.chunk_by(|left, right| left.0 == right.0);
        Ok(is_certain || unions.any(|union| union.iter().all(|&(_, _, holds)| holds)))
    }

    /// Pushes `subschema` and the subschemas in it that apply to the same value. Returns whether they
    /// say what the container holds.
    fn gather<'a>(
        &mut self,
        subschema: Subschema,
        certainty: Certainty,
        entering: &mut Entering<'_, impl Source<'a> + Clone>,
    ) -> Outcome<bool> {
        let gathered = &self.stack[entering.start..];
        self.budget.spend(Budget::STEP + gathered.len())?;
        let is_same = |entry: &&Entry| entry.subschema == subschema && entry.certainty == certainty;
        if let Some(known) = gathered.iter().find(is_same) {
            return Ok(known.describes_contents);
        }
        let at = self.stack.len();
        self.push(subschema, certainty);
        let Some(node) = self.shape.node(subschema) else { return Ok(false) };
        let mut describes = match entering.kind {
            Kind::Object => node.object.is_described(entering.start == 1),
            _ => node.array.has_items || !node.array.prefix.is_empty(),
        };
        for applicator in &node.applicators {
            describes |= self.gather_applicator(applicator, certainty, entering)?;
        }
        for deferred in &node.deferred {
            if let Deferred::DependentSchema(_, subschema) = deferred {
                self.gather(*subschema, Certainty::Incidental, entering)?;
            }
        }
        self.stack[at].describes_contents = describes;
        Ok(describes)
    }

    fn gather_applicator<'a>(
        &mut self,
        applicator: &Applicator,
        certainty: Certainty,
        entering: &mut Entering<'_, impl Source<'a> + Clone>,
    ) -> Outcome<bool> {
        match *applicator {
            Applicator::All(subschema) => self.gather(subschema, certainty, entering),
            Applicator::Not(_) => Ok(false),
            Applicator::If([condition, then, otherwise]) => {
                let holds = fits(entering.source.clone(), self.shape, condition, self.budget)?;
                self.gather(condition, Certainty::Incidental, entering)?;
                if holds.is_none() {
                    self.gather(otherwise, Certainty::Incidental, entering)?;
                }
                self.gather(
                    if holds == Some(false) { otherwise } else { then },
                    certainty,
                    entering,
                )
            }
            Applicator::Union(ref union) => {
                let branches = self.possible_among(&union.branches, entering)?;
                let is_left_open = certainty == Certainty::Certain && branches.len() > 1;
                self.open_unions += u32::from(is_left_open);
                let (union, mut describes) = (self.open_unions, !branches.is_empty());
                for (branch, subschema) in (0..).zip(branches) {
                    let certainty = if is_left_open {
                        Certainty::InBranch { union, branch }
                    } else {
                        certainty
                    };
                    describes &= self.gather(subschema, certainty, entering)?;
                }
                Ok(describes)
            }
        }
    }

    /// The subschemas of one member. They take the place of those of the member before it.
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn member(&mut self, object: &Container, key: &str) -> Outcome<ChildSubschemas> {
        let budget = self.budget;
        let is_named = self.nodes(object).any(|node| node.object.keys.get(key).is_some());
        self.child(object, |node, push| {
            let (own, mut is_matched) = (&node.object, false);
            own.for_each_subschema(key, own.keys.get(key), budget, |subschema| {
                is_matched = true;
                push(subschema, Certainty::Certain);
            })?;
            let unevaluated = node.deferred.iter().find_map(|deferred| match deferred {
                Deferred::UnevaluatedProperties(subschema) if !own.has_additional => {
                    Some(*subschema)
                }
                _ => None,
            });
            if !is_matched && own.is_open && !(is_named && unevaluated.is_some()) {
                push(unevaluated.unwrap_or(own.additional), Certainty::Certain);
            }
            Ok(())
        })
    }

    /// [`member`](Self::member) for an item.
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn item(&mut self, array: &Container, index: usize) -> Outcome<ChildSubschemas> {
        let is_evaluated = |node: &Node| node.array.has_items || index < node.array.prefix.len();
        let is_unevaluated = !self.nodes(array).any(is_evaluated);
        self.child(array, |node, push| {
            if is_evaluated(node) {
                push(node.array.subschema(index), Certainty::Certain);
            }
            for deferred in &node.deferred {
                match *deferred {
                    Deferred::Contains(subschema, _) => push(subschema, Certainty::Incidental),
                    Deferred::UnevaluatedItems(subschema) if is_unevaluated => {
                        push(subschema, Certainty::Certain)
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }

    fn child(
        &mut self,
        parent: &Container,
        subschemas_of: impl Fn(&Node, &mut dyn FnMut(Subschema, Certainty)) -> Outcome,
    ) -> Outcome<ChildSubschemas> {
        self.budget.spend(Budget::STEP * (1 + parent.entries.len()))?;
        self.stack.truncate(parent.entries.end);
        let push_those_of = |this: &mut Self, entry: Entry| match this.shape.node(entry.subschema) {
            Some(node) => subschemas_of(node, &mut |subschema, own| {
                this.push(subschema, if own == Certainty::Certain { entry.certainty } else { own })
            }),
            None => Ok(()),
        };
        let is_in_branch = |entry: &Entry| matches!(entry.certainty, Certainty::InBranch { .. });
        for at in parent.entries.clone() {
            if !is_in_branch(&self.stack[at]) {
                push_those_of(self, self.stack[at])?;
            }
        }
        let has =
            |entries: &[Entry], certainty| entries.iter().any(|entry| entry.certainty == certainty);
        let is_in_every_branch = has(&self.stack[parent.entries.end..], Certainty::Certain);
        // `collect` would copy the whole of the vector's room.
        let mut in_branches = SmallVec::<[Entry; 128]>::new();
        in_branches.extend(self.stack[parent.entries.clone()].iter().copied().filter(is_in_branch));
        for branch in in_branches.chunk_by(|left, right| left.certainty == right.certainty) {
            let (before, certainty) = (self.stack.len(), branch[0].certainty);
            branch.iter().try_for_each(|&entry| push_those_of(self, entry))?;
            // A branch with no subschema for this child accepts any value there, if the branch is a
            // map or a subschema outside the union covers the child.
            let is_map =
                !parent.is_described && !branch.iter().any(|entry| entry.describes_contents);
            if !has(&self.stack[before..], certainty) && (is_map || is_in_every_branch) {
                self.push(Subschema::ANY, certainty);
            }
        }
        Ok(ChildSubschemas(parent.entries.end..self.stack.len()))
    }
}
