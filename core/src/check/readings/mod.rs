//! What a refused value or key stands for. The advice words a reading and a repair makes it, so the
//! two cannot disagree.

mod items;
mod keys;
mod misplaced;
mod places;
mod wrappers;

pub(super) use self::keys::{KeyReading, UnknownKey};
pub(super) use self::misplaced::Misplaced;
pub(super) use self::places::is_root_key;
use super::explain::{Expected, Finding, Problem};
use crate::budget::Budget;
use crate::json::{Fault, Limits, Number, Value, respell};
use crate::schema::{Kinds, Shape};
use crate::text::{is_words, same_but_for_style, sole};

/// How JSON and Python spell `null`.
pub(super) const NULL_WORDS: [&str; 2] = ["null", "None"];

/// The one thing that a refused value can stand for.
pub(super) enum Reading<'s> {
    /// A string that spells this value, in JSON or in Python.
    Quoted(Value<'static>),
    /// An integer where a string is taken.
    Digits,
    /// This enum value in another style, or as the boolean that it spells.
    Restyled(&'s str),
    /// One item without its array.
    Item,
    /// An object around its own key, as in `{"path": {"path": "a"}}`.
    SelfWrapped,
}

impl<'s> Reading<'s> {
    pub(super) fn of(
        shape: &'s Shape,
        finding: &Finding<'_, '_>,
        limits: Limits,
        budget: &Budget,
    ) -> Option<Self> {
        let (Problem::Type(subschemas) | Problem::Choice(_, subschemas)) = &finding.problem else {
            return None;
        };
        let (value, possible) = (finding.value, finding.possible(shape));
        let may_be_quoted = possible.without(Kinds::STRING | Kinds::NULL) != Kinds::NONE;
        let inner = may_be_quoted.then(|| unquote(value, limits)).flatten();
        if let Some(inner) = inner.filter(|inner| possible.meets(Kinds::of(inner))) {
            return Some(Self::Quoted(inner));
        }
        let expected = Expected::of(shape, subschemas);
        budget.spend(expected.cost()).ok()?;
        if let Some(sent) = value.as_str() {
            let alike = expected.words().filter(|word| same_but_for_style(word, sent));
            match sole(alike) {
                Some(word) => {
                    let word =
                        word.filter(|word| *word != sent && is_words(word) && is_words(sent));
                    return word.map(Self::Restyled);
                }
                None if NULL_WORDS.contains(&sent) && possible.meets(Kinds::NULL) => {
                    return Some(Self::Quoted(Value::Null));
                }
                None => {}
            }
        }
        if let Value::Bool(sent) = value
            && let Some(word) = sole(spellings(*sent, &expected))
        {
            return word.map(Self::Restyled);
        }
        let key = finding.key();
        if key.is_some_and(|key| value.get(key).is_some()) && !possible.meets(Kinds::OBJECT) {
            // For an array of objects, the inner key may also be a key of one item.
            let is_sure = !possible.meets(Kinds::ARRAY)
                || matches!(value.members(), [(_, Value::Array(_))])
                    && !items::declares(&expected, key?);
            if is_sure {
                return Some(Self::SelfWrapped);
            }
        }
        if Kinds::of(value) == Kinds::DIGITS && possible.meets(Kinds::STRING) {
            // Where a number or an array of numbers is taken too, one of those may have been meant.
            let is_sure = !(possible | expected.first_item().kinds()).meets(Kinds::NUMBER);
            return is_sure.then_some(Self::Digits);
        }
        // In an array of arrays, `[1, 2]` could be `[[1, 2]]` or `[[1], [2]]`.
        let is_item = matches!(finding.problem, Problem::Type(_))
            && possible.meets(Kinds::ARRAY)
            && items::is_one_item(key?, value, &expected, limits, budget);
        is_item.then_some(Self::Item)
    }
}

/// The listed words that spell a boolean, such as `"True"`.
pub(super) fn spellings<'s>(value: bool, expected: &Expected<'s>) -> impl Iterator<Item = &'s str> {
    let json = if value { "true" } else { "false" };
    expected.words().filter(move |word| word.eq_ignore_ascii_case(json))
}

/// Whether a refused value under an optional key may stand for "no value": `null`, `""`, or `"null"`
/// where neither a string nor `null` is taken.
pub(super) fn is_droppable(shape: &Shape, finding: &Finding<'_, '_>) -> bool {
    let spells_null = |text| {
        NULL_WORDS.contains(&text) && !finding.possible(shape).meets(Kinds::STRING | Kinds::NULL)
    };
    finding.is_optional()
        && (*finding.value == Value::Null
            || finding.value.as_str().is_some_and(|text| text.is_empty() || spells_null(text)))
}

/// Whether the text is a word that models write to mean no value.
pub(super) fn means_nothing(text: &str) -> bool {
    let words = ["", "null", "none", "nil", "undefined", "n/a"];
    words.iter().any(|word| text.trim_ascii().eq_ignore_ascii_case(word))
}

/// The array, object, number or boolean that a string spells, if reading it loses nothing.
pub(super) fn unquote(value: &Value<'_>, limits: Limits) -> Option<Value<'static>> {
    let text = value.as_str()?;
    let inner = match text.trim_ascii_start().as_bytes().first()? {
        b'{' | b'[' | b'(' => match Value::parse(text.as_bytes(), limits) {
            Ok(inner) => inner.into_owned(),
            Err(error) if matches!(error.fault, Fault::Syntax(_)) => {
                Value::parse(&respell(text.as_bytes())?.0, limits).ok()?.into_owned()
            }
            Err(_) => return None,
        },
        _ if matches!(text, "true" | "True") => true.into(),
        _ if matches!(text, "false" | "False") => false.into(),
        _ => Value::Number(Number::from_numeral(text)?),
    };
    // Most languages would hand such a number to the tool as a double.
    let loses_digits = |value: &Value<'_>| matches!(value, Value::Number(Number::Precise(_)));
    let is_exact = !inner.descendants().any(loses_digits);
    is_exact.then_some(inner)
}
