//! Names that look alike and are not (UTS #39). A look-alike is explained, never dispatched.

use unicode_normalization::UnicodeNormalization;
use unicode_script::{Script, UnicodeScript};
use unicode_security::MixedScript;

use crate::text::{at_a_glance, code_and_name, is_invisible, quoted, skeleton};

/// A name's confusable skeletons, each of which is a way that it may be read. Two names look alike if they share one.
pub(crate) fn appearances(name: &str) -> Vec<String> {
    let mut appearances = vec![skeleton(name).collect::<String>()];
    if !name.is_ascii() {
        // Compatibility forms come second, since they lose a few likenesses that the skeleton has.
        let shown = as_displayed(name);
        let shown = shown.trim_matches(|c: char| c.is_whitespace() && !c.is_ascii());
        let glanced: String = shown.nfkc().map(at_a_glance).collect();
        appearances.push(skeleton(&glanced).collect());
        appearances.dedup();
    }
    appearances
}

/// The name with the text under a right-to-left override turned round, as a screen shows it.
fn as_displayed(name: &str) -> String {
    let mut runs = name.split('\u{202E}');
    let mut shown = runs.next().unwrap_or_default().to_owned();
    for run in runs {
        let (reversed, rest) = run.split_once('\u{202C}').unwrap_or((run, ""));
        shown.extend(reversed.chars().rev().chain(rest.chars()));
    }
    shown
}

/// Whether a name is written in one script, in ordinary and visible characters.
pub(crate) fn is_honest(name: &str) -> bool {
    name.is_single_script() && name.nfkc().eq(name.chars()) && !name.chars().any(is_invisible)
}

/// The first character by which one name passes for another.
#[derive(Debug, Clone)]
pub(crate) struct Imitation {
    character: char,
    /// Counted in characters, from 1.
    position: usize,
    /// The character that the real name has there.
    real: Option<char>,
}

impl Imitation {
    /// For two names that are known to look alike.
    pub(crate) fn between(sent: &str, real: &str) -> Option<Self> {
        let same =
            sent.chars().zip(real.chars()).take_while(|(ours, theirs)| ours == theirs).count();
        let mut rest = sent.chars().enumerate().skip(same);
        let first = rest.clone().next().or(sent.chars().enumerate().last());
        let is_odd =
            |&(_, character): &(usize, char)| !character.is_ascii() && !real.contains(character);
        let (at, character) = rest.find(is_odd).or(first)?;
        Some(Self {
            character,
            position: at + 1,
            real: real.chars().nth(at).filter(|_| at == same),
        })
    }

    /// For two names that are merely near: whether one passes for the other. That is so if they
    /// have one skeleton, or differ only where letters of another alphabet stand among Latin ones.
    pub(crate) fn suspect(sent: &str, real: &str) -> Option<Self> {
        let is_foreign = |character: char| {
            matches!(
                character.script(),
                Script::Cyrillic | Script::Greek | Script::Armenian | Script::Cherokee
            )
        };
        let is_mixed = || {
            let stands_in = |(ours, theirs): (char, char)| {
                ours == theirs || is_foreign(ours) && theirs.is_ascii()
            };
            sent.chars().count() == real.chars().count()
                && sent.chars().zip(real.chars()).all(stands_in)
        };
        let may_share_skeleton = || {
            let is_ambiguous = |byte: &u8| b"0O1Il|mrn".contains(byte);
            let plain =
                |name: &'_ str| name.bytes().filter(|byte| !is_ambiguous(byte)).collect::<Vec<_>>();
            plain(sent) == plain(real) && skeleton(sent).eq(skeleton(real))
        };
        let imitates = if sent.is_ascii() { may_share_skeleton() } else { is_mixed() };
        imitates.then(|| Self::between(sent, real))?
    }

    /// As in `character 1 is U+043E CYRILLIC SMALL LETTER O, not "o"`.
    pub(crate) fn describe(&self) -> String {
        let text = format!("character {} is {}", self.position, code_and_name(self.character));
        match self.real {
            _ if is_invisible(self.character) => text + ", which is invisible",
            Some(real) => {
                format!("{text}, not {}", quoted(real.encode_utf8(&mut [0; 4])))
            }
            None => text,
        }
    }
}
