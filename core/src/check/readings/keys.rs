//! What a key that is not allowed stands for.

use foldhash::HashSet;

use super::misplaced::{Misplaced, misplaced};
use super::unquote;
use super::wrappers::{is_plain_wrapper, only_wraps};
use crate::budget::{Budget, Exhausted};
use crate::check::Check;
use crate::check::explain::{Expected, Finding};
use crate::json::Value;
use crate::schema::{Kinds, Object, Shape, Subschema};
use crate::text::{
    is_words, nearest, same_but_for_style, same_key_but_for_style, sole, style_digest,
};

/// A longer value is free text, and is not looked for among the values that other keys list.
const LONGEST_WORD: usize = 32;

/// What a key that is not allowed stands for.
pub(in crate::check) enum KeyReading<'s> {
    /// This declared key in another style. It is sure unless another fits too, or the key only
    /// looks like it.
    Restyled {
        declared: &'s str,
        is_sure: bool,
    },
    /// Another style of this declared key, which was sent as well.
    Repeated(&'s str),
    Unknown(UnknownKey<'s>),
}

/// A key that its object does not declare in any style.
pub(in crate::check) struct UnknownKey<'s> {
    /// The keys that the object does declare.
    pub(in crate::check) declared: Vec<&'s str>,
    /// Those of them that are absent and may have been meant, the likeliest first.
    pub(in crate::check) suggestions: Vec<String>,
    pub(in crate::check) misplaced: Option<Misplaced>,
    /// Whether `misplaced` is the only reading.
    pub(in crate::check) is_sure: bool,
    /// Whether nothing shows that the tool takes it under another name or in another place.
    pub(in crate::check) is_surplus: bool,
}

impl<'s> KeyReading<'s> {
    /// Reads the last key of the finding's path. `objects` declare the keys that are allowed, and
    /// `siblings` is the object that was sent.
    pub(in crate::check) fn of(
        check: &Check<'_>,
        root: &Value<'_>,
        finding: &Finding<'_, '_>,
        objects: &[&'s Object],
        siblings: &Value<'_>,
        budget: &Budget,
    ) -> Result<Self, Exhausted> {
        let key = finding.key().unwrap_or_default();
        let declared_count: usize = objects.iter().map(|object| object.keys.len()).sum();
        budget.spend(key.len() + declared_count + Budget::STEP * siblings.members().len())?;
        let digest = style_digest(key);
        let twins = (objects.iter())
            .flat_map(|object| object.keys.keys_where(|property| property.style == digest));
        let twins: Vec<_> = twins.filter(|twin| same_key_but_for_style(twin, key)).collect();
        if let Some(first) = twins.first() {
            let absent = twins.iter().find(|twin| siblings.get(twin).is_none());
            return Ok(absent.map_or(Self::Repeated(first), |declared| {
                let is_only = sole(twins.iter().copied()).flatten().is_some();
                Self::Restyled { declared, is_sure: is_only && same_but_for_style(declared, key) }
            }));
        }

        budget
            .spend(Budget::MEMO * declared_count + 4 * Budget::STEP * siblings.members().len())?;
        let sent: HashSet<_> = siblings.members().iter().map(|(key, _)| key.as_ref()).collect();
        let mut seen = HashSet::default();
        let declared = objects.iter().flat_map(|object| object.keys.iter()).map(|(key, _)| key);
        let declared: Vec<_> = declared.filter(|key| seen.insert(*key)).collect();
        let mut suggestions =
            nearest(key, declared.iter().copied().filter(|key| !sent.contains(key)));
        let decoded = unquote(finding.value, *check.limits);
        let (shape, wrapped) = (&check.schema.shape, decoded.as_ref().unwrap_or(finding.value));
        let is_empty_wrapper = *wrapped == Value::Object(Vec::new()) && is_plain_wrapper(key);
        let misplaced = misplaced(shape, root, &finding.path, wrapped, budget)
            .or(is_empty_wrapper.then_some(Misplaced::Wrapper(Vec::new())));
        budget.spend(0)?;
        match misplaced {
            Some(Misplaced::Flattened { .. }) => suggestions.clear(),
            None if suggestions.is_empty() => {
                let absent = objects.iter().flat_map(|object| object.keys.iter());
                let absent = absent.filter(|(key, _)| !sent.contains(key));
                let absent = absent.map(|(key, property)| (key, property.subschema));
                suggestions.extend(key_that_lists(finding.value, absent, shape, budget)?);
            }
            _ => {}
        }
        let could_take_value = |suggestion: &String| {
            let mut properties = objects.iter().filter_map(|object| object.keys.get(suggestion));
            let kinds = Kinds::of(finding.value) | Kinds::of(wrapped);
            properties.any(|property| shape.possible(property.subschema).meets(kinds))
        };
        let is_sure = match misplaced {
            Some(Misplaced::Flattened { is_sure, .. } | Misplaced::Elsewhere { is_sure, .. }) => {
                is_sure
            }
            Some(Misplaced::Wrapper(_)) => only_wraps(key, wrapped, siblings, objects),
            _ => false,
        } && !suggestions.iter().any(could_take_value);
        // A wrapper whose text is cut off or malformed still holds what the caller meant.
        let holds_arguments =
            wrapped.as_str().is_some_and(|text| text.trim_start().starts_with('{'))
                && is_plain_wrapper(key);
        let is_surplus = suggestions.is_empty()
            && matches!(misplaced, None | Some(Misplaced::OtherObject(_)))
            && !holds_arguments;
        Ok(Self::Unknown(UnknownKey { declared, suggestions, misplaced, is_sure, is_surplus }))
    }
}

/// The one of `keys` that lists a word like `value`: `type` for `"format": "jpg"`, if it lists `jpeg`.
fn key_that_lists<'s>(
    value: &Value<'_>,
    keys: impl Iterator<Item = (&'s str, Subschema)>,
    shape: &Shape,
    budget: &Budget,
) -> Result<Option<String>, Exhausted> {
    let is_word = |text: &&str| text.len() <= LONGEST_WORD && is_words(text) && !text.contains(' ');
    let Some(word) = value.as_str().filter(is_word) else { return Ok(None) };
    let mut listing = Vec::new();
    for (key, subschema) in keys.filter(|(_, subschema)| !subschema.is_leaf()) {
        let expected = Expected::of(shape, &[subschema]);
        budget.spend(expected.cost())?;
        listing.extend(nearest(word, expected.words()).first().map(|_| key));
    }
    Ok(sole(listing.into_iter()).flatten().map(String::from))
}
