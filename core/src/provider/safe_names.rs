//! The names that model providers accept.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// The tool names that one provider accepts: ASCII letters, digits and some punctuation.
pub(crate) struct NameRules {
    pub(super) max_length: usize,
    pub(super) punctuation: &'static str,
    /// Whether the first character must be a letter or `_`.
    pub(super) starts_like_identifier: bool,
}

impl NameRules {
    /// The rules for the keys of `properties`, which have up to 64 characters.
    pub(super) const fn of_keys(punctuation: &'static str, starts_like_identifier: bool) -> Self {
        Self { max_length: 64, punctuation, starts_like_identifier }
    }

    fn allows(&self, character: char) -> bool {
        character.is_ascii_alphanumeric() || self.punctuation.contains(character)
    }

    fn allows_start(&self, name: &str) -> bool {
        !self.starts_like_identifier
            || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    pub(crate) fn accepts(&self, name: &str) -> bool {
        name.len() <= self.max_length
            && self.allows_start(name)
            && name.chars().all(|c| self.allows(c))
    }

    /// The name itself if it is legal. If not, a legal spelling and then a digest of the real name,
    /// which keeps `a.b` apart from `a_b` without a look at any other tool.
    pub(crate) fn safe_name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if self.accepts(name) { name.into() } else { self.with_digest(name).into() }
    }

    /// The legal parts of a name, with `_` between them.
    pub(super) fn words_of(&self, name: &str) -> String {
        let words: Vec<_> =
            name.split(|c| !self.allows(c)).filter(|word| !word.is_empty()).collect();
        words.join("_")
    }

    pub(super) fn with_digest(&self, name: &str) -> String {
        let mut safe: String = name.chars().map(|c| if self.allows(c) { c } else { '_' }).collect();
        if !self.allows_start(&safe) {
            safe.insert(0, '_');
        }
        let digest = crate::text::hex(&Sha256::digest(name)[..5]);
        let room = self.max_length - digest.len() - 1;
        if safe.len() > room {
            // The end of a long name says what the tool does, and the start whose it is.
            safe.replace_range(room / 4..safe.len() - (room - room / 4 - 1), "_");
        }
        format!("{safe}_{digest}")
    }
}
