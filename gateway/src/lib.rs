//! The `platform` and `actions` HTTP APIs as request-in, response-out functions, and the ledger
//! that records what they decide. The host brings the server, and runs the tools.
//!
//! ```
//! use toolvet::{Profile, Registry, json::Value};
//! use toolvet_gateway::{Gateway, Request, Step};
//!
//! let catalog = br#"[{"name": "clock_now"}]"#;
//! let gateway = Gateway::new(Registry::builder().profile(Profile::Platform).load(catalog)?, None)?;
//!
//! let path = b"/api/platform/v1/tools/clock_now";
//! let request = Request { method: "POST", path, query: b"", body: b"{}" };
//! let response = match gateway.handle("alice", &request) {
//!     Step::Answer(response) => response,
//!     Step::Run { permit, .. } => permit.executed(Value::from("12:00")),
//! };
//! assert_eq!((response.status, &*response.body), (200, r#"{"result":"12:00"}"#));
//! # Ok::<(), toolvet::Refusal>(())
//! ```

#![warn(missing_docs)]

pub mod client;
mod gateway;
mod ids;
pub mod ledger;
mod request;
mod response;

pub use gateway::{Gateway, Permit, Step};
pub use ledger::Ledger;
pub use request::{Operation, Request};
pub use response::{Problem, Response};
