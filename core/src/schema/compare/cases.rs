//! Splits the values that pass the old shape into cases.

use super::facts::Facts;
use super::{Comparison, Located};
use crate::schema::{Applicator, Deferred, Kinds, Node, Subschema, Union};

/// How a subschema bears on the values at some place in a call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Standing {
    /// The values fit it, and it has no rival.
    Certain,
    /// The values fit it, but it is in a branch of a union and they may fit other branches too.
    Chosen,
    /// It is in an `if`. It declares keys, but does not say what an object holds.
    Condition,
    /// It is in another branch that some of the values may fit. That branch has cases of its own.
    Rival,
    /// It may declare keys even for values that do not fit it, as `contains` does.
    Incidental,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Entry<'s> {
    pub(super) schema: Located<'s>,
    pub(super) standing: Standing,
}

impl<'s> Entry<'s> {
    pub(super) fn new(schema: Located<'s>, standing: Standing) -> Self {
        Self { schema, standing }
    }

    /// Whether the subschema applies to every one of the values.
    pub(super) fn is_sure(&self) -> bool {
        self.standing < Standing::Rival
    }

    /// A subschema in this one, whose standing is no better than `standing`.
    pub(super) fn inner(self, subschema: Subschema, standing: Standing) -> Self {
        let standing = if self.is_sure() { self.standing.max(standing) } else { self.standing };
        Self { schema: self.schema.at(subschema), standing }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Context {
    /// The arguments of a call that has passed the old rule for undeclared keys.
    Root,
    /// A value inside such arguments.
    Nested,
    /// Any value that fits, whatever keys it has.
    Plain,
}

/// The values that may stand at one place in a call.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Values<'s> {
    pub(super) kinds: Kinds,
    pub(super) entries: Vec<Entry<'s>>,
    pub(super) context: Context,
}

impl<'s> Values<'s> {
    pub(super) fn fitting(schema: Located<'s>, kinds: Kinds) -> Self {
        let entries = vec![Entry::new(schema, Standing::Certain)];
        Self { kinds, entries, context: Context::Plain }
    }
}

/// Those of some [`Values`] that have one type, and take certain branches.
#[derive(Clone)]
pub(super) struct Case<'s> {
    pub(super) kind: Kinds,
    pub(super) context: Context,
    /// The subschemas that the values fit, with those behind `$ref` and `allOf`.
    pub(super) fitted: Vec<Entry<'s>>,
    /// The subschemas that the values do not fit.
    pub(super) failed: Vec<Located<'s>>,
    /// The unions and conditions of `fitted` by which the case has not been split.
    pub(super) unsplit: Vec<(Entry<'s>, &'s Applicator)>,
    /// The subschemas that only may apply, without the subschemas in them.
    pub(super) doubtful: Vec<Entry<'s>>,
    pub(super) facts: Facts<'s>,
}

impl<'s> Case<'s> {
    /// The nodes whose own keywords the values pass.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &'s Node> + Clone {
        self.fitted.iter().map(|entry| entry.schema.node())
    }

    /// The deferred keywords that the values pass, each with its subschema.
    pub(super) fn deferred(&self) -> impl Iterator<Item = (Located<'s>, &'s Deferred)> {
        let schemas = self.fitted.iter().map(|entry| entry.schema);
        schemas.flat_map(|schema| schema.node().deferred.iter().map(move |own| (schema, own)))
    }

    pub(super) fn requires(&self, key: &str) -> bool {
        self.nodes().any(|node| node.object.keys.get(key).is_some_and(|key| key.required))
    }
}

impl<'s> Comparison<'s> {
    /// One case for each type that `values` may have.
    pub(super) fn cases(&self, values: &Values<'s>) -> impl Iterator<Item = Case<'s>> {
        values.kinds.each().filter_map(|kind| {
            let mut case = Case {
                kind,
                context: values.context,
                fitted: Vec::new(),
                failed: Vec::new(),
                unsplit: Vec::new(),
                doubtful: Vec::new(),
                facts: Facts::default(),
            };
            let given = values.entries.iter().copied();
            let given =
                given.filter(|entry| entry.is_sure() || entry.schema.possible().meets(kind));
            self.assume_all(&mut case, given).then(|| self.with_facts(case))
        })
    }

    /// Proves something of a case as a whole, or failing that, of each case that it splits into.
    pub(super) fn by_splitting(&self, case: &Case<'s>, prove: &dyn Fn(&Case<'s>) -> bool) -> bool {
        self.nested(|| {
            if prove(case) {
                return true;
            }
            // The subschemas of a case with listed scalars have been tried on each of them.
            let Some(&(owner, applicator)) =
                case.unsplit.last().filter(|_| case.facts.scalars.is_none())
            else {
                return false;
            };
            let prove_part = |part| self.by_splitting(&self.with_facts(part), prove);
            match *applicator {
                Applicator::Union(ref union) => self.split_union(case, owner, union, prove_part),
                Applicator::If(subschemas) => self.split_if(case, owner, subschemas, prove_part),
                Applicator::All(_) | Applicator::Not(_) => false,
            }
        })
    }

    fn split_union(
        &self,
        case: &Case<'s>,
        owner: Entry<'s>,
        union: &Union,
        prove: impl Fn(Case<'s>) -> bool,
    ) -> bool {
        let mut branches = owner.schema.branches_taking(&union.branches, case.kind);
        branches.retain(|&branch| !self.is_disjoint(case, branch));
        let is_container = case.kind.meets(Kinds::OBJECT | Kinds::ARRAY);
        branches.iter().enumerate().all(|(index, &branch)| {
            let taking = |standing| self.part(case, &[owner.inner(branch.subschema, standing)]);
            let Some(mut part) = taking(Standing::Certain) else { return true };
            if !is_container && branch.node().choices.is_some() {
                return prove(part);
            }
            let others = || branches[..index].iter().chain(&branches[index + 1..]).copied();
            let may_apply = |&other: &Located<'s>| {
                !(union.exclusive && self.walk_decides(other) || self.is_disjoint(&part, other))
            };
            let rivals: Vec<_> = others().filter(|_| is_container).filter(may_apply).collect();
            if !rivals.is_empty() {
                part = taking(Standing::Chosen).unwrap_or(part);
            }
            for rival in rivals {
                part.doubtful.push(Entry::new(rival, Standing::Rival));
                // A branch that the walk cannot refute declares keys even if the value fails it.
                if !self.walk_decides(rival) {
                    part.doubtful.push(Entry::new(rival, Standing::Incidental));
                }
            }
            part.failed.extend(others().filter(|_| union.exclusive));
            self.spend(branches.len()) && prove(part)
        })
    }

    fn split_if(
        &self,
        case: &Case<'s>,
        owner: Entry<'s>,
        [condition, then, otherwise]: [Subschema; 3],
        prove: impl Fn(Case<'s>) -> bool,
    ) -> bool {
        let met = [owner.inner(condition, Standing::Condition), owner.inner(then, owner.standing)];
        let unmet =
            [owner.inner(condition, Standing::Incidental), owner.inner(otherwise, owner.standing)];
        let condition = owner.schema.at(condition);
        (self.is_disjoint(case, condition) || self.part(case, &met).is_none_or(&prove))
            && (self.fits(case, condition)
                || self.part(case, &unmet).is_none_or(|mut part| {
                    part.failed.push(condition);
                    prove(part)
                }))
    }

    /// The part of a case in which `entries` take the place of its last unsplit applicator, unless
    /// that part is empty. Its facts have yet to be worked out.
    fn part(&self, case: &Case<'s>, entries: &[Entry<'s>]) -> Option<Case<'s>> {
        self.spend(8 + case.fitted.len() + case.failed.len() + case.doubtful.len());
        let mut part = Case {
            fitted: case.fitted.clone(),
            failed: case.failed.clone(),
            unsplit: case.unsplit[..case.unsplit.len() - 1].to_vec(),
            doubtful: case.doubtful.clone(),
            facts: Facts::default(),
            ..*case
        };
        self.assume_all(&mut part, entries.iter().copied()).then_some(part)
    }

    fn assume_all(
        &self,
        case: &mut Case<'s>,
        entries: impl IntoIterator<Item = Entry<'s>>,
    ) -> bool {
        entries.into_iter().all(|entry| self.assume(case, entry))
    }

    /// Adds a subschema to a case. Returns false if that leaves no value.
    fn assume(&self, case: &mut Case<'s>, entry: Entry<'s>) -> bool {
        if !entry.is_sure() {
            case.doubtful.push(entry);
            return true;
        }
        if !entry.schema.possible().meets(case.kind) || !self.spend(4 + case.fitted.len() / 4) {
            return false;
        }
        if case.fitted.contains(&entry) {
            return true;
        }
        case.fitted.push(entry);
        let (node, sure) = (entry.schema.node(), |inner| entry.inner(inner, entry.standing));
        let incidental = |inner| entry.inner(inner, Standing::Incidental);
        case.doubtful.extend(node.dependent_schemas().map(incidental));
        self.spend(node.in_place().count());
        node.applicators.iter().all(|applicator| {
            match *applicator {
                Applicator::All(inner) => return self.assume(case, sure(inner)),
                Applicator::Not(inner) => case.failed.push(entry.schema.at(inner)),
                Applicator::Union(ref union) => {
                    match entry.schema.branches_taking(&union.branches, case.kind)[..] {
                        [only] => return self.assume(case, sure(only.subschema)),
                        _ => case.unsplit.push((entry, applicator)),
                    }
                }
                Applicator::If(subschemas) => {
                    let mut owner = entry;
                    // Where the walk cannot decide a condition, both outcomes declare keys.
                    if !self.walk_decides(entry.schema.at(subschemas[0])) {
                        case.doubtful.extend(subschemas.map(incidental));
                        owner.standing = Standing::Condition;
                    }
                    case.unsplit.push((owner, applicator));
                }
            }
            true
        })
    }
}
