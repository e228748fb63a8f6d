//! Small rewrites of a pattern's text. Translating the dialect is left to jsonschema.

const LOOKAROUNDS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

/// One character, escape or lookaround opener.
#[derive(Clone, Copy)]
struct Piece<'p> {
    text: &'p str,
    /// The pattern from this piece on.
    rest: &'p str,
    in_class: bool,
}

impl Piece<'_> {
    fn is(self, text: &str) -> bool {
        !self.in_class && self.text == text
    }

    fn is_lookaround(self) -> bool {
        LOOKAROUNDS.contains(&self.text)
    }

    fn is_backreference(self) -> bool {
        !self.in_class && matches!(self.text.as_bytes(), [b'\\', b'1'..=b'9' | b'k', ..])
    }

    /// What stands between this brace and the next, if it is made like a count.
    fn count(&self) -> Option<&str> {
        let (inside, _) =
            self.rest.strip_prefix('{').filter(|_| !self.in_class)?.split_once('}')?;
        let is_count = inside.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b' '));
        (is_count && inside.bytes().any(|byte| byte.is_ascii_digit())).then_some(inside)
    }
}

fn pieces(pattern: &str) -> impl Iterator<Item = Piece<'_>> {
    let (mut rest, mut in_class) = (pattern, false);
    std::iter::from_fn(move || {
        let through = |close| rest.find(close).map_or(2, |at: usize| at + 1);
        let opener = LOOKAROUNDS.iter().find(|opener| !in_class && rest.starts_with(**opener));
        let length = match rest.as_bytes() {
            [b'\\', b'p' | b'P' | b'u', b'{', ..] => through('}'),
            [b'\\', b'k', b'<', ..] => through('>'),
            [b'\\', ..] => rest.chars().take(2).map(char::len_utf8).sum(),
            _ => opener.map_or(rest.chars().next()?.len_utf8(), |opener| opener.len()),
        };
        let text = &rest[..length];
        let piece = Piece { text, rest, in_class };
        in_class = if in_class { text != "]" } else { text == "[" };
        rest = &rest[length..];
        Some(piece)
    })
}

/// The pattern with the spellings that only JavaScript's old mode accepts made plain, if it has
/// any: `\<`, `\>`, a hyphen beside a class escape (`[\w-.]`), and a brace that starts no count.
pub(in crate::schema) fn respell(pattern: &str) -> Option<String> {
    let is_class_escape =
        |text: &str| matches!(text.as_bytes(), [b'\\', letter, ..] if b"dswpDSWP".contains(letter));
    let (mut out, mut previous) = (String::new(), "");
    for piece in pieces(pattern) {
        let after = &piece.rest[piece.text.len()..];
        let is_inner = piece.in_class && !matches!(previous, "[" | "^") && !after.starts_with(']');
        out.push_str(match piece.text {
            r"\<" | r"\>" => &piece.text[1..],
            "-" if is_inner && (is_class_escape(previous) || is_class_escape(after)) => r"\-",
            "{" if !piece.in_class && piece.count().is_none() => r"\{",
            text => text,
        });
        previous = piece.text;
    }
    (out != pattern).then_some(out)
}

/// `a{,3}` and `a{1, 3}` are counts to some engines and plain text to JavaScript.
pub(super) fn has_ambiguous_count(pattern: &str) -> bool {
    let is_ambiguous = |count: &str| count.starts_with(',') || count.contains(' ');
    pieces(pattern).any(|piece| piece.count().is_some_and(is_ambiguous))
}

pub(super) fn lookarounds(pattern: &str) -> usize {
    pieces(pattern).filter(|piece| piece.is_lookaround()).count()
}

pub(in crate::schema) fn backtracks(pattern: &str) -> bool {
    pieces(pattern).any(|piece| piece.is_lookaround() || piece.is_backreference())
}

/// `^(?=A)(?!B)C` as `^A`, `^B` and `^C`, each with whether it must match. Any other pattern is
/// its own single part.
pub(super) fn split_lookaheads(pattern: &str) -> Vec<(String, bool)> {
    let whole = || vec![(pattern.to_owned(), true)];
    let Some(mut rest) = pattern.strip_prefix('^') else {
        return whole();
    };
    let mut parts = Vec::new();
    while let Some(inside) = rest.strip_prefix("(?=").or_else(|| rest.strip_prefix("(?!")) {
        let Some(end) = find_at_top_level(inside, ")") else {
            return whole();
        };
        parts.push((format!("^(?:{})", &inside[..end]), rest.starts_with("(?=")));
        rest = &inside[end + 1..];
    }
    let is_loose = ["|", ")"].iter().any(|piece| find_at_top_level(rest, piece).is_some());
    if parts.is_empty() || is_loose || rest.starts_with(['*', '+', '?', '{']) {
        return whole();
    }
    parts.push((format!("^{rest}"), true));
    parts
}

fn find_at_top_level(pattern: &str, wanted: &str) -> Option<usize> {
    let mut depth = 0;
    let found = pieces(pattern).find(|&piece| {
        let is_wanted = depth == 0 && piece.is(wanted);
        depth += i32::from(piece.is("(") || piece.is_lookaround()) - i32::from(piece.is(")"));
        is_wanted
    })?;
    Some(pattern.len() - found.rest.len())
}

/// A pattern of the same size that a linear engine can compile, to measure it by.
pub(super) fn without_backtracking(pattern: &str) -> String {
    let plain = pieces(pattern).map(|piece| match piece {
        _ if piece.is_lookaround() => "(?:",
        _ if piece.is_backreference() => "x",
        _ => piece.text,
    });
    plain.collect()
}

/// The backtracking engine takes `é` for a word character; ECMA-262 does not.
pub(in crate::schema) fn with_ascii_boundaries(pattern: &str) -> String {
    let spelt = pieces(pattern).map(|piece| match piece {
        _ if piece.is(r"\b") => r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))",
        _ if piece.is(r"\B") => r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))",
        _ => piece.text,
    });
    spelt.collect()
}
