//! Sets of characters: as a pattern writes them, and as ranges of code points.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::Fault;
use crate::sort::Arrange;

/// The first and the last code point of a range.
pub(super) type Span = (u32, u32);

/// The most ranges that the different sets of one pattern may be made of.
const MAX_RANGES: usize = 100_000;

pub(super) const HIGH_SURROGATES: RangeInclusive<u32> = 0xd800..=0xdbff;
pub(super) const LOW_SURROGATES: RangeInclusive<u32> = 0xdc00..=0xdfff;

// Each list holds the first and the last character of one range after another.
pub(super) const DIGIT: &str = "09";
pub(super) const WORD: &str = "09AZ__az";
pub(super) const LINE_BREAK: &str = "\n\n\r\r\u{2028}\u{2029}";
pub(super) const SPACE: &str = "\t\r  \u{a0}\u{a0}\u{1680}\u{1680}\u{2000}\u{200a}\u{2028}\u{2029}\
    \u{202f}\u{202f}\u{205f}\u{205f}\u{3000}\u{3000}\u{feff}\u{feff}";

/// The ASCII classes of POSIX, by the names that Java gives them, and PCRE's `[:word:]`.
pub(super) const POSIX: [(&str, &str); 14] = [
    ("Alnum", "09AZaz"),
    ("Alpha", "AZaz"),
    ("ASCII", "\0\x7f"),
    ("Blank", "\t\t  "),
    ("Cntrl", "\0\x1f\x7f\x7f"),
    ("Digit", DIGIT),
    ("Graph", "!~"),
    ("Lower", "az"),
    ("Print", " ~"),
    ("Punct", "!/:@[`{~"),
    ("Space", "\t\r  "),
    ("Upper", "AZ"),
    ("Word", WORD),
    ("XDigit", "09AFaf"),
];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Set {
    pub(super) members: Vec<Member>,
    pub(super) is_negated: bool,
    pub(super) ignores_case: bool,
}

/// A part of a set. The flag, where there is one, negates it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Member {
    Range(u32, u32),
    /// One of the lists above.
    Listed(&'static str, bool),
    /// A Unicode property, by the name in `\p{...}`.
    Property(Box<str>, bool),
    /// The characters that one of these high surrogates and one of these low ones spell.
    Pairs(Vec<Span>, Vec<Span>),
}

impl Set {
    pub(super) const ANY: Self =
        Self { members: Vec::new(), is_negated: true, ignores_case: false };

    pub(super) fn of(member: Member, ignores_case: bool) -> Self {
        Self { members: vec![member], is_negated: false, ignores_case }
    }

    /// The set as sorted ranges that do not touch. `handled` counts the ranges that it took.
    pub(super) fn spans(&self, handled: &mut usize) -> Result<Vec<Span>, Fault> {
        let mut all = Vec::new();
        for member in &self.members {
            let (mut spans, is_negated) = match member {
                Member::Range(first, last) => (vec![(*first, *last)], false),
                Member::Listed(list, is_negated) => (listed(list).collect(), *is_negated),
                Member::Property(name, is_negated) => (property(name)?, *is_negated),
                Member::Pairs(highs, lows) => {
                    (pairs(highs, lows).take(MAX_RANGES + 1).collect(), false)
                }
            };
            if self.ignores_case {
                add_other_cases(&mut spans, handled);
            }
            *handled += spans.len();
            if *handled > MAX_RANGES {
                return Err(Fault::TooLarge(MAX_RANGES, "ranges of characters"));
            }
            all.extend(if is_negated { complement(&merged(spans)) } else { spans });
        }
        Ok(if self.is_negated { complement(&merged(all)) } else { merged(all) })
    }
}

pub(super) fn listed(list: &str) -> impl Iterator<Item = Span> {
    let mut ends = list.chars().map(u32::from);
    std::iter::from_fn(move || ends.next().zip(ends.next()))
}

fn pairs(highs: &[Span], lows: &[Span]) -> impl Iterator<Item = Span> {
    let with_lows =
        |high| lows.iter().map(move |&(first, last)| (joined(high, first), joined(high, last)));
    highs.iter().flat_map(|&(first, last)| first..=last).flat_map(with_lows)
}

/// The code point that a surrogate pair spells.
pub(super) fn joined(high: u32, low: u32) -> u32 {
    0x10000 + ((high - HIGH_SURROGATES.start()) << 10) + (low - LOW_SURROGATES.start())
}

fn property(name: &str) -> Result<Vec<Span>, Fault> {
    // Text never holds a surrogate, so regex-syntax has no table of them.
    if matches!(name.rsplit('=').next(), Some("Cs" | "Surrogate")) {
        return Ok(Vec::new());
    }
    let class = unicode_class(name).ok_or(Fault::UnknownProperty)?;
    Ok(class.iter().map(span).collect())
}

fn unicode_class(name: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(&format!(r"\p{{{name}}}")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => Some(single(str::from_utf8(&only.0).ok()?.chars().next()?)),
        _ => None,
    }
}

fn single(character: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(character, character)])
}

fn span(range: &ClassUnicodeRange) -> Span {
    (range.start().into(), range.end().into())
}

/// Each character, in order, with each other one that Unicode's simple case folding makes it equal.
static OTHER_CASES: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| {
    let folded = |mut class: ClassUnicode| {
        class.case_fold_simple();
        class.iter().flat_map(|range| range.start()..=range.end()).collect::<Vec<_>>()
    };
    let pairs = |cased: char| {
        let others = folded(single(cased)).into_iter().filter(move |&other| other != cased);
        others.map(move |other| (cased.into(), other.into()))
    };
    let cased = unicode_class("Changes_When_Casemapped").expect("it is a property");
    folded(cased).into_iter().flat_map(pairs).collect()
});

fn add_other_cases(spans: &mut Vec<Span>, handled: &mut usize) {
    let below = |code: u32| OTHER_CASES.partition_point(|&(cased, _)| cased < code);
    for (first, last) in spans.clone() {
        let others = OTHER_CASES[below(first)..below(last + 1)].iter().map(|&(_, other)| other);
        *handled += others.len();
        let outside = others.filter(|other| !(first..=last).contains(other));
        spans.extend(outside.map(|other| (other, other)));
    }
}

pub(super) fn differ_only_in_case(left: char, right: char) -> bool {
    OTHER_CASES.binary_search(&(left.into(), right.into())).is_ok()
}

fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.arrange();
    spans.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1 + 1;
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    spans
}

fn complement(spans: &[Span]) -> Vec<Span> {
    let starts = [0].into_iter().chain(spans.iter().map(|&(_, last)| last + 1));
    let ends = spans.iter().map(|&(first, _)| first).chain([u32::from(char::MAX) + 1]);
    starts
        .zip(ends)
        .filter(|(start, end)| start < end)
        .map(|(start, end)| (start, end - 1))
        .collect()
}
