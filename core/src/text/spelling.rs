//! How two spellings of a name, a key or an enum value relate.

use std::borrow::Cow;

use rapidfuzz::distance::osa;
use smallvec::SmallVec;

use crate::budget::{Budget, Exhausted};
use crate::sort::Arrange;

/// Text that is longer than this is taken for a sentence, and has no near misses.
const MAX_BYTES: usize = 256;
/// Shorter keys differ by one letter on purpose, as `id` and `ip` do.
const SHORTEST_WITH_TYPOS: usize = 4;

type Letters = SmallVec<[u8; 64]>;

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b'_' | b'-' | b' ' | b'.' | b'/' | b':')
}

/// `text` without its style: ASCII in lower case, and no separators between words. One at either
/// end (`-created`, `A-`) or between digits (`1.5`) has a meaning, and stays.
pub(crate) fn unstyled(text: &str) -> Letters {
    let (mut letters, mut length) = (Letters::from_slice(text.as_bytes()), 0usize);
    let (out, mut rest) = (&mut letters[..], text.as_bytes());
    while let Some((&byte, after)) = rest.split_first() {
        if !is_separator(&byte) {
            out[length] = byte.to_ascii_lowercase();
            (length, rest) = (length + 1, after);
            continue;
        }
        let (run, after) = rest.split_at(rest.iter().take_while(|byte| is_separator(byte)).count());
        let kept = match (out[..length].last(), after.first()) {
            (Some(b'0'..=b'9'), Some(b'0'..=b'9')) if matches!(run, b"-" | b" " | b"__") => b"_",
            (Some(b'0'..=b'9'), Some(b'0'..=b'9')) | (None, _) | (_, None) => run,
            _ => &[],
        };
        out[length..].iter_mut().zip(kept).for_each(|(slot, byte)| *slot = *byte);
        (length, rest) = (length + kept.len(), after);
    }
    letters.truncate(length);
    letters
}

pub(crate) fn same_but_for_style(left: &str, right: &str) -> bool {
    left.len().max(right.len()) <= MAX_BYTES
        && alphabet(left.as_bytes()) == alphabet(right.as_bytes())
        && unstyled(left) == unstyled(right)
}

/// [`same_but_for_style`], with case as Go's JSON reader ignores it: by Unicode's simple folding,
/// under which the Kelvin sign is a `k` and the long `ſ` an `s`.
pub(crate) fn same_key_but_for_style(left: &str, right: &str) -> bool {
    let letters =
        |key: &str| if key.is_ascii() { unstyled(key) } else { unstyled(&case_folded(key)) };
    letters(left) == letters(right)
}

pub(crate) fn case_folded(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return text.into();
    }
    text.chars().map(fold_case).collect()
}

fn fold_case(character: char) -> char {
    fn single(mut mapped: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if mapped.len() == 1 { mapped.next() } else { None }
    }
    // The Turkish dotless `ı` has `I` for its capital, but is not folded with it.
    if character.is_ascii() || character == 'ı' {
        return character.to_ascii_lowercase();
    }
    let upper = single(character.to_uppercase()).unwrap_or(character);
    single(upper.to_lowercase()).unwrap_or(upper)
}

/// A quick hash that is equal for two keys if they are the [`same_key_but_for_style`].
pub(crate) fn style_digest(key: &str) -> u16 {
    let letters =
        key.chars().filter(|&letter| !letter.is_ascii() || !is_separator(&(letter as u8)));
    letters
        .fold(0, |digest, letter| digest.wrapping_mul(131).wrapping_add(fold_case(letter) as u16))
}

/// Whether `text` is a word or a phrase: three or more letters, and nothing else but blanks, `_`
/// and `-` between them. In other text, such as `1M` or `name,-date`, style may carry meaning.
pub(crate) fn is_words(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.ends_with(char::is_alphabetic)
        && text.chars().all(|letter| letter.is_alphabetic() || matches!(letter, ' ' | '_' | '-'))
        && text.chars().filter(|letter| letter.is_alphabetic()).count() >= 3
}

/// The words of a key in any style, and each other byte between them: `not` and `In` for `notIn`.
pub(crate) fn words_of_key(key: &str) -> impl Iterator<Item = &[u8]> {
    key.as_bytes().chunk_by(|left, right| {
        left.is_ascii_alphabetic()
            && (right.is_ascii_lowercase()
                || right.is_ascii_uppercase() && left.is_ascii_uppercase())
    })
}

/// Whether one of the words of a key is among `words`, in any case.
pub(crate) fn has_word(key: &str, words: &[&str]) -> bool {
    words_of_key(key).any(|own| words.iter().any(|word| own.eq_ignore_ascii_case(word.as_bytes())))
}

/// Edits between two spellings, a swap of neighbours counting as one, if there are at most `most`.
pub(crate) fn edits(left: &[u8], right: &[u8], most: usize) -> Option<usize> {
    // One edit takes at most one letter out of the set that is used, and puts at most one in.
    let used = |letters: &[u8]| letters.iter().fold(0u64, |set, letter| set | 1 << (letter % 64));
    if left.len().abs_diff(right.len()) > most
        || (used(left) ^ used(right)).count_ones() as usize > 2 * most
    {
        return None;
    }
    let args = osa::Args::default().score_cutoff(most);
    osa::distance_with_args(left.iter().copied(), right.iter().copied(), &args)
}

/// The `undeclared` rule's test, for one key that was sent.
pub(crate) struct NearMisses(Option<(Letters, u32)>);

impl NearMisses {
    pub(crate) fn of(key: &str) -> Self {
        Self((key.len() <= MAX_BYTES).then(|| (as_read(key), alphabet(key.as_bytes()))))
    }

    /// Whether the key is `declared` in another style, or with one letter wrong. `line2` is not a
    /// typo for `line1`, nor `_meta` for `meta`.
    pub(crate) fn has(&self, declared: &str, budget: &Budget) -> Result<bool, Exhausted> {
        let Some((sent, sent_alphabet)) = self.0.as_ref().filter(|_| declared.len() <= MAX_BYTES)
        else {
            return Ok(false);
        };
        budget.spend(2 + declared.len() / 2)?;
        if (sent_alphabet ^ alphabet(declared.as_bytes())).count_ones() > 2 {
            return Ok(false);
        }
        budget.spend(4 * Budget::STEP + declared.len() + sent.len())?;
        let declared = as_read(declared);
        let is_mark = |byte: &&u8| !byte.is_ascii_alphabetic();
        Ok(*sent == declared
            || declared.len() >= SHORTEST_WITH_TYPOS
                && sent.iter().filter(is_mark).eq(declared.iter().filter(is_mark))
                && edits(sent, &declared, 1).is_some())
    }
}

/// One bit for each ASCII letter that is used.
fn alphabet(text: &[u8]) -> u32 {
    const BITS: [u32; 256] = {
        let (mut bits, mut byte) = ([0; 256], 0);
        while byte < 128 {
            bits[byte] = ((byte as u8).is_ascii_alphabetic() as u32) << (byte % 32);
            byte += 1;
        }
        bits
    };
    text.iter().fold(0, |set, &byte| set | BITS[usize::from(byte)])
}

/// [`unstyled`], as a reader takes it: without blanks around it, invisible characters, or case in
/// any script.
fn as_read(text: &str) -> Letters {
    if text.is_ascii() {
        return unstyled(text.trim());
    }
    let visible = text
        .trim()
        .chars()
        .filter(|&character| character.is_ascii() || !super::is_invisible(character));
    unstyled(&visible.flat_map(char::to_lowercase).collect::<String>())
}

fn most_typos(length: usize) -> usize {
    match length {
        ..4 => 0,
        4..9 => 1,
        9..16 => 2,
        _ => 3,
    }
}

/// The one candidate that a spelling matches, however often that comes. `None` if there is no
/// match, and `Some(None)` if the matches differ.
pub(crate) fn sole<T: PartialEq>(mut matches: impl Iterator<Item = T>) -> Option<Option<T>> {
    let first = matches.next()?;
    Some(matches.all(|other| other == first).then_some(first))
}

/// Up to three of `candidates` that `sent` may have been meant for, the likeliest first.
pub(crate) fn nearest<'c>(sent: &str, candidates: impl Iterator<Item = &'c str>) -> Vec<String> {
    const MOST_COMPARED: usize = 4096;
    let mut candidates =
        candidates.take(MOST_COMPARED).filter(|candidate| candidate.len() <= MAX_BYTES).peekable();
    if sent.len() > MAX_BYTES || candidates.peek().is_none() {
        return Vec::new();
    }
    let sent = as_read(sent);
    let sent_alphabet = alphabet(&sent);
    let distance = |candidate: &str| {
        // Most candidates have too many other letters to be a typo of it, or a part of it.
        let (ours, theirs) = (sent_alphabet, alphabet(candidate.as_bytes()));
        let (lacks, adds) = ((ours & !theirs).count_ones(), (theirs & !ours).count_ones());
        let most = most_typos(sent.len().max(candidate.len())) as u32;
        if lacks.min(adds) > 0 && lacks.max(adds) > most && candidate.is_ascii() {
            return None;
        }
        let candidate = as_read(candidate);
        let (short, long) =
            if sent.len() < candidate.len() { (&sent, &candidate) } else { (&candidate, &sent) };
        let is_part = || {
            long.starts_with(short) && !short.is_empty() && (short.len() >= 3 || long.len() <= 12)
                || short.len() >= 3 && long.ends_with(short)
                || short.len() >= 4
                    && long.windows(short.len()).any(|part| part[0] == short[0] && *part == **short)
        };
        // "5 minutes" is no typo for "45 minutes".
        let digits = |letters: &Letters| {
            letters.iter().copied().filter(u8::is_ascii_digit).collect::<Letters>()
        };
        let typos = edits(&sent, &candidate, most_typos(long.len()));
        let distance = typos.or_else(|| is_part().then(|| 4 + long.len() - short.len()))?;
        (digits(&sent).is_empty() || digits(&sent) == digits(&candidate)).then_some(distance)
    };
    let mut near: Vec<_> =
        candidates.filter_map(|candidate| Some((distance(candidate)?, candidate))).collect();
    near.arrange();
    near.dedup();
    // If some candidate differs only by style or a typo, the looser matches are left out.
    let loosest = match near.first() {
        Some((0, _)) => 0,
        Some((1..=3, _)) => 3,
        _ => usize::MAX,
    };
    let close = near.into_iter().take(3).filter(|(distance, _)| *distance <= loosest);
    close.map(|(_, candidate)| candidate.to_owned()).collect()
}
