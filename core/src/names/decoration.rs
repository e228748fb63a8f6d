//! What models wrap around a name: blanks, chat-template tokens and prefixes of their own.

/// Each token's opening and closing.
const TOKENS: [(&str, &str); 7] = [
    ("<|", "|>"),
    ("<｜", "｜>"),
    ("<tool_call", ">"),
    ("</", ">"),
    ("<arg_key", ">"),
    ("[TOOL_CALLS", "]"),
    ("[ARGS", "]"),
];
/// What follows a token in the Harmony format and is no part of the name.
const CHANNELS: [&str; 5] = ["", "commentary", "analysis", "final", "json"];
const PREFIXES: [&str; 3] = ["functions.", "default_api.", "default_api:"];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Undecorated<'n> {
    /// The name without blanks and tokens.
    pub(crate) name: &'n str,
    pub(crate) had_token: bool,
    /// Whether what was cut off is surely not another name.
    pub(crate) is_certain: bool,
}

impl<'n> Undecorated<'n> {
    /// The name without a prefix that models are known to add, if it has one.
    pub(crate) fn unprefixed(self) -> Option<&'n str> {
        PREFIXES.iter().find_map(|prefix| self.name.strip_prefix(prefix))
    }
}

pub(crate) fn undecorated(sent: &str) -> Undecorated<'_> {
    let mut result = Undecorated { name: "", had_token: false, is_certain: true };
    let mut rest = Some(sent);
    while let Some(text) = rest {
        let (before, after) = split_at_token(text);
        match before.trim_ascii() {
            piece if result.name.is_empty() => result.name = piece,
            piece => result.is_certain &= CHANNELS.contains(&piece),
        }
        result.had_token |= after.is_some();
        rest = after;
    }
    result
}

/// The text before the first token and, if there is one, the text after it.
fn split_at_token(text: &str) -> (&str, Option<&str>) {
    let token = text.match_indices(['<', '[']).find_map(|(at, _)| {
        let (open, close) = TOKENS.iter().find(|(open, _)| text[at..].starts_with(open))?;
        Some((at, text[at + open.len()..].split_once(close).map_or("", |(_, after)| after)))
    });
    token.map_or((text, None), |(at, after)| (&text[..at], Some(after)))
}
