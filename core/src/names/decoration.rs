//! What models wrap around a name: blanks, quotes, chat-template tokens, prefixes of their own, and
//! the arguments themselves.

use std::borrow::Cow;

/// Each token's opening and closing.
const TOKENS: [(&str, &str); 6] = [
    ("<|", "|>"),
    ("<｜", "｜>"),
    ("<tool_call", ">"),
    ("</", ">"),
    ("[TOOL_CALLS", "]"),
    ("[ARGS", "]"),
];
/// What follows a token in the Harmony format and is no part of the name.
const CHANNELS: [&str; 5] = ["commentary", "analysis", "final", "json", "assistant"];
const PREFIXES: [&str; 3] = ["functions.", "default_api.", "default_api:"];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Undecorated<'n> {
    /// The name without what is around it, but for a prefix.
    pub(crate) name: &'n str,
    pub(crate) had_token: bool,
    /// Whether quotes, brackets or arguments were stuck to it.
    pub(crate) had_extras: bool,
    /// Whether what was cut off is surely neither another name nor a part of the call.
    pub(crate) is_certain: bool,
}

impl<'n> Undecorated<'n> {
    /// The name without a prefix that models are known to add, if it has one.
    pub(crate) fn unprefixed(self) -> Option<&'n str> {
        PREFIXES.iter().find_map(|prefix| self.name.strip_prefix(prefix))
    }
}

pub(crate) fn undecorated(sent: &str) -> Undecorated<'_> {
    if plain_length(sent) == sent.len() {
        return Undecorated { name: sent, had_token: false, had_extras: false, is_certain: true };
    }
    let end = sure_arguments_start(sent).unwrap_or(sent.len());
    let (mut name, mut had_token, mut is_certain) = ("", false, true);
    let mut rest = Some(&sent[..end]);
    while let Some(text) = rest {
        let (before, after) = split_at_token(text);
        match before.trim_ascii() {
            piece if name.is_empty() => name = piece,
            piece => {
                is_certain &= piece.split_ascii_whitespace().all(|word| CHANNELS.contains(&word))
            }
        }
        had_token |= after.is_some();
        rest = after;
    }
    // Kimi's template numbers each call, as in `functions.search:0`.
    if let Some((start, number)) = name.rsplit_once(':')
        && start.starts_with("functions.")
        && number.parse::<u32>().is_ok()
    {
        (name, had_token) = (start, true);
    }
    let unquoted = name.trim_matches(['`', '"', '\'']);
    let had_extras = end < sent.len() || unquoted != name;
    Undecorated { name: unquoted, had_token, had_extras, is_certain: is_certain && !had_extras }
}

/// The name as it may be repeated: without the values of any arguments that are stuck to it.
pub(crate) fn without_values(sent: &str) -> Cow<'_, str> {
    match arguments_start(sent) {
        Some((at, mark)) if !sent[at..].trim_matches(['(', ')', '{', '}', '?', ' ']).is_empty() => {
            format!("{}{mark}...", &sent[..at]).into()
        }
        _ => sent.into(),
    }
}

/// [`arguments_start`], unless what follows could be more of a name, as in `get weather`.
fn sure_arguments_start(sent: &str) -> Option<usize> {
    let opens = |at: &usize| {
        matches!(&sent.as_bytes()[*at..], [b'(' | b'{', ..] | [b'<', b'a', b'r', b'g', b'_', ..])
    };
    (0..sent.len()).find(opens).or_else(|| {
        let (at, mark) = arguments_start(sent)?;
        (matches!(mark, '?' | '\n' | '\r') || sent[at..].contains(['=', '"'])).then_some(at)
    })
}

/// Where something that may be arguments begins, and its first character: as in `find(q=1)`,
/// `find?q=1`, `find q=1`, `find: secret` and `find[ARGS]secret`.
fn arguments_start(sent: &str) -> Option<(usize, char)> {
    let mut at = plain_length(sent);
    let (mut has_name, mut follows_token) = (at > 0, false);
    while let Some(character) = sent[at..].chars().next() {
        let rest = &sent[at..];
        if let Some(after) = after_token(rest) {
            let is_closed = !after.is_empty() || rest.ends_with(['>', ']']);
            if has_name && !is_closed {
                return Some((at, character));
            }
            (follows_token, at) = (has_name, sent.len() - after.len());
            continue;
        }
        let word = || rest.split(|next: char| !next.is_ascii_alphabetic()).next().unwrap_or("");
        if follows_token && (CHANNELS.contains(&word()) || character.is_whitespace()) {
            at += word().len().max(character.len_utf8());
            continue;
        }
        let is_quote = matches!(character, '`' | '"' | '\'');
        let ends_name = || {
            let after = split_at_token(rest).0;
            after.trim_matches(|c: char| c.is_whitespace() || "`\"'".contains(c)).is_empty()
        };
        let starts_arguments = match character {
            '(' | '{' => true,
            _ if !has_name => false,
            '?' | '=' | '[' | '<' | ',' | ';' | '&' | '#' | '|' | '（' | '：' => true,
            _ if character.is_whitespace() || character.is_control() || is_quote => !ends_name(),
            _ => follows_token,
        };
        if starts_arguments {
            return Some((at, if character.is_alphanumeric() { ' ' } else { character }));
        }
        has_name |= !character.is_whitespace() && !is_quote;
        at += character.len_utf8();
    }
    None
}

/// How many bytes at the start are letters, digits, `_`, `-` or `.`. In most names, all are.
fn plain_length(sent: &str) -> usize {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    sent.bytes().take_while(is_plain).count()
}

/// The text before the first token and, if there is one, the text after it.
fn split_at_token(text: &str) -> (&str, Option<&str>) {
    let mut openings = text.match_indices(['<', '[']);
    let token = openings.find_map(|(at, _)| Some((at, after_token(&text[at..])?)));
    token.map_or((text, None), |(at, after)| (&text[..at], Some(after)))
}

/// What follows the token, if the text begins with one.
fn after_token(text: &str) -> Option<&str> {
    let (open, close) = TOKENS.iter().find(|(open, _)| text.starts_with(open))?;
    Some(text[open.len()..].split_once(close).map_or("", |(_, after)| after))
}
