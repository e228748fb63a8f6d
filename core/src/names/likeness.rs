//! How a wrong name relates to a real one. It depends on the two names alone, so that tools which
//! a view withholds cannot show through the suggestions.

use std::ops::Range;

use smallvec::SmallVec;

use super::abbreviations::written_out;
use crate::sort::Arrange;
use crate::text::edits;

/// Verbs, in groups that mean much the same. The groups that only read come first, and then those
/// that change things.
const VERBS: [&[&str]; 8] = [
    &["get", "fetch", "read", "retrieve", "show", "view", "display", "check", "load", "describe"],
    &["query", "list", "find", "search", "lookup"],
    &["create", "add", "new", "make", "insert", "write", "post", "generate", "save"],
    &["delete", "remove", "drop", "cancel", "clear", "destroy", "erase", "purge"],
    &["update", "edit", "set", "modify", "change", "patch", "put", "adjust"],
    &["move", "rename"],
    &["run", "execute", "exec", "start", "launch", "invoke", "call"],
    &["calculate", "calc", "compute", "estimate"],
];
const READING: Range<usize> = 0..2;
const CHANGING: Range<usize> = 2..6;
const FILLERS: [&str; 13] =
    ["a", "all", "an", "and", "api", "by", "for", "from", "of", "the", "to", "tool", "with"];

/// A name as its words, whatever its style.
pub(super) struct Words {
    /// The words in lower case, end to end.
    pub(super) letters: SmallVec<[u8; 64]>,
    pub(super) starts: SmallVec<[Start; 12]>,
}

#[derive(Clone, Copy)]
pub(super) struct Start {
    pub(super) at: u16,
    /// Whether `.`, `/`, `:` or `__` comes before the word, as after a namespace.
    pub(super) after_namespace: bool,
}

impl Words {
    pub(super) fn of(name: &str) -> Self {
        let mut words = Self { letters: SmallVec::new(), starts: SmallVec::new() };
        let (mut previous, mut after_namespace) = (' ', false);
        for (at, character) in name.char_indices() {
            if !character.is_alphanumeric() {
                after_namespace |=
                    matches!((previous, character), (_, '.' | '/' | ':') | ('_', '_'));
                previous = character;
                continue;
            }
            let ends_acronym = || name.as_bytes().get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if !previous.is_alphanumeric()
                || previous.is_ascii_digit() != character.is_ascii_digit()
                || character.is_ascii_uppercase()
                    && (!previous.is_ascii_uppercase() || ends_acronym())
            {
                words.starts.push(Start { at: words.letters.len() as u16, after_namespace });
            }
            if character.is_ascii() {
                words.letters.push(character.to_ascii_lowercase() as u8);
            } else {
                words.letters.extend_from_slice(character.to_lowercase().to_string().as_bytes());
            }
            (previous, after_namespace) = (character, false);
        }
        words
    }

    /// The letters from one word on.
    pub(super) fn tail(&self, word: usize) -> &[u8] {
        self.starts.get(word).map_or(&[], |start| &self.letters[start.at.into()..])
    }

    pub(super) fn word(&self, index: usize) -> &[u8] {
        let tail = self.tail(index);
        &tail[..tail.len() - self.tail(index + 1).len()]
    }

    pub(super) fn all(&self) -> Range<usize> {
        0..self.starts.len()
    }

    /// The words after the last namespace.
    fn local(&self) -> Range<usize> {
        self.starts.iter().rposition(|start| start.after_namespace).unwrap_or(0)..self.starts.len()
    }

    /// The place and the group of the first verb after the last namespace.
    fn verb(&self) -> Option<(usize, usize)> {
        // In `API-post-search`, `post` is the HTTP method.
        let is_method =
            |&word: &usize| self.word(word) == b"post" && self.word(word + 1) == b"search";
        let mut words = self.local().filter(|word| !is_method(word));
        words.find_map(|word| Some((word, verb_group(self.word(word))?)))
    }

    /// The words after the last namespace, with the verb first and no fillers, so that `issue_read`
    /// and `API-get-an-issue` line up.
    fn terms(&self) -> SmallVec<[&[u8]; 12]> {
        let mut words = self.list(self.local());
        if let Some((verb, _)) = self.verb() {
            words[..=verb - self.local().start].rotate_right(1);
        }
        words.retain(|word| !is_filler(word));
        words
    }

    /// The letters of the terms, without the verb or a plural's `s`, if there is a verb:
    /// `issue` for both `list_issues` and `issue_read`.
    pub(super) fn subject(&self) -> Option<SmallVec<[u8; 64]>> {
        let words = self.verb().map(|_| self.terms())?.into_iter().skip(1);
        Some(words.flat_map(|word| word.strip_suffix(b"s").unwrap_or(word)).copied().collect())
    }

    /// The later word from which on these words spell all of `other`.
    fn ending_in(&self, other: &Self) -> Option<Start> {
        let word = self.all().skip(1).find(|&word| *self.tail(word) == *other.letters)?;
        Some(self.starts[word])
    }

    fn list(&self, words: Range<usize>) -> SmallVec<[&[u8]; 12]> {
        words.map(|word| self.word(word)).collect()
    }
}

/// What differs between the name that was sent and a tool's, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// Only blanks or a chat-template token.
    Same,
    /// It is the tool's real name, in a view that gives it another.
    Renamed,
    Style,
    ExtraNamespace,
    MissingNamespace,
    OneTypo,
    Reordered,
    WrongNamespace,
    /// Words more at the start, with no sign that they are a namespace.
    ExtraStart,
    MissingStart,
    TwoTypos,
    /// The tool's name has in full what was sent in short.
    Abbreviated,
    KindredVerb,
    SharedWords,
    OtherVerb,
    FewerWords,
    /// The name that was sent only reads, and the tool changes things.
    OtherEffect,
}

impl Likeness {
    /// The loosest likeness that is still worth showing beside this one.
    pub(crate) fn loosest_shown_beside(self) -> Self {
        match self {
            Self::Same | Self::Renamed | Self::Style => self,
            Self::ExtraNamespace | Self::MissingNamespace => Self::MissingNamespace,
            Self::OneTypo | Self::Reordered | Self::WrongNamespace => Self::TwoTypos,
            // `add_tags` is offered `create_tags`, and then not `delete_tags` as well.
            Self::Abbreviated | Self::KindredVerb => Self::SharedWords,
            Self::OtherEffect => self,
            _ => Self::FewerWords,
        }
    }
}

/// A name that was sent, ready to be compared with many.
pub(crate) struct Query<'n> {
    name: &'n str,
    pub(super) words: Words,
}

impl<'n> Query<'n> {
    pub(crate) fn new(name: &'n str) -> Self {
        Self { name, words: Words::of(name) }
    }

    /// The name with its abbreviations written out, if it has any.
    pub(crate) fn written_out(&self) -> Option<String> {
        written_out(&self.words)
    }

    /// How the names are alike, if they are, and a distance that orders names of one likeness.
    pub(crate) fn compare(&self, name: &str) -> Option<(Likeness, usize)> {
        let real = Words::of(name);
        let (likeness, distance) = self.compare_words(name, &real)?;
        // `set_mode` is one letter from `get_mode`, but no caller that wants to read means it.
        let has_verb_in = |words: &Words, groups: Range<usize>| {
            words.verb().is_some_and(|(_, group)| groups.contains(&group))
        };
        let is_other_effect = likeness >= Likeness::OneTypo
            && likeness != Likeness::Reordered
            && has_verb_in(&self.words, READING)
            && has_verb_in(&real, CHANGING);
        Some((if is_other_effect { Likeness::OtherEffect } else { likeness }, distance))
    }

    fn compare_words(&self, name: &str, real: &Words) -> Option<(Likeness, usize)> {
        let sent = &self.words;
        let as_typed = || edits(self.name.as_bytes(), name.as_bytes(), 8).unwrap_or(9);
        let gap = sent.letters.len().abs_diff(real.letters.len());
        let longer = sent.letters.len().max(real.letters.len());
        if self.name == name {
            return Some((Likeness::Same, 0));
        }
        if sent.letters.is_empty() || real.letters.is_empty() {
            return None;
        }
        if sent.letters == real.letters {
            return Some((Likeness::Style, as_typed()));
        }
        let (extra, missing) = (sent.ending_in(real), real.ending_in(sent));
        if extra.is_some_and(|start| start.after_namespace) {
            let is_verbatim = self.name.ends_with(name);
            return Some((Likeness::ExtraNamespace, 2 * gap + usize::from(!is_verbatim)));
        }
        if missing.is_some_and(|start| start.after_namespace) {
            return Some((Likeness::MissingNamespace, usize::from(!name.ends_with(self.name))));
        }
        let typos = edits(&sent.letters, &real.letters, 2).filter(|&typos| longer >= 5 * typos - 2);
        if typos == Some(1) {
            return Some((Likeness::OneTypo, as_typed()));
        }
        let (sent_local, real_local) =
            (sent.tail(sent.local().start), real.tail(real.local().start));
        let likeness = if gap == 0 && is_reordered(sent, real) {
            Likeness::Reordered
        } else if sent_local == real_local {
            return Some((Likeness::WrongNamespace, as_typed()));
        } else if extra.is_some() && (real.starts.len() > 1 || sent.starts.len() == 2) {
            Likeness::ExtraStart
        } else if missing.is_some() {
            Likeness::MissingStart
        } else if typos.is_some() && !has_other_verb(sent, real)
            || sent_local.len() >= 6 && edits(sent_local, real_local, 1).is_some()
        {
            return Some((Likeness::TwoTypos, as_typed()));
        } else {
            return by_words(sent, real);
        };
        Some((likeness, gap))
    }
}

/// Whether the verb that was sent is spelt well and is not the tool's: `save` is no typo for `move`.
fn has_other_verb(sent: &Words, real: &Words) -> bool {
    let differs = |(verb, _)| !is_same_word(sent.word(verb), real.word(verb));
    sent.starts.len() > 1
        && sent.starts.len() == real.starts.len()
        && sent.verb().is_some_and(differs)
}

fn is_reordered(sent: &Words, real: &Words) -> bool {
    let (mut sent, mut real) = (sent.list(sent.all()), real.list(real.all()));
    sent.arrange();
    real.arrange();
    sent == real
}

fn is_filler(word: &[u8]) -> bool {
    FILLERS.iter().any(|filler| filler.as_bytes() == word)
}

fn verb_group(word: &[u8]) -> Option<usize> {
    VERBS.iter().position(|group| group.iter().any(|verb| verb.as_bytes() == word))
}

/// The same word, its plural, or its beginning, as `info` is of `information`.
fn is_same_word(left: &[u8], right: &[u8]) -> bool {
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    long.strip_prefix(short).is_some_and(|rest| rest.is_empty() || short.len() >= 4 || rest == b"s")
        || long.strip_suffix(b"ies").is_some_and(|stem| short.strip_suffix(b"y") == Some(stem))
}

fn by_words(sent: &Words, real: &Words) -> Option<(Likeness, usize)> {
    // A namespace that only one of the names has says nothing against the match.
    let both_have_one = sent.local().start > 0 && real.local().start > 0;
    let (ours, theirs) = (sent.list(sent.local()), real.list(real.local()));
    let has = |words: &[&[u8]], word: &[u8]| words.iter().any(|other| is_same_word(word, other));
    let all_theirs = real.list(real.all());
    let shared: SmallVec<[&[u8]; 12]> =
        ours.iter().copied().filter(|word| has(&all_theirs, word)).collect();
    if shared.is_empty() {
        return None;
    }
    let weight = |word: &&[u8]| match word {
        _ if word[0].is_ascii_digit() || is_filler(word) => 1,
        _ if verb_group(word).is_some() => 2,
        _ => 4,
    };
    let same_namespace = sent.list(0..sent.local().start) == real.list(0..real.local().start);
    let namespace_cost = usize::from(both_have_one && !same_namespace);
    let has_subject =
        shared.iter().any(|word| weight(word) == 4 && (has(&theirs, word) || !both_have_one));

    let (our_terms, their_terms) = (sent.terms(), real.terms());
    let mut differing = our_terms
        .iter()
        .zip(&their_terms)
        .enumerate()
        .filter(|(_, (ours, theirs))| !is_same_word(ours, theirs));
    if let (Some((at, (verb, other))), None) = (differing.next(), differing.next())
        && our_terms.len() == their_terms.len()
        && has_subject
    {
        let inexact =
            our_terms.iter().zip(&their_terms).filter(|(ours, theirs)| ours != theirs).count();
        let distance = 4 * namespace_cost + 2 * inexact + usize::from(!same_namespace);
        match (verb_group(verb), verb_group(other)) {
            (Some(group), Some(other)) if group == other => {
                return Some((Likeness::KindredVerb, distance));
            }
            (Some(group), Some(other)) if READING.contains(&group) && READING.contains(&other) => {
                return Some((Likeness::KindredVerb, distance + 1));
            }
            (verb, other) if at == 0 || verb.is_some() && other.is_some() => {
                return Some((Likeness::OtherVerb, distance));
            }
            _ => {}
        }
    }
    let total = |words: &[&[u8]]| words.iter().map(weight).sum::<usize>();
    let matched =
        total(&shared) + theirs.iter().filter(|word| has(&ours, word)).map(weight).sum::<usize>();
    let percent = 100 * matched / (total(&ours) + total(&theirs) + 3 * namespace_cost);
    let is_abridged =
        shared.len() == ours.len() && same_namespace && (both_have_one || has_subject);
    // `fetch_url` for `fetch`.
    let has_one_word_more = matches!((&ours[..], &theirs[..]), ([verb, _], [own]) if verb == own);
    let likeness =
        if percent >= 70 || is_abridged { Likeness::SharedWords } else { Likeness::FewerWords };
    (has_subject && percent >= 55 || is_abridged || has_one_word_more && same_namespace)
        .then_some((likeness, 100 - percent))
}
