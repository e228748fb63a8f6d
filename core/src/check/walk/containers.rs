//! The walk through objects and arrays.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use smallvec::SmallVec;

use super::{Step, Stop, Walk, require};
use crate::budget::Budget;
use crate::check::rules::Owner;
use crate::json::{Kind, Scratch, Source, Text};
use crate::schema::{Array, Kinds, Object, Rule, Shape};

/// Numbers are read a block at a time only in an array that has more than this.
const FEW_ITEMS: usize = 4;

/// Digests of things that must all differ. Two that are alike are only a suspicion.
#[derive(Default)]
struct Digests(SmallVec<[u64; 32]>);

impl Digests {
    fn all_differ(&mut self) -> bool {
        self.0.sort_unstable();
        self.0.windows(2).all(|pair| pair[0] != pair[1])
    }
}

/// Its seed is secret, so that no key can be made to stand in for another.
fn digest(text: &str) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    HASHER.hash_one(text)
}

/// What is kept of an object's keys beyond one bit for each of the first 64 that are declared.
#[derive(Default)]
struct OtherKeys {
    digests: Digests,
    /// How many of `digests` are required keys.
    required: usize,
}

/// What the walk of one object needs in order to place a key.
struct KeyContext<'w, 's> {
    object: &'s Object,
    shape: &'s Shape,
    budget: &'w Budget,
    undecided: &'w mut bool,
    keys_in_doubt: &'w mut bool,
    has_siblings: bool,
    is_root: bool,
    seen: u64,
}

impl<'a, 's, S: Source<'a>> Walk<'s, S> {
    pub(super) fn object(&mut self, object: &'s Object) -> Step {
        self.progress.descend()?;
        let mut cursor = self.source.object()?;
        let (mut seen, mut count) = (0u64, 0);
        let mut others = None;
        while let Some(key) = self.source.next_key(&mut cursor)? {
            self.progress.count::<S>(key.raw().len(), &self.limits)?;
            count += 1;
            let rule = match object.keys.find(key) {
                Some((index, property)) if index < object.simple_keys && !key.is_escaped() => {
                    if seen >> index & 1 == 1 {
                        return Err(Stop::Unread);
                    }
                    seen |= 1 << index;
                    property.rule
                }
                _ => {
                    let mut context = KeyContext {
                        object,
                        shape: self.shape,
                        budget: &self.budget,
                        undecided: &mut self.undecided,
                        keys_in_doubt: &mut self.notes.keys_in_doubt,
                        has_siblings: self.has_siblings,
                        is_root: self.progress.depth_left + 1 == self.max_depth,
                        seen,
                    };
                    let rule = context.place(key, &mut others, S::UNIQUE_KEYS)?;
                    seen = context.seen;
                    rule
                }
            };
            self.value(rule)?;
        }
        self.progress.depth_left += 1;
        require(
            (seen & object.required_mask == object.required_mask)
                & object.size.place(count).is_eq(),
        )?;
        match &mut others {
            None => require(object.required_beyond_mask == 0),
            Some(others) => others.finish(object, S::UNIQUE_KEYS),
        }
    }

    pub(super) fn array(&mut self, array: &'s Array) -> Step {
        self.progress.descend()?;
        let mut cursor = self.source.array()?;
        let mut count = 0;
        let mut digests = None;
        while self.source.next_item(&mut cursor)? {
            if array.unique {
                self.note_item(digests.get_or_insert_default())?;
            } else if count >= array.prefix.len().max(FEW_ITEMS)
                && array.items.free.meets(Kinds::DIGITS)
                && self.source.kind()? == Kind::Number
            {
                let passed = self.source.skip_numbers(array.items.free.contains(Kinds::NUMBER));
                count += passed;
                self.progress.values += passed;
            }
            self.value(array.rule(count))?;
            count += 1;
        }
        self.progress.depth_left += 1;
        if let Some(digests) = &mut digests {
            self.undecided |= !digests.all_differ();
        }
        require(array.length.place(count).is_eq())
    }

    #[inline(never)]
    fn note_item(&mut self, digests: &mut Digests) -> Step {
        self.look_ahead(Self::digest_item).map(|digest| digests.0.push(digest))
    }

    /// For `uniqueItems`. All that are not strings or numbers digest alike.
    fn digest_item(&mut self) -> Step<u64> {
        Ok(match self.source.kind()? {
            Kind::String => {
                let text = self.progress.string(&mut self.source, &self.limits)?;
                digest(text.unescaped(&mut Scratch::new()).raw())
            }
            Kind::Number => (self.source.number()?.to_f64() + 0.0).to_bits(),
            _ => u64::MAX,
        })
    }
}

impl KeyContext<'_, '_> {
    /// The rule for a key that is escaped, undeclared, far down a long list, or tested itself.
    #[inline(never)]
    fn place(
        &mut self,
        key: Text<'_>,
        others: &mut Option<OtherKeys>,
        unique_keys: bool,
    ) -> Step<Rule> {
        let (object, mut scratch) = (self.object, Scratch::new());
        let key = key.unescaped(&mut scratch);
        let found = object.keys.find(key);
        match found {
            Some((index @ ..64, _)) if self.seen >> index & 1 == 1 => return Err(Stop::Unread),
            Some((index @ ..64, _)) => self.seen |= 1 << index,
            Some((_, property)) => {
                let others = others.get_or_insert_default();
                others.digests.0.push(digest(key.raw()));
                others.required += usize::from(property.required);
            }
            None => {
                if !unique_keys {
                    others.get_or_insert_default().digests.0.push(digest(key.raw()));
                }
                self.undeclared(key.raw())?;
            }
        }
        self.name(key)?;
        let (property, mut sole) = (found.map(|(_, property)| property), None);
        object.for_each_subschema(key.raw(), property, self.budget, |rule| {
            // One value under two subschemas is rare enough to leave to the judge.
            *self.undecided |= sole.is_some();
            sole = Some(if sole.is_some() { Rule::ANY } else { rule });
        })?;
        Ok(sole.unwrap_or(object.additional))
    }

    /// Applies the rule for undeclared keys if this subschema is the object's only one.
    fn undeclared(&mut self, key: &str) -> Step {
        let Some(policy) = &self.shape.key_policy else { return Ok(()) };
        if self.has_siblings || *self.undecided {
            *self.keys_in_doubt = true;
            return Ok(());
        }
        let (object, is_root, mut is_refused) = (self.object, self.is_root, false);
        let owner = Owner { is_root, is_closed: object.is_described(is_root) && !object.is_open };
        policy.judge(key, owner, [object].into_iter(), self.budget, |unless| match unless {
            None => is_refused = true,
            Some(_) => *self.keys_in_doubt = true,
        })?;
        require(!is_refused)
    }

    /// `propertyNames`.
    fn name(&mut self, key: Text<'_>) -> Step {
        let rule = self.object.names;
        require(self.shape.possible(rule).meets(Kinds::STRING))?;
        let Some(node) = self.shape.node(rule) else {
            return Ok(());
        };
        *self.undecided |= !node.parts.is_empty() || node.judged.meets(Kinds::STRING);
        let mut holds = true;
        node.check_string(key, self.budget, |_| holds = false)?;
        require(holds)
    }
}

impl OtherKeys {
    #[inline(never)]
    fn finish(&mut self, object: &Object, unique_keys: bool) -> Step {
        if !self.digests.all_differ() && !unique_keys {
            return Err(Stop::Unread);
        }
        require(self.required == object.required_beyond_mask)
    }
}
