//! `toolvet_status`.

use toolvet::Code;

/// The outcome of a call: 0, or the error's code, however the profile spells it. The numbers
/// never change.
#[repr(i32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum toolvet_status {
    /// Success.
    TOOLVET_OK = 0,
    /// What was sent is no name at all.
    TOOLVET_INVALID_NAME = 1,
    /// No tool that the caller can see has this name.
    TOOLVET_UNKNOWN_TOOL = 2,
    /// The tool is closed to platform keys.
    TOOLVET_WORLD_TOOLS_UNAVAILABLE = 3,
    /// The arguments cannot be read, or do not fit.
    TOOLVET_INVALID_ARGUMENTS = 4,
    /// The tool's result cannot be read, or does not fit.
    TOOLVET_INVALID_RESULT = 5,
    /// The tool's definition cannot be used.
    TOOLVET_TOOL_UNAVAILABLE = 6,
    /// The catalog cannot be loaded.
    TOOLVET_INVALID_CATALOG = 7,
    /// The host passed an option, a filter, a format or a NULL that makes no sense.
    TOOLVET_INVALID_OPTION = 8,
    /// The JSON around a call is malformed, or could be read in two ways.
    TOOLVET_INVALID_REQUEST = 9,
    /// A bug in toolvet, with the code `internal_error`. The call has not been checked, and every
    /// handle is still usable.
    TOOLVET_INTERNAL_ERROR = -1,
}

impl From<Code> for toolvet_status {
    fn from(code: Code) -> Self {
        match code {
            Code::InvalidName => Self::TOOLVET_INVALID_NAME,
            Code::UnknownTool => Self::TOOLVET_UNKNOWN_TOOL,
            Code::WorldToolsUnavailable => Self::TOOLVET_WORLD_TOOLS_UNAVAILABLE,
            Code::InvalidArguments => Self::TOOLVET_INVALID_ARGUMENTS,
            Code::InvalidResult => Self::TOOLVET_INVALID_RESULT,
            Code::ToolUnavailable => Self::TOOLVET_TOOL_UNAVAILABLE,
            Code::InvalidCatalog => Self::TOOLVET_INVALID_CATALOG,
            Code::InvalidOption => Self::TOOLVET_INVALID_OPTION,
            Code::InvalidRequest => Self::TOOLVET_INVALID_REQUEST,
            _ => Self::TOOLVET_INTERNAL_ERROR,
        }
    }
}

#[test]
fn every_code_has_its_own_status() {
    for code in Code::ALL {
        let name = format!("TOOLVET_{}", code.as_str().to_uppercase());
        assert_eq!(format!("{:?}", toolvet_status::from(*code)), name);
    }
}
