//! The three profiles, and one table of all that differs between them.

use serde::{Deserialize, Serialize};

use super::Code;
use crate::text::{escaped, quoted};

/// The grammar of names, the spelling of codes, and the HTTP envelope.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Profile {
    /// Any name of up to 200 bytes.
    #[default]
    Mcp,
    /// Lower-case names that begin with their website, as `senatus_search`.
    Platform,
    /// `<connector>.<tool>`.
    Actions,
}

/// What one profile does in its own way.
pub(crate) struct ProfileRules {
    name: &'static str,
    /// The default of the option `separator`.
    pub(crate) separator: &'static str,
    /// What a name must look like. `None` allows any.
    pub(crate) grammar: Option<Grammar>,
    /// The codes that it spells differently.
    spellings: &'static [(Code, &'static str)],
    /// Whether a refusal admits that a view withholds a tool, and says why.
    pub(crate) admits_withholding: bool,
    /// Whether something that is no name at all is `unknown_tool`, and not `invalid_name`.
    pub(crate) has_no_invalid_name: bool,
    /// Whether a tool that is disabled for its name is `unknown_tool`, and not `tool_unavailable`.
    pub(crate) hides_misnamed_tools: bool,
    /// The message for an unknown name, given that name and the option `example_tool`.
    pub(crate) unknown_tool: fn(&str, &str) -> String,
    /// Where a caller finds the names. It follows "one of the tools".
    pub(crate) where_listed: &'static str,
    /// The fields of an error in an HTTP body, in order.
    pub(crate) http_fields: &'static [&'static str],
}

/// Names that have a prefix, a separator, and then the rest.
pub(crate) struct Grammar {
    pub(crate) allows: fn(u8) -> bool,
    pub(crate) description: &'static str,
}

const MCP: ProfileRules = ProfileRules {
    name: "mcp",
    separator: "__",
    grammar: None,
    spellings: &[],
    admits_withholding: false,
    has_no_invalid_name: false,
    hides_misnamed_tools: false,
    unknown_tool: |name, _| format!("There is no tool named {}.", quoted(name)),
    where_listed: " in the list that you were given (tools/list)",
    http_fields: &[
        "code",
        "reason",
        "status",
        "retryable",
        "tool",
        "message",
        "hint",
        "suggestions",
        "issues",
    ],
};

const PLATFORM: ProfileRules = ProfileRules {
    name: "platform",
    separator: "_",
    grammar: Some(Grammar {
        allows: |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'),
        description: "names are lower case with underscores, and begin with their website",
    }),
    spellings: &[],
    admits_withholding: true,
    has_no_invalid_name: true,
    hides_misnamed_tools: false,
    unknown_tool: |name, _| format!("There is no tool named {}.", escaped(name)),
    where_listed: " that GET /api/platform/v1/tools lists",
    http_fields: &["code", "message", "hint", "reason", "suggestions", "issues"],
};

const ACTIONS: ProfileRules = ProfileRules {
    name: "actions",
    separator: ".",
    grammar: Some(Grammar {
        allows: |byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte),
        description: "names are <connector>.<tool>, in letters, digits, `_`, `-` and `.`",
    }),
    spellings: &[
        (Code::UnknownTool, "tool_unknown"),
        (Code::InvalidName, "validation_failed"),
        (Code::InvalidArguments, "validation_failed"),
    ],
    admits_withholding: false,
    has_no_invalid_name: false,
    hides_misnamed_tools: true,
    unknown_tool: |name, example| {
        let (name, example) = (quoted(name), quoted(example));
        format!(r#"No tool named {name}. Tools look like "connector.tool", for example {example}."#)
    },
    where_listed: " that your connectors list",
    http_fields: &[
        "type",
        "code",
        "message",
        "param",
        "request_id",
        "doc_url",
        "hint",
        "reason",
        "suggestions",
        "issues",
    ],
};

impl Profile {
    /// Every profile.
    pub const ALL: &[Self] = &[Self::Mcp, Self::Platform, Self::Actions];

    pub(crate) fn rules(self) -> &'static ProfileRules {
        match self {
            Self::Mcp => &MCP,
            Self::Platform => &PLATFORM,
            Self::Actions => &ACTIONS,
        }
    }

    /// The profile's name as an option.
    pub fn as_str(self) -> &'static str {
        self.rules().name
    }

    /// A code as this profile spells it.
    pub fn spelling_of(self, code: Code) -> &'static str {
        let own = self.rules().spellings.iter().find(|(known, _)| *known == code);
        own.map_or(code.as_str(), |(_, spelling)| spelling)
    }
}
