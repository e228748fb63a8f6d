//! The codes and reasons that callers branch on.

use std::fmt;

macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every one that there is.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in JSON.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(self.as_str())
            }
        }
    };
}

named_enum! {
    /// What is at fault.
    Code {
        /// What was sent is no name at all.
        InvalidName = "invalid_name",
        /// No tool that the caller can see has this name.
        UnknownTool = "unknown_tool",
        /// The tool is closed to platform keys.
        WorldToolsUnavailable = "world_tools_unavailable",
        /// The arguments cannot be read, or do not fit.
        InvalidArguments = "invalid_arguments",
        /// The tool's result cannot be read, or does not fit.
        InvalidResult = "invalid_result",
        /// The tool's definition cannot be used.
        ToolUnavailable = "tool_unavailable",
        /// The catalog cannot be loaded.
        InvalidCatalog = "invalid_catalog",
        /// The host passed an option, a filter or a format that makes no sense.
        InvalidOption = "invalid_option",
        /// The JSON around a call is malformed, or could be read in two ways.
        InvalidRequest = "invalid_request",
    }
}

named_enum! {
    /// The finer cause of a [`Refusal`](super::Refusal).
    Reason {
        /// The name is empty.
        Empty = "empty",
        /// The name is over 200 bytes.
        TooLong = "too_long",
        /// The name is not UTF-8.
        NotUtf8 = "not_utf8",
        /// There is no such tool.
        NotFound = "not_found",
        /// The name looks like another.
        Confusable = "confusable",
        /// The view denies the tool, and the profile says so.
        NotOffered = "not_offered",
        /// The tool acts on one member's own data.
        MemberOnly = "member_only",
        /// The value does not fit the schema.
        Schema = "schema",
        /// The text is not JSON.
        Syntax = "syntax",
        /// The text ends inside a value, or the model's output ended inside the call.
        Truncated = "truncated",
        /// The text holds more than one value.
        MultipleValues = "multiple_values",
        /// An object has a key twice.
        DuplicateKey = "duplicate_key",
        /// The arguments are not an object.
        NotObject = "not_object",
        /// A host object has no JSON form.
        NotJson = "not_json",
        /// Past `max_bytes` or `max_values`, or a number out of range.
        TooLarge = "too_large",
        /// Past `max_depth`.
        TooDeep = "too_deep",
        /// The value could not be checked, within the budget or exactly.
        TooComplex = "too_complex",
        /// The tool's schema cannot be used.
        BadSchema = "bad_schema",
        /// The tool's name breaks the profile's grammar.
        BadName = "bad_name",
        /// Different tools share the name.
        Duplicate = "duplicate",
        /// The JSON is not a list of tools, or an object that holds one.
        NotCatalog = "not_catalog",
        /// The option's name or value is wrong.
        BadOption = "bad_option",
        /// The JSON is not one JSON-RPC request.
        NotRequest = "not_request",
        /// The call does not have exactly one name and at most one set of arguments.
        BadCall = "bad_call",
    }
}

impl Code {
    /// Whether the caller, and not the catalog, the tool or the host, is at fault.
    pub fn blames_caller(self) -> bool {
        self.status() < 500
    }

    /// The class of its errors, in the languages that have classes.
    #[doc(hidden)]
    pub fn class_name(self) -> &'static str {
        match self {
            Self::InvalidName | Self::WorldToolsUnavailable | Self::InvalidRequest => {
                "InvalidRequestError"
            }
            Self::UnknownTool => "UnknownToolError",
            Self::InvalidArguments => "InvalidArgumentsError",
            Self::InvalidResult => "InvalidResultError",
            Self::ToolUnavailable => "ToolUnavailableError",
            Self::InvalidCatalog => "CatalogError",
            Self::InvalidOption => "OptionError",
        }
    }

    pub(super) fn status(self) -> u16 {
        match self {
            Self::InvalidName | Self::InvalidArguments | Self::InvalidRequest => 400,
            Self::WorldToolsUnavailable => 403,
            Self::UnknownTool => 404,
            Self::InvalidCatalog | Self::InvalidOption => 500,
            Self::InvalidResult => 502,
            Self::ToolUnavailable => 503,
        }
    }
}
