//! What models wrap around a name: blanks, quotes, chat-template tokens, prefixes of their own, and
//! the arguments themselves.

use std::borrow::Cow;

/// Each token's opening and closing.
const TOKENS: [(&str, &str); 11] = [
    ("<|", ">"),
    ("<｜", "｜>"),
    ("<tool_call", ">"),
    ("<tool_sep", ">"),
    ("<think", ">"),
    ("<end_of_turn", ">"),
    ("<eos", ">"),
    ("<function", "="),
    ("</", ">"),
    ("[TOOL_CALLS", "]"),
    ("[ARGS", "]"),
];
/// The tokens after which the Harmony format has a word of its own, which models often garble.
const LABEL_TOKENS: [&str; 2] = ["<|channel|>", "<|constrain|>"];
/// What follows a token in the Harmony format and is no part of the name.
const CHANNELS: [&str; 5] = ["commentary", "analysis", "final", "json", "assistant"];
/// What templates put before the token that comes before a name.
const ROLES: [&str; 3] = ["assistant", "functions", "function"];
const PREFIXES: [&str; 5] =
    ["functions.", "functions/", "functions:", "default_api.", "default_api:"];

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Undecorated<'n> {
    /// The name without what is around it, but for a prefix.
    pub(crate) name: &'n str,
    pub(crate) had_token: bool,
    /// Whether quotes, brackets or arguments were stuck to it.
    pub(crate) had_extras: bool,
    /// Whether what was cut off is surely no part of the call, nor another name unless `label` is.
    pub(crate) is_certain: bool,
    /// A word that stood where the template has a role or a channel, but may be a tool's name.
    pub(crate) label: Option<&'n str>,
}

impl<'n> Undecorated<'n> {
    /// The name without a prefix that models are known to add, if it has one.
    pub(crate) fn unprefixed(self) -> Option<&'n str> {
        unprefixed(self.name)
    }

    /// The name without a prefix, and without what the template has left stuck to its end, as in
    /// `searchjson<|channel|>` or `search?<|channel|>`. `None` if nothing is stuck there.
    pub(crate) fn stem(self) -> Option<&'n str> {
        let name = self.unprefixed().unwrap_or(self.name);
        let mut stem = if self.had_token { name.trim_end_matches(is_stray_mark) } else { name };
        while let Some(rest) = stem.strip_suffix("json").or_else(|| stem.strip_suffix("commentary"))
        {
            stem = rest.trim_end_matches(is_stray_mark);
        }
        // With no other sign of a template, `readjson` may be a tool that reads JSON.
        let is_sure = self.had_token || name.contains("commentary") || stem.contains(['_', '-']);
        (is_sure && stem.len() < name.len() && !stem.ends_with(['_', '-'])).then_some(stem)
    }

    /// Takes in the text between two tokens. `token` is all that was sent from the first of them on.
    fn read_piece(&mut self, piece: &'n str, token: &str, is_last: bool) {
        // Harmony addresses a call as `commentary to=functions.search`.
        let addressed = piece.split_once("to=").filter(|(before, _)| is_filler(before));
        let piece = addressed.map_or(piece, |(_, name)| name).trim_ascii();
        let is_label = addressed.is_none() && LABEL_TOKENS.iter().any(|own| token.starts_with(own));
        self.had_token |= addressed.is_some();
        if self.name.is_empty() {
            if !is_last && ROLES.contains(&piece) {
                self.label = Some(piece);
            } else if !(is_label && is_filler(piece)) {
                self.name = piece;
            }
            return;
        }
        let local = |name| unprefixed(name).unwrap_or(name);
        if is_filler(piece) || ROLES.contains(&piece) || local(piece) == local(self.name) {
            return;
        }
        for word in piece.split_whitespace().filter(|word| !is_filler(word)) {
            let word = word.trim_matches(is_stray_mark);
            let is_word = word.starts_with(char::is_alphabetic)
                && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            let is_only_label = self.label.replace(word).is_none_or(|earlier| earlier == word);
            self.is_certain &= is_label && is_word && is_only_label;
        }
    }
}

fn unprefixed<'n>(name: &'n str) -> Option<&'n str> {
    // A model that sees its own call in the history may add the prefix once more.
    let strip = |name: &&'n str| PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
    std::iter::successors(strip(&name), strip).last()
}

fn is_stray_mark(character: char) -> bool {
    matches!(character, ' ' | '…')
        || character.is_ascii_punctuation() && !matches!(character, '_' | '-')
}

/// Whether the text is nothing but marks and the names of channels, as `commentaryjson` is.
fn is_filler(mut text: &str) -> bool {
    loop {
        text = text.trim_start_matches(|c: char| {
            c.is_ascii_punctuation() || c.is_whitespace() || c == '…'
        });
        let begins =
            |word: &&&str| text.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word));
        match CHANNELS.iter().find(begins) {
            Some(word) => text = &text[word.len()..],
            None => return text.is_empty(),
        }
    }
}

pub(crate) fn undecorated(sent: &str) -> Undecorated<'_> {
    let mut bare = Undecorated { is_certain: true, ..Undecorated::default() };
    if plain_length(sent) == sent.len() {
        return Undecorated { name: sent, ..bare };
    }
    let (mut rest, mut token) = (Some(sent), "");
    while let Some(text) = rest {
        let (piece, after) = split_at_token(text);
        bare.read_piece(piece, token, after.is_none());
        bare.had_token |= after.is_some();
        (rest, token) = (after, &text[piece.len()..]);
    }
    if bare.name.is_empty() {
        bare.name = bare.label.take().unwrap_or_default();
    }
    let whole = bare.name;
    let (mut name, arguments) = whole.split_at(sure_arguments_start(whole).unwrap_or(whole.len()));
    // Kimi's template numbers each call, as in `functions.search:0`.
    if let Some((start, number)) = name.rsplit_once(':')
        && (bare.had_token || start.starts_with("functions."))
        && number.parse::<u32>().is_ok()
    {
        (name, bare.had_token) = (start, true);
    }
    bare.name = name.trim_ascii().trim_matches(['`', '"', '\'']);
    let has_marks = !arguments.is_empty() || bare.name != name;
    bare.had_extras = if bare.had_token { !is_filler(arguments) } else { has_marks };
    bare.is_certain &= !bare.had_extras;
    bare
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
