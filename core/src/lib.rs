//! An embedded registry for tool calls. It resolves a tool's name, checks the arguments against
//! the tool's JSON Schema, and refuses with an error that can be fixed in one try.
//!
//! ```
//! let registry = toolvet::Registry::from_json(br#"[{
//!     "name": "get_weather",
//!     "inputSchema": {"type": "object", "properties": {"city": {"type": "string"}}}
//! }]"#)?;
//!
//! let tool = registry.check("get_weather", r#"{"city": "Oslo"}"#)?;
//! assert_eq!(tool.name(), "get_weather");
//!
//! let refusal = registry.check("get_wether", "{}").unwrap_err();
//! assert_eq!(refusal.code(), "unknown_tool");
//! assert_eq!(refusal.suggestions(), ["get_weather"]);
//! # Ok::<(), toolvet::Refusal>(())
//! ```

#![warn(missing_docs)]

mod budget;
mod catalog;
mod check;
pub mod json;
mod names;
mod options;
mod provider;
mod refusal;
mod registry;
mod request;
mod schema;

pub use catalog::{Diagnostic, Severity, Tool};
pub use check::{Change, RepairKind, Repaired};
pub use options::{Options, Profile, Undeclared};
pub use provider::{Arguments, Call, Envelope, Format, Provider};
pub use refusal::{Code, ErrorAnswer, Issue, Reason, Refusal, escaped, read_answer};
pub use registry::{Diff, Filter, Miss, Parsed, Registry, Vetted};
pub use request::HttpCall;

/// The version of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Guide;
