//! The providers that a view can be made for.

use std::str::FromStr;

use super::dialect::Dialect;
use super::{Format, NameRules, anthropic, bedrock, gemini, mcp, openai, portable};
use crate::refusal::{Refusal, choose};

/// What a view for one provider keeps to.
pub(crate) struct Rules {
    provider: Provider,
    /// How users name it in an option. The first is its own name.
    spellings: &'static [&'static str],
    names: &'static NameRules,
    dialect: Option<&'static Dialect>,
}

macro_rules! providers {
    ($($(#[$attribute:meta])* $variant:ident => $spellings:expr, $names:expr, $dialect:expr;)*) => {
        /// Whose rules a view keeps to: for the names of its tools, and for their schemas.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Provider {
            $($(#[$attribute])* $variant,)*
        }

        pub(crate) const PROVIDERS: &[Rules] = &[$(Rules {
            provider: Provider::$variant,
            spellings: &$spellings,
            names: &$names,
            dialect: $dialect,
        },)*];
    };
}

providers! {
    /// Names of up to 128 letters, digits, `_`, `-` and `.`, and any schema.
    Mcp => ["mcp"], mcp::NAMES, None;
    /// Both of OpenAI's APIs. Names have up to 64 letters, digits, `_` and `-`.
    #[serde(alias = "openai_responses")]
    Openai => ["openai", "openai_responses"], openai::NAMES, Some(&openai::ORDINARY);
    /// OpenAI's strict mode.
    OpenaiStrict => ["openai_strict"], openai::NAMES, Some(&openai::STRICT);
    /// Anthropic's Messages. Names have up to 128 letters, digits, `_` and `-`.
    Anthropic => ["anthropic"], anthropic::NAMES, Some(&anthropic::ORDINARY);
    /// Anthropic's strict mode.
    AnthropicStrict => ["anthropic_strict"], anthropic::NAMES, Some(&anthropic::STRICT);
    /// Gemini's `parametersJsonSchema`. Names have up to 128 letters, digits, `_`, `-`, `.` and `:`,
    /// the first a letter or `_`.
    #[serde(alias = "gemini_interactions")]
    Gemini => ["gemini", "gemini_interactions"], gemini::NAMES, Some(&gemini::ORDINARY);
    /// Gemini's `parameters`, which is all that the Live API takes.
    GeminiOpenapi => ["gemini_openapi"], gemini::NAMES, Some(&gemini::OPENAPI);
    /// Amazon Bedrock's Converse. Names have up to 64 letters, digits, `_` and `-`.
    Bedrock => ["bedrock"], bedrock::NAMES, Some(&bedrock::ORDINARY);
    /// What the ordinary modes of all the others accept.
    Portable => ["portable"], portable::NAMES, Some(&portable::ORDINARY);
}

impl Provider {
    /// The providers whose ordinary modes `portable` keeps to, and `lint` checks by default.
    pub(crate) const ORDINARY: [Self; 4] =
        [Self::Openai, Self::Anthropic, Self::Gemini, Self::Bedrock];

    /// Its name in an option, such as `openai_strict`.
    pub fn as_str(self) -> &'static str {
        PROVIDERS[self as usize].spellings[0]
    }

    pub(crate) fn names(self) -> &'static NameRules {
        PROVIDERS[self as usize].names
    }

    /// The dialect of the strict mode that a definition can ask this provider for.
    pub(crate) fn strict_dialect(self) -> Option<&'static Dialect> {
        self.as_str().parse::<Format>().ok()?.api().strict_dialect
    }

    /// `None` if it takes any schema.
    pub(crate) fn dialect(self) -> Option<&'static Dialect> {
        PROVIDERS[self as usize].dialect
    }
}

impl FromStr for Provider {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let spellings = PROVIDERS
            .iter()
            .flat_map(|rules| rules.spellings.iter().map(|&spelling| (spelling, rules.provider)));
        choose("provider", name, spellings)
    }
}
