//! The rule for keys that the schema does not declare.
//!
//! A tool ignores such a key, so it would run without something that its caller asked for. JSON
//! Schema allows that; toolvet by default does not.

use smallvec::SmallVec;

use super::applicable::{Applicable, ChildSubschemas, Container, Interrupted, Outcome};
use crate::budget::{Budget, Exhausted};
use crate::json::{Kind, Limits, Scratch, Source, Tree, Value};
use crate::schema::{Deferred, KeyPolicy, Node, Object, Shape, Undeclared};
use crate::text::{NearMisses, same_key_but_for_style, style_digest};

/// What is known of the object that holds an undeclared key.
#[derive(Clone, Copy)]
pub(in crate::check) struct Owner {
    pub(in crate::check) is_root: bool,
    /// Whether its schema declares properties and takes no others: it is neither a map nor open.
    pub(in crate::check) is_closed: bool,
}

impl KeyPolicy {
    /// Judges a key that none of `objects` declares. It calls `refuse(None)` if the key is refused,
    /// and `refuse(Some(declared))` if it is refused unless the object also has the key `declared`.
    pub(in crate::check) fn judge<'s>(
        &self,
        key: &str,
        owner: Owner,
        objects: impl Iterator<Item = &'s Object>,
        budget: &Budget,
        mut refuse: impl FnMut(Option<&'s str>),
    ) -> Result<(), Exhausted> {
        let objects = objects.filter(|object| !object.keys.is_empty());
        match (self.undeclared, owner.is_closed) {
            _ if owner.is_root && self.ignores(key) => {}
            (Undeclared::Refuse, true) => refuse(None),
            (Undeclared::Refuse, false) => {
                for object in objects {
                    budget.spend(key.len() + object.keys.len() / 4)?;
                    let digest = style_digest(key);
                    for declared in object.keys.keys_where(|property| property.style == digest) {
                        budget.spend(Budget::STEP + key.len() + declared.len())?;
                        if same_key_but_for_style(declared, key) {
                            refuse(None);
                        }
                    }
                }
            }
            (Undeclared::NearMiss, true) => {
                let near_misses = NearMisses::of(key);
                for (declared, _) in objects.flat_map(|object| object.keys.iter()) {
                    if near_misses.has(declared, budget)? {
                        refuse(Some(declared));
                    }
                }
            }
            (Undeclared::NearMiss, false) | (Undeclared::Allow, _) => {}
        }
        Ok(())
    }
}

/// A key that the rule refuses.
pub(in crate::check) struct UndeclaredKey<'s> {
    /// The index of each item or member on the way from the root, the key's own last.
    pub(in crate::check) route: Vec<usize>,
    /// The subschemas of the object that holds it.
    pub(in crate::check) objects: SmallVec<[&'s Object; 1]>,
}

/// Whether the rule refuses some key in `source`, which the walk has read to its end before.
pub(in crate::check) fn has_undeclared_key<'a>(
    shape: &Shape,
    source: impl Source<'a> + Clone,
) -> Outcome<bool> {
    let (found, outcome) = search(shape, source, 1, &Budget::new());
    outcome.map(|()| !found.is_empty())
}

/// Up to `most` of the keys that the rule refuses; fewer if the budget runs out.
pub(in crate::check) fn undeclared_keys<'s>(
    shape: &'s Shape,
    value: &Value<'_>,
    most: usize,
    budget: &Budget,
) -> Vec<UndeclaredKey<'s>> {
    search(shape, Tree::new(value), most, budget).0
}

fn search<'s, 'a>(
    shape: &'s Shape,
    source: impl Source<'a> + Clone,
    most: usize,
    budget: &Budget,
) -> (Vec<UndeclaredKey<'s>>, Outcome) {
    let Some(policy) = &shape.key_policy else { return (Vec::new(), Ok(())) };
    let applicable = Applicable::new(shape, budget);
    let mut search =
        Search { source, applicable, policy, route: SmallVec::new(), found: Vec::new(), most };
    let root = search.applicable.root();
    let outcome = search.value(&root);
    (search.found, outcome)
}

struct Search<'s, 'b, S> {
    source: S,
    applicable: Applicable<'s, 'b>,
    policy: &'s KeyPolicy,
    route: SmallVec<[usize; 64]>,
    found: Vec<UndeclaredKey<'s>>,
    most: usize,
}

impl<'a, 's, S: Source<'a> + Clone> Search<'s, '_, S> {
    fn value(&mut self, given: &ChildSubschemas) -> Outcome {
        let kind = self.source.kind()?;
        if !matches!(kind, Kind::Array | Kind::Object)
            || self.applicable.is_unconstrained(given)
            || self.found.len() >= self.most
        {
            return self.applicable.skip(&mut self.source);
        }
        // A host's value may have grown since the walk measured it.
        if self.route.len() > Limits::DEEPEST {
            return Err(Interrupted::Unreadable);
        }
        let container = self.applicable.enter(given, &mut self.source, kind)?;
        if kind == Kind::Object { self.members(&container) } else { self.items(&container) }
    }

    fn items(&mut self, array: &Container) -> Outcome {
        let (mut items, mut index) = (self.source.array()?, 0);
        while self.source.next_item(&mut items)? {
            self.descend(index, |applicable| applicable.item(array, index))?;
            index += 1;
        }
        Ok(())
    }

    fn members(&mut self, object: &Container) -> Outcome {
        let is_open = self.applicable.nodes(object).any(|node| node.object.is_open);
        let owner =
            Owner { is_root: self.route.is_empty(), is_closed: object.is_described && !is_open };
        let budget = self.applicable.budget;
        let mut present = SmallVec::<[&str; 32]>::new();
        let mut refused = SmallVec::<[(usize, Option<&str>); 4]>::new();
        let (mut members, mut index, mut kept) = (self.source.object()?, 0, Scratch::new());
        while let Some(key) = self.source.next_key(&mut members)? {
            let mut scratch = Scratch::new();
            let key = key.to_str(&mut scratch);
            let nodes = || self.applicable.nodes(object);
            let lookups = nodes().map(|node| Budget::STEP + node.deferred.len() + key.len() / 8);
            budget.spend(object.subschema_count() + lookups.sum::<usize>())?;
            let declared = nodes().find_map(|node| declared(node, key));
            let may_be_wrapper = owner.is_root && key.is_empty() && declared.is_none();
            match declared {
                Some(key) if self.policy.undeclared == Undeclared::NearMiss => present.push(key),
                Some(_) => {}
                None => {
                    let objects = nodes().map(|node| &node.object);
                    self.policy.judge(key, owner, objects, budget, |unless| {
                        refused.push((index, unless))
                    })?;
                }
            }
            // The key is copied, because looking at the value ends its borrow.
            kept.clear();
            kept.extend_from_slice(key.as_bytes());
            // Models also wrap real arguments in the empty key, and those must not be passed over.
            if may_be_wrapper && self.has_members()? {
                let (owner, objects) = (Owner { is_root: false, ..owner }, std::iter::empty());
                self.policy
                    .judge("", owner, objects, budget, |unless| refused.push((index, unless)))?;
            }
            let key = || str::from_utf8(&kept).expect("it is a copy of a string");
            self.descend(index, |applicable| applicable.member(object, key()))?;
            index += 1;
        }
        budget.spend(refused.len() * present.len())?;
        refused.retain(|(_, unless)| unless.is_none_or(|declared| !present.contains(&declared)));
        refused.dedup_by_key(|(index, _)| *index);
        for &(index, _) in refused.iter().take(self.most.saturating_sub(self.found.len())) {
            let objects: SmallVec<_> =
                self.applicable.nodes(object).map(|node| &node.object).collect();
            budget.spend(Budget::MEMO + Budget::STEP * (self.route.len() + objects.len()))?;
            self.found.push(UndeclaredKey { route: [&self.route[..], &[index]].concat(), objects });
        }
        Ok(())
    }

    /// Whether the value at the cursor is an object that is not empty. The cursor stays put.
    fn has_members(&self) -> Outcome<bool> {
        let mut source = self.source.clone();
        if source.kind()? != Kind::Object {
            return Ok(false);
        }
        let mut members = source.object()?;
        Ok(source.next_key(&mut members)?.is_some())
    }

    /// Searches a member or an item. Only a container can hold keys, so only its `subschemas` are worked out.
    fn descend(
        &mut self,
        index: usize,
        subschemas: impl FnOnce(&mut Applicable<'s, '_>) -> Outcome<ChildSubschemas>,
    ) -> Outcome {
        if !matches!(self.source.kind()?, Kind::Array | Kind::Object) {
            return self.applicable.skip(&mut self.source);
        }
        let given = subschemas(&mut self.applicable)?;
        self.route.push(index);
        self.value(&given)?;
        self.route.pop();
        Ok(())
    }
}

/// The node's own copy of `key`, if `properties`, `required` or a dependency names it.
#[cfg_attr(built_for_size, inline)]
fn declared<'s>(node: &'s Node, key: &str) -> Option<&'s str> {
    let in_dependency = |deferred: &'s Deferred| match deferred {
        Deferred::DependentKeys(cause, keys) => {
            keys.iter().chain([cause]).find(|own| ***own == *key)
        }
        Deferred::DependentSchema(cause, _) => Some(cause).filter(|own| ***own == *key),
        _ => None,
    };
    (node.object.keys.own_copy(key))
        .or_else(|| Some(&**node.deferred.iter().find_map(in_dependency)?))
}
