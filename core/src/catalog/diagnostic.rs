//! What loading, or linting, finds.

use std::fmt;

use crate::json::Value;
use crate::text::{escaped_up_to, quoted};

/// How much a [`Diagnostic`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// A tool is disabled, or its results cannot be checked.
    Error,
    /// The tool works.
    Warning,
}

/// One finding about a catalog.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The tool's real name, unless the finding is about no tool that has one.
    pub tool: Option<String>,
    /// Whether something has stopped working.
    pub severity: Severity,
    /// The kind of finding, as `bad_schema` or `unusual_name`.
    pub code: &'static str,
    /// A JSON Pointer into the definition, in its MCP form.
    pub path: String,
    /// The cause.
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn error(
        tool: Option<&str>,
        code: &'static str,
        path: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            tool: tool.map(str::to_owned),
            severity: Severity::Error,
            code,
            path: path.into(),
            message: message.into(),
        }
    }

    /// A finding of the host's own, to report beside the others.
    pub fn warning(
        tool: Option<&str>,
        code: &'static str,
        path: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(tool, code, path, message) }
    }

    /// `{"tool", "severity", "code", "path", "message"}`.
    pub fn to_value(&self) -> Value<'_> {
        Value::object([
            ("tool", self.tool.as_deref().into()),
            ("severity", self.severity.as_str().into()),
            ("code", self.code.into()),
            ("path", self.path.as_str().into()),
            ("message", self.message.as_str().into()),
        ])
    }

    /// Whether the finding means that a definition cannot be called.
    pub fn disables(&self) -> bool {
        self.severity == Severity::Error && self.code != "bad_output_schema"
    }
}

impl Severity {
    /// `error` or `warning`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.tool, escaped_up_to(&self.path, 400)) {
            (Some(tool), path) if path.is_empty() => write!(out, "{}: ", quoted(tool))?,
            (Some(tool), path) => write!(out, "{} at {path}: ", quoted(tool))?,
            (None, _) => {}
        }
        out.write_str(&self.message)
    }
}
