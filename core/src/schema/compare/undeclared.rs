//! Proves that the new rule for undeclared keys refuses none of the keys that have passed the old.
//! It must agree with `check::rules::undeclared`, which the seeded tests of `diff` hold it to.

use super::cases::{Case, Context, Entry, Standing, Values};
use super::children::{Child, items, patterns_of, unnamed_keys};
use super::{Comparison, Goal, Located};
use crate::schema::{Applicator, KeyPolicy, Kinds, Undeclared};
use crate::text::{NearMisses, same_key_but_for_style};

/// What the new shape makes of the objects in one case.
struct NewObject<'s> {
    policy: &'s KeyPolicy,
    /// The keys whose twins and near misses may be refused, sorted.
    keys: Vec<&'s str>,
    /// The keys that are surely declared, sorted.
    sure_keys: Vec<&'s str>,
    /// Whether the object is surely a map, or takes other keys.
    is_open: bool,
}

impl<'s> Comparison<'s> {
    /// Whether no key is refused at any depth of `values`, for which the new shape gives `new`.
    pub(super) fn keeps_keys(&self, values: &Values<'s>, new: &[Entry<'s>]) -> bool {
        let Some(policy) = self.new_policy else { return true };
        let kinds = values.kinds & (Kinds::OBJECT | Kinds::ARRAY);
        let values = Values { kinds, ..values.clone() };
        let is_matched = |left: &[Entry<'s>], right: &[Entry<'s>]| {
            left.iter().all(|left| {
                left.standing == Standing::Certain
                    && right.iter().any(|right| self.is_same(left.schema, right.schema))
            })
        };
        kinds == Kinds::NONE
            || new.iter().all(|entry| entry.schema.subschema.is_leaf())
            || self.has_same_policy()
                && is_matched(&values.entries, new)
                && is_matched(new, &values.entries)
            || self.spend(8 * (values.entries.len() + new.len()))
                && self.remember(Goal::KeepsKeys(values.clone(), new.to_vec()), || {
                    let keeps = |case: &Case<'s>| self.case_keeps_keys(case, new, policy);
                    self.cases(&values).all(|case| self.by_splitting(&case, &keeps))
                })
    }

    fn has_same_policy(&self) -> bool {
        let options = |policy: &'s KeyPolicy| (policy.undeclared, &policy.ignore_keys);
        self.old_policy.map(options) == self.new_policy.map(options)
    }

    fn case_keeps_keys(&self, case: &Case<'s>, given: &[Entry<'s>], policy: &'s KeyPolicy) -> bool {
        let (mut new, mut may_be_described) = (Vec::new(), false);
        for &entry in given.iter().filter(|entry| entry.schema.possible().meets(case.kind)) {
            may_be_described |= self.gather(case, entry, &mut new);
        }
        let keeps_keys_in = |values: &Values<'s>, child: Child<'_>| {
            self.keeps_keys(values, &self.child_entries(&new, child)) && self.spend(0)
        };
        if case.kind == Kinds::ARRAY {
            return items(case, &new)
                .all(|item| keeps_keys_in(&self.child_values(case, item), item));
        }
        let sure = || new.iter().filter(|entry| entry.is_sure());
        let object = NewObject {
            policy,
            keys: self.property_keys(&new),
            sure_keys: self.declared_keys(sure()),
            is_open: !may_be_described || sure().any(|entry| entry.schema.node().object.is_open),
        };
        let facts = &case.facts;
        let own_keys = self
            .declared_keys(facts.applicable.iter().filter(|old| old.standing != Standing::Rival));
        // A key that only a rival declares shows that the object is in that rival's case too.
        let is_left_to_rival = |key: &str| {
            facts.has_only_keys && !has(&own_keys, key) && !ignores(self.old_policy, case, key)
        };
        let new_keys = object.keys.iter().filter(|key| !has(&facts.keys, key));
        let named = facts.keys.iter().chain(new_keys).filter(|key| !is_left_to_rival(key));
        let patterns = patterns_of(&[&facts.applicable[..], &new].concat());
        named.map(|key| Child::Key(key)).chain(unnamed_keys(&patterns)).all(|child| {
            let values = self.child_values(case, child);
            let is_taken = || match child {
                Child::Key(key) => self.takes_key(case, &object, key, has(&own_keys, key)),
                _ => self.takes_unnamed_keys(case, &object),
            };
            values.kinds == Kinds::NONE || is_taken() && keeps_keys_in(&values, child)
        })
    }

    fn takes_key(
        &self,
        case: &Case<'s>,
        new: &NewObject<'s>,
        key: &str,
        was_declared: bool,
    ) -> bool {
        if has(&new.sure_keys, key) {
            return true;
        }
        if ignores(Some(new.policy), case, key) {
            // A closed object refuses the empty key after all if that wraps other keys.
            let refused_wrappers = case.facts.has_only_keys && !was_declared;
            let refuses_wrappers = new.policy.undeclared == Undeclared::Refuse && !new.is_open;
            return !key.is_empty() || refused_wrappers || !refuses_wrappers;
        }
        let mut others = new.keys.iter().filter(|other| **other != key);
        match new.policy.undeclared {
            Undeclared::Refuse => {
                new.is_open
                    && others.all(|other| {
                        self.spend(2 + (key.len() + other.len()) / 4)
                            && !same_key_but_for_style(other, key)
                    })
            }
            Undeclared::NearMiss => {
                let near_misses = NearMisses::of(key);
                new.is_open
                    || others.all(|other| near_misses.has(other, self.budget).is_ok_and(|is| !is))
            }
            Undeclared::Allow => true,
        }
    }

    /// Any declared key has twins and near misses, so the old rule must have refused those already.
    fn takes_unnamed_keys(&self, case: &Case<'s>, new: &NewObject<'s>) -> bool {
        let rule = new.policy.undeclared;
        let had_same_rule = self.old_policy.is_some_and(|old| old.undeclared == rule);
        let has_no_new_key = || {
            let old_keys = self.property_keys(&case.fitted);
            new.keys.iter().all(|key| had_same_rule && has(&old_keys, key))
        };
        match rule {
            Undeclared::Refuse => new.is_open && has_no_new_key(),
            Undeclared::NearMiss => {
                new.is_open || new.keys.is_empty() || case.facts.is_closed && has_no_new_key()
            }
            Undeclared::Allow => true,
        }
    }

    /// Adds a new subschema to `found`, with those in it that may apply to the values in `case`.
    /// Returns whether they may say what an object holds.
    fn gather(&self, case: &Case<'s>, entry: Entry<'s>, found: &mut Vec<Entry<'s>>) -> bool {
        let node = entry.schema.node();
        if entry.schema.subschema.is_leaf() {
            return false;
        }
        if !self.spend(node.in_place().count() + 1 + found.len() / 4) || found.contains(&entry) {
            return true;
        }
        found.push(entry);
        let mut describes = node.object.is_described(case.context == Context::Root);
        for applicator in &node.applicators {
            describes |= self.gather_applicator(case, entry, applicator, found);
        }
        for dependent in node.dependent_schemas() {
            self.gather(case, entry.inner(dependent, Standing::Condition), found);
        }
        describes
    }

    fn gather_applicator(
        &self,
        case: &Case<'s>,
        owner: Entry<'s>,
        applicator: &Applicator,
        found: &mut Vec<Entry<'s>>,
    ) -> bool {
        let mut gather = |inner, standing| self.gather(case, owner.inner(inner, standing), found);
        match *applicator {
            Applicator::All(inner) => gather(inner, Standing::Certain),
            Applicator::Not(_) => false,
            Applicator::If([condition, then, otherwise]) => {
                gather(condition, Standing::Condition);
                let condition = owner.schema.at(condition);
                let is_decided = self.walk_decides(condition);
                if is_decided && self.fits(case, condition) {
                    gather(then, Standing::Certain)
                } else if is_decided && self.excludes(case, condition) {
                    gather(otherwise, Standing::Certain)
                } else {
                    gather(then, Standing::Rival) | gather(otherwise, Standing::Rival)
                }
            }
            Applicator::Union(ref union) => {
                let branches = owner.schema.branches_taking(&union.branches, case.kind);
                let is_refuted = |branch| {
                    self.is_disjoint(case, branch)
                        || self.walk_decides(branch) && self.excludes(case, branch)
                };
                // A union's only branch for the type applies whether or not the value fits it.
                let (sure, rivals): (Vec<_>, Vec<_>) = (branches.iter())
                    .filter(|&&branch| branches.len() == 1 || !is_refuted(branch))
                    .partition(|&&branch| branches.len() == 1 || self.fits(case, branch));
                let mut gather_each = |branches: &[_], standing| {
                    let each =
                        branches.iter().map(|one: &Located<'s>| gather(one.subschema, standing));
                    each.filter(|&describes| describes).count()
                };
                // If the value fits no branch, even a refuted one may apply.
                if sure.is_empty() {
                    return gather_each(&branches, Standing::Rival) > 0;
                }
                let is_alone = sure.len() + rivals.len() == 1;
                gather_each(&rivals, Standing::Rival);
                gather_each(&sure, if is_alone { Standing::Certain } else { Standing::Chosen })
                    == sure.len()
            }
        }
    }
}

fn has(sorted_keys: &[&str], key: &str) -> bool {
    sorted_keys.binary_search(&key).is_ok()
}

/// Whether `policy` passes over `key` in the objects of `case`.
fn ignores(policy: Option<&KeyPolicy>, case: &Case<'_>, key: &str) -> bool {
    case.context == Context::Root && policy.is_some_and(|policy| policy.ignores(key))
}
