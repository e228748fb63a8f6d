//! The providers that a view can be made for, and the conversion of schemas to their dialects.

mod adjust;
mod breaches;
mod convert;
mod dialect;
mod list;
mod notes;
mod patterns;
mod references;
mod rewrite;
mod tables;
mod way_back;

use std::str::FromStr;

pub(crate) use self::breaches::Breach;
pub(crate) use self::convert::Losses;
pub(crate) use self::dialect::Dialect;
pub(crate) use self::list::Lister;
pub(crate) use self::way_back::WayBack;
use super::{Format, NameRules, anthropic, bedrock, gemini, mcp, openai, safe_names};
use crate::refusal::{Refusal, choose};

/// What a view for one provider keeps to.
pub(crate) struct Target {
    pub(crate) provider: Provider,
    /// How users name it in an option. The first is its own name.
    spellings: &'static [&'static str],
    pub(crate) names: &'static NameRules,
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

        pub(crate) const PROVIDERS: &[Target] = &[$(Target {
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
    Openai => ["openai", "openai_responses"], openai::NAMES, Some(&tables::OPENAI);
    /// OpenAI's strict mode.
    OpenaiStrict => ["openai_strict"], openai::NAMES, Some(&tables::OPENAI_STRICT);
    /// Anthropic's Messages. Names have up to 128 letters, digits, `_` and `-`.
    Anthropic => ["anthropic"], anthropic::NAMES, Some(&tables::ANTHROPIC);
    /// Anthropic's strict mode.
    AnthropicStrict => ["anthropic_strict"], anthropic::NAMES, Some(&tables::ANTHROPIC_STRICT);
    /// Gemini's `parametersJsonSchema`. Names have up to 128 letters, digits, `_`, `-`, `.` and `:`,
    /// the first a letter or `_`.
    #[serde(alias = "gemini_interactions")]
    Gemini => ["gemini", "gemini_interactions"], gemini::NAMES, Some(&tables::GEMINI);
    /// Gemini's `parameters`, which is all that the Live API takes.
    GeminiOpenapi => ["gemini_openapi"], gemini::NAMES, Some(&tables::GEMINI_OPENAPI);
    /// Amazon Bedrock's Converse. Names have up to 64 letters, digits, `_` and `-`.
    Bedrock => ["bedrock"], bedrock::NAMES, Some(&tables::BEDROCK);
    /// What the ordinary modes of all the others accept.
    Portable => ["portable"], safe_names::PORTABLE, Some(&tables::PORTABLE);
}

/// The dialects of a format's ordinary mode and of its strict one.
fn dialects_of(format: Format) -> (Option<&'static Dialect>, Option<&'static Dialect>) {
    match format {
        Format::Openai | Format::OpenaiResponses => {
            (Some(&tables::OPENAI), Some(&tables::OPENAI_STRICT))
        }
        Format::Anthropic => (Some(&tables::ANTHROPIC), Some(&tables::ANTHROPIC_STRICT)),
        Format::Gemini | Format::GeminiInteractions => (Some(&tables::GEMINI), None),
        Format::Bedrock => (Some(&tables::BEDROCK), Some(&tables::BEDROCK_STRICT)),
        Format::Mcp | Format::Http => (None, None),
    }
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
        dialects_of(self.as_str().parse().ok()?).1
    }

    /// `None` if it takes any schema.
    pub(crate) fn dialect(self) -> Option<&'static Dialect> {
        PROVIDERS[self as usize].dialect
    }
}

impl FromStr for Provider {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let spellings = PROVIDERS.iter().flat_map(|target| {
            target.spellings.iter().map(|&spelling| (spelling, target.provider))
        });
        choose("provider", name, spellings)
    }
}
