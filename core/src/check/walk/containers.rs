//! The walk through objects and arrays.

use super::{Stop, Walk, Walked, require};
use crate::budget::Budget;
use crate::check::rules::{Digests, Owner, SeenKeys};
use crate::json::{Kind, Scratch, Source, Text};
use crate::schema::{Array, Kinds, Object, Shape, Subschema};

/// Numbers are read a block at a time only in an array that has more than this.
const FEW_ITEMS: usize = 4;

/// What is kept of the keys that have no bit in [`SeenKeys`].
#[derive(Default)]
struct OtherKeys {
    /// To find a key that is there twice.
    digests: Digests,
    /// How many of them are required.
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
    seen: SeenKeys,
}

/// The keys of one object that have been read.
#[derive(Clone, Copy, Default)]
struct Tally {
    seen: SeenKeys,
    count: usize,
}

impl Tally {
    /// Counts a key that needs nothing but its own subschema, and gives that.
    #[inline(always)]
    fn take(&mut self, object: &Object, key: Text<'_>) -> Option<Subschema> {
        let (index, property) = object.keys.find(key)?;
        (index < object.simple_keys && !key.is_escaped() && !self.seen.has(index)).then_some(())?;
        self.seen.insert(index);
        self.count += 1;
        Some(property.subschema)
    }
}

impl<'a, 's, S: Source<'a>> Walk<'s, S> {
    pub(super) fn object(&mut self, object: &'s Object) -> Walked {
        self.progress.descend()?;
        let mut cursor = self.source.object()?;
        let (mut tally, mut others) = (Tally::default(), None);
        while let Some(subschema) = self.next_key(object, &mut cursor, &mut tally, &mut others)? {
            self.value(subschema)?;
        }
        self.progress.depth_left += 1;
        require(object.size.place(tally.count).is_eq())?;
        match &mut others {
            None => require(tally.seen.has_all_required(object, 0)),
            Some(others) => others.finish(object, tally.seen),
        }
    }

    /// Reads a key, and gives the subschema for its value. `None` at the end of the object.
    #[inline(always)]
    fn next_key(
        &mut self,
        object: &'s Object,
        cursor: &mut S::Members,
        tally: &mut Tally,
        others: &mut Option<OtherKeys>,
    ) -> Walked<Option<Subschema>> {
        let Some(key) = self.source.next_key(cursor)? else { return Ok(None) };
        self.progress.count::<S>(key.raw().len(), &self.limits)?;
        if let subschema @ Some(_) = tally.take(object, key) {
            return Ok(subschema);
        }
        self.has_unusual_key = true;
        let mut context = KeyContext {
            object,
            shape: self.shape,
            budget: &self.budget,
            undecided: &mut self.undecided,
            keys_in_doubt: &mut self.notes.keys_in_doubt,
            has_siblings: self.has_siblings,
            is_root: self.progress.depth_left + 1 == self.max_depth,
            seen: tally.seen,
        };
        let subschema = context.place(key.raw(), key.is_escaped(), others, self.has_unique_keys)?;
        *tally = Tally { seen: context.seen, count: tally.count + 1 };
        Ok(Some(subschema))
    }

    pub(super) fn array(&mut self, array: &'s Array) -> Walked {
        self.progress.descend()?;
        let mut cursor = self.source.array()?;
        let mut count = 0;
        let mut digests = None;
        while self.source.next_item(&mut cursor)? {
            if array.unique {
                self.note_item(digests.get_or_insert_default())?;
            } else if count >= array.prefix.len().max(FEW_ITEMS)
                && array.items.unchecked.meets(Kinds::DIGITS)
                && self.source.kind()? == Kind::Number
            {
                let passed =
                    self.source.skip_numbers(array.items.unchecked.contains(Kinds::NUMBER));
                count += passed;
                self.progress.values += passed;
            }
            self.value(array.subschema(count))?;
            count += 1;
        }
        self.progress.depth_left += 1;
        if let Some(digests) = &mut digests {
            self.undecided |= !digests.all_differ();
        }
        require(array.length.place(count).is_eq())
    }

    /// Takes the digest of the item at the cursor, for `uniqueItems`.
    #[cfg_attr(not(built_for_size), inline(never))]
    fn note_item(&mut self, digests: &mut Digests) -> Walked {
        self.look_ahead(|walk| {
            match walk.source.kind()? {
                Kind::String => {
                    let text = walk.progress.string(&mut walk.source, &walk.limits)?;
                    digests.push_text(text.to_str(&mut Scratch::new()));
                }
                Kind::Number => digests.push_number(&walk.source.number()?),
                _ => digests.push_other(),
            }
            Ok(())
        })
    }
}

impl KeyContext<'_, '_> {
    /// The subschema for a key that the fast path cannot place: one that is escaped, repeated or undeclared,
    /// comes after the first 64, or must be tested by `patternProperties` or `propertyNames`.
    #[cfg_attr(not(built_for_size), inline(never))]
    #[cfg_attr(built_for_size, inline)]
    fn place(
        &mut self,
        key: &str,
        is_escaped: bool,
        others: &mut Option<OtherKeys>,
        unique_keys: bool,
    ) -> Walked<Subschema> {
        let (object, mut scratch) = (self.object, Scratch::new());
        let key = Text::with_escapes(key, is_escaped).unescaped(&mut scratch);
        let found = object.keys.find(key);
        match found {
            Some((index @ ..SeenKeys::BITS, _)) if self.seen.has(index) => {
                return Err(Stop::NeedsFullRead);
            }
            Some((index @ ..SeenKeys::BITS, _)) => self.seen.insert(index),
            Some((_, property)) => {
                others.get_or_insert_default().required += usize::from(property.required)
            }
            None => self.undeclared(key.raw())?,
        }
        if !unique_keys && found.is_none_or(|(index, _)| index >= SeenKeys::BITS) {
            others.get_or_insert_default().digests.push_text(key.raw());
        }
        let is_allowed = object.allows_name(key, self.shape, self.budget)?;
        *self.undecided |= is_allowed.is_none();
        require(is_allowed != Some(false))?;
        let (property, mut sole) = (found.map(|(_, property)| property), None);
        object.for_each_subschema(key.raw(), property, self.budget, |subschema| {
            // One value under two subschemas is rare enough to leave to the judge.
            *self.undecided |= sole.is_some();
            sole = Some(if sole.is_some() { Subschema::ANY } else { subschema });
        })?;
        Ok(sole.unwrap_or(object.additional))
    }

    /// Applies the rule for undeclared keys if this subschema is the object's only one.
    #[cfg_attr(built_for_size, inline)]
    fn undeclared(&mut self, key: &str) -> Walked {
        let Some(policy) = &self.shape.key_policy else { return Ok(()) };
        // The verdict on the empty key depends on its value.
        if self.has_siblings || *self.undecided || key.is_empty() {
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
}

impl OtherKeys {
    #[cfg_attr(not(built_for_size), inline(never))]
    #[cfg_attr(built_for_size, inline)]
    fn finish(&mut self, object: &Object, seen: SeenKeys) -> Walked {
        if !self.digests.all_differ() {
            return Err(Stop::NeedsFullRead);
        }
        require(seen.has_all_required(object, self.required))
    }
}
