//! The providers that a view can be made for.

use std::str::FromStr;

use super::{NameRules, anthropic, bedrock, gemini, mcp, openai, safe_names};
use crate::refusal::{Refusal, choose};

macro_rules! providers {
    ($($(#[$attribute:meta])* $variant:ident => $rules:path,)*) => {
        /// Whose rules the names in a view keep to.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Provider {
            $($(#[$attribute])* $variant,)*
        }

        pub(crate) const PROVIDERS: &[(Provider, &NameRules)] = &[$((Provider::$variant, &$rules),)*];
    };
}

providers! {
    /// Up to 128 letters, digits, `_`, `-` and `.`.
    Mcp => mcp::NAMES,
    /// Up to 64 letters, digits, `_` and `-`, for both of OpenAI's APIs.
    #[serde(alias = "openai_responses")]
    Openai => openai::NAMES,
    /// Up to 128 letters, digits, `_` and `-`.
    Anthropic => anthropic::NAMES,
    /// Up to 128 letters, digits, `_`, `-`, `.` and `:`, the first a letter or `_`.
    #[serde(alias = "gemini_interactions")]
    Gemini => gemini::NAMES,
    /// Up to 64 letters, digits, `_` and `-`.
    Bedrock => bedrock::NAMES,
    /// What all of the others accept.
    Portable => safe_names::PORTABLE,
}

impl Provider {
    pub(crate) fn names(self) -> &'static NameRules {
        PROVIDERS[self as usize].1
    }
}

impl FromStr for Provider {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let spellings = PROVIDERS.iter().flat_map(|&(provider, rules)| {
            rules.spellings.iter().map(move |&spelling| (spelling, provider))
        });
        choose("provider", name, spellings)
    }
}
