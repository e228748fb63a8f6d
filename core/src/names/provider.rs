//! The names that model providers accept.

use std::borrow::Cow;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::Refusal;

/// Whose rules a view's names keep to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    /// Up to 128 letters, digits, `_`, `-` and `.`.
    Mcp,
    /// Up to 64 letters, digits, `_` and `-`, for both of OpenAI's APIs.
    #[serde(alias = "openai_responses")]
    Openai,
    /// Up to 128 letters, digits, `_` and `-`.
    Anthropic,
    /// Up to 128 letters, digits, `_`, `-`, `.` and `:`, the first a letter or `_`.
    Gemini,
    /// What all of the others accept.
    Portable,
}

impl Provider {
    pub(crate) const COUNT: usize = 5;

    fn longest(self) -> usize {
        if matches!(self, Self::Openai | Self::Portable) { 64 } else { 128 }
    }

    fn allows(self, character: char) -> bool {
        match character {
            '.' => matches!(self, Self::Mcp | Self::Gemini),
            ':' => self == Self::Gemini,
            _ => character.is_ascii_alphanumeric() || matches!(character, '_' | '-'),
        }
    }

    fn allows_start(self, name: &str) -> bool {
        !matches!(self, Self::Gemini | Self::Portable)
            || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    pub(crate) fn accepts(self, name: &str) -> bool {
        name.len() <= self.longest()
            && self.allows_start(name)
            && name.chars().all(|c| self.allows(c))
    }

    /// The name itself if it is legal. If not, a legal spelling and then a digest of the real name,
    /// which keeps `a.b` apart from `a_b` without a look at any other tool.
    pub(crate) fn safe_name(self, name: &str) -> Cow<'_, str> {
        if self.accepts(name) {
            return name.into();
        }
        let mut safe: String = name.chars().map(|c| if self.allows(c) { c } else { '_' }).collect();
        if !self.allows_start(&safe) {
            safe.insert(0, '_');
        }
        let digest = crate::catalog::hex(&Sha256::digest(name)[..5]);
        let room = self.longest() - digest.len() - 1;
        if safe.len() > room {
            // The end of a long name says what the tool does, and the start whose it is.
            safe.replace_range(room / 4..safe.len() - (room - room / 4 - 1), "_");
        }
        format!("{safe}_{digest}").into()
    }
}

impl FromStr for Provider {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let choices = [
            ("openai", Self::Openai),
            ("openai_responses", Self::Openai),
            ("anthropic", Self::Anthropic),
            ("gemini", Self::Gemini),
            ("mcp", Self::Mcp),
            ("portable", Self::Portable),
        ];
        crate::options::choose("provider", name, &choices)
    }
}
