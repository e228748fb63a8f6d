//! Tells one item that lacks its array from a whole list in some other form.

use super::places::{Nodes, declared};
use super::{means_nothing, unquote};
use crate::budget::Budget;
use crate::check::explain::Expected;
use crate::json::{Limits, Value};
use crate::schema::Kinds;
use crate::text::{has_word, words_of_key};

/// How many of an object's keys are looked for in the schema of an item.
const MAX_COMPARED: usize = 16;
/// What parts or encloses the items of a list that is written as text.
const LIST_MARKS: &str = ",;|\n\r\t[]{}，；、";
/// Words that show text with blanks in it to be a phrase, and not items with blanks between them.
const LINKING_WORDS: &str = "the an of in on at to for from with about by into is are was were \
    has have this that how what why when where which who you your";
/// Keys whose items are free text, in the singular.
const FREE_TEXTS: &str = "query question message text prompt content observation note comment \
    description summary sentence statement fact instruction step task todo goal reason thought \
    answer finding suggestion recommendation";
/// Keys whose items are names that often have several words, in the singular.
const PROPER_NAMES: &str = "location city country place destination company artist author title";
/// Keys whose items are commonly written with blanks between them, and may be any word.
const WORD_LISTS: [&str; 9] =
    ["command", "cmd", "args", "argv", "arguments", "entrypoint", "fields", "columns", "words"];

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
    let value = decoded.as_ref().unwrap_or(value);
    match value {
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
            [(key, _), ..] if key.parse::<usize>().is_ok() => false,
            _ => kinds.meets(Kinds::OBJECT) && !could_be_map(value, &item),
        },
    }
}

/// Whether the items of `array` are objects that declare `key`.
pub(super) fn declares(array: &Expected<'_>, key: &str) -> bool {
    array.first_item().nodes().any(|node| node.object.keys.get(key).is_some())
}

/// Whether an object has none of the keys that an item declares. Each of its members may then stand
/// for an item, as in `{"a.txt": "one", "b.txt": "two"}` for a list of files.
fn could_be_map(object: &Value<'_>, item: &Expected<'_>) -> bool {
    let nodes: Nodes<'_> = item.nodes().filter(|node| node.possible.meets(Kinds::OBJECT)).collect();
    !nodes.is_empty()
        && nodes.iter().all(|node| !node.object.keys.is_empty() && node.applicators.is_empty())
        && object
            .members()
            .iter()
            .take(MAX_COMPARED)
            .all(|(key, _)| declared(&nodes, key).is_none())
}

fn could_be_list(key: &str, text: &str) -> bool {
    if means_nothing(text)
        || text.starts_with(['(', '\'', '<'])
        || text.contains(|mark| LIST_MARKS.contains(mark))
    {
        return true;
    }
    if !text.contains(|mark: char| mark == '"' || mark.is_whitespace()) {
        return false;
    }
    if has_word(key, &WORD_LISTS) {
        return true;
    }
    if is_about(key, FREE_TEXTS) {
        // A query may quote a phrase, but `"a" "b"` is a list.
        return !text.split('"').step_by(2).any(|outside| outside.contains(char::is_alphanumeric));
    }
    text.contains('"') || !is_phrase(key, text)
}

/// Whether text with blanks in it reads as one phrase or one name.
fn is_phrase(key: &str, text: &str) -> bool {
    let words = || text.split_whitespace();
    let is_link = |word: &str| LINKING_WORDS.split(' ').any(|own| own.eq_ignore_ascii_case(word));
    let is_sentence = words().count() > 2
        && text.strip_suffix(['.', '?', '!']).is_some_and(|it| it.ends_with(char::is_alphabetic));
    let is_name =
        is_about(key, PROPER_NAMES) && words().all(|it| it.chars().all(char::is_alphabetic));
    // In `de at ch`, the words are codes.
    let has_long_word = words().any(|word| word.len() > 3);
    let has_several = words().any(|it| matches!(it, "and" | "or" | "&") || it.starts_with('-'));
    (is_sentence || is_name || words().any(is_link)) && has_long_word && !has_several
}

/// Whether the key's last word is one of `nouns`, or its plural. `message_ids` is not about messages.
fn is_about(key: &str, nouns: &str) -> bool {
    let word = words_of_key(key).last().unwrap_or_default().to_ascii_lowercase();
    nouns.split(' ').any(|noun| {
        word.strip_suffix(b"s").unwrap_or(&word) == noun.as_bytes()
            || noun
                .strip_suffix('y')
                .is_some_and(|stem| word.strip_suffix(b"ies") == Some(stem.as_bytes()))
    })
}
