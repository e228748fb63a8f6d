//! Tells one item that lacks its array from a whole list in some other form.

use super::{means_nothing, unquote};
use crate::budget::Budget;
use crate::check::explain::Expected;
use crate::json::{Limits, Value};
use crate::schema::Kinds;
use crate::text::has_word;

/// What parts or encloses the items of a list that is written as text.
const LIST_MARKS: &str = ",;|\n\r\t\"[]{}，；、";
/// Words that show text with blanks in it to be a phrase, and not items with blanks between them.
const LINKING_WORDS: [&str; 16] = [
    "the", "an", "of", "in", "on", "at", "to", "for", "from", "with", "about", "is", "are", "how",
    "what", "why",
];
/// Keys whose items are phrases, so that a blank does not part them.
const PHRASES: [&str; 16] = [
    "query",
    "queries",
    "question",
    "questions",
    "message",
    "messages",
    "text",
    "texts",
    "prompt",
    "prompts",
    "content",
    "contents",
    "location",
    "locations",
    "city",
    "cities",
];
/// Keys whose items are the words of a command line.
const COMMANDS: [&str; 6] = ["command", "cmd", "args", "argv", "arguments", "entrypoint"];

/// Whether `value`, sent under `key` where `array` is expected, can only be the array's one item.
pub(super) fn is_one_item(
    key: &str,
    value: &Value<'_>,
    array: &Expected<'_>,
    limits: Limits,
    budget: &Budget,
) -> bool {
    let item = array.first_item();
    if budget.spend(item.cost()).is_err() {
        return false;
    }
    let kinds = item.kinds();
    let decoded = if kinds.meets(Kinds::STRING) { None } else { unquote(value, limits) };
    match decoded.as_ref().unwrap_or(value) {
        Value::Null | Value::Array(_) => false,
        Value::Number(number) => {
            let own = Kinds::of_number(number);
            kinds.meets(own) || own == Kinds::DIGITS && kinds.meets(Kinds::STRING)
        }
        Value::String(text) => {
            let is_listed = item.words().any(|word| word == text);
            is_listed || kinds.meets(Kinds::STRING) && !could_be_list(key, text)
        }
        // Where any item is taken, these more likely mean something else, such as "all" or a map.
        Value::Bool(_) | Value::Object(_) if item.is_anything() => false,
        Value::Bool(_) => kinds.meets(Kinds::BOOL),
        Value::Object(members) => match &members[..] {
            [] => false,
            // These are how XML and forms write a list: `{"item": [...]}` and `{"0": ...}`.
            [(key, Value::Array(_))] => declares(array, key),
            [(key, _), ..] => kinds.meets(Kinds::OBJECT) && key.parse::<usize>().is_err(),
        },
    }
}

/// Whether the items of `array` are objects that declare `key`.
pub(super) fn declares(array: &Expected<'_>, key: &str) -> bool {
    array.first_item().nodes().any(|node| node.object.keys.get(key).is_some())
}

fn could_be_list(key: &str, text: &str) -> bool {
    if means_nothing(text) || text.starts_with(['(', '\'', '<']) {
        return true;
    }
    let is_phrase = || {
        let words = || text.split_whitespace();
        let is_link = |word: &str| LINKING_WORDS.iter().any(|own| own.eq_ignore_ascii_case(word));
        // In `message_ids`, the last word says what the items are.
        let last_word = key.rsplit(['_', '-']).next().unwrap_or(key);
        (PHRASES.iter().any(|own| own.eq_ignore_ascii_case(last_word)) || words().any(is_link))
            && !words().any(|word| matches!(word, "and" | "or" | "&") || word.starts_with('-'))
            && !has_word(key, &COMMANDS)
    };
    text.contains(|mark| LIST_MARKS.contains(mark))
        || text.contains(char::is_whitespace) && !is_phrase()
}
