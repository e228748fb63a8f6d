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

// Each module may use only those before it, which `tests/layers.rs` checks. The blank lines keep
// rustfmt from sorting them.
mod budget;

mod cpu;

mod sort;

mod stack;

pub mod json;

mod text;

mod schema;

mod check;

mod refusal;

mod names;

mod provider;

mod catalog;

mod registry;

pub use catalog::{Diagnostic, Options, Severity, Tool};
pub use check::{Change, Issue, RepairKind};
#[doc(hidden)]
pub use cpu::with_wide_vectors;
#[doc(hidden)]
pub use names::MAX_NAME_BYTES;
#[doc(hidden)]
pub use provider::{Arguments, META_KEY};
pub use provider::{Call, Envelope, Format, Provider};
pub use refusal::{Code, Profile, Reason, Refusal};
pub use registry::{
    Diff, Difference, DifferenceKind, Filter, Miss, Parsed, Registry, Repaired, Stream, Vetted,
};
pub use schema::Undeclared;
pub use text::escaped;
#[doc(hidden)]
pub use text::escaped_up_to;

/// The version of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Guide;
