//! Puts other people's text into messages, so that it stays text: cut to a sane length, and with
//! nothing in it that can hide, turn a line round, drive a terminal or pass for something else.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

use super::unicode::{is_invisible, looks_like_ascii, seems_ascii};
use crate::json::push_step;

/// Long enough for any name.
const LONGEST: usize = 200;

/// `text`, safe to show in a message or on a terminal: cut after 200 characters, with control,
/// invisible, direction-changing and look-alike characters written as `\u{43e}`.
pub fn escaped(text: &str) -> String {
    escaped_up_to(text, LONGEST)
}

/// [`escaped`], cut after `longest` characters.
#[doc(hidden)]
pub fn escaped_up_to(text: &str, longest: usize) -> String {
    let mut out = String::with_capacity(text.len().min(longest));
    escape(&mut out, &shortened(text, longest), false);
    out
}

/// [`escaped`], in double quotes.
pub(crate) fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len().min(LONGEST) + 2);
    push_quoted(&mut out, text);
    out
}

pub(crate) fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    escape(out, &shortened(text, LONGEST), true);
    out.push('"');
}

/// Text with all that is not ASCII escaped, for a name that is known to imitate another.
pub(crate) fn in_ascii(text: &str) -> String {
    let spell = |character: char| {
        if character.is_ascii() { character.into() } else { character.escape_unicode().to_string() }
    };
    text.chars().map(spell).collect()
}

fn shortened(text: &str, longest: usize) -> Cow<'_, str> {
    let end = (text.len() > longest).then(|| text.char_indices().nth(longest)).flatten();
    end.map_or(text.into(), |(end, _)| format!("{}...", &text[..end]).into())
}

fn escape(out: &mut String, text: &str, in_quotes: bool) {
    if !has_any(text, |byte| !matches!(byte, b' '..=b'~') | matches!(byte, b'"' | b'\\')) {
        return out.push_str(text);
    }
    for word in text.split_inclusive(|character: char| !character.is_alphabetic()) {
        // A Russian word has letters that look Latin too, but it cannot pass for a Latin word.
        let mut letters = word.chars().filter(|character| character.is_alphabetic());
        let is_foreign = !letters.clone().any(|letter| letter.is_ascii())
            && letters.any(|letter| !letter.nfkc().all(seems_ascii));
        for character in word.chars() {
            match character {
                '"' | '\\' if in_quotes => out.extend(['\\', character]),
                ' '..='~' => out.push(character),
                '\n' | '\r' | '\t' => out.extend(character.escape_default()),
                _ if is_deceptive(character, is_foreign) => {
                    _ = write!(out, "{}", character.escape_unicode())
                }
                _ => out.push(character),
            }
        }
    }
}

fn is_deceptive(character: char, in_foreign_word: bool) -> bool {
    use unicode_script::{Script, UnicodeScript};

    if in_foreign_word && character.is_alphabetic() {
        return is_invisible(character);
    }
    let is_unprintable = character.escape_debug().len() > 1;
    let is_accent = in_foreign_word && unicode_normalization::char::is_combining_mark(character);
    is_unprintable && !is_accent
        || is_invisible(character)
        || looks_like_ascii(character)
        || matches!(character.script(), Script::Cyrillic | Script::Greek)
}

/// The first `most` of `count` items, with commas, and how many more there are.
pub(crate) fn listed(items: impl Iterator<Item = String>, count: usize, most: usize) -> String {
    let mut out = String::with_capacity(64);
    for (index, item) in items.take(most).enumerate() {
        out.extend([if index == 0 { "" } else { ", " }, &item]);
    }
    if count > most {
        _ = write!(out, " and {} more", count - most);
    }
    out
}

/// One step of a JSON Pointer for a message, slash included. A long key is cut, so the pointer may
/// lead nowhere: do not look anything up by it.
pub(crate) fn shown_step(key: &str) -> String {
    let mut step = String::with_capacity(key.len().min(LONGEST) + 1);
    push_shown_step(&mut step, key);
    step
}

pub(crate) fn push_shown_step(pointer: &mut String, key: &str) {
    push_step(pointer, &shortened(key, LONGEST));
}

/// With no early exit, so that it is vectorised.
fn has_any(text: &str, test: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |any, byte| any | test(byte))
}

/// Bytes as lower-case hex digits.
pub(crate) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
