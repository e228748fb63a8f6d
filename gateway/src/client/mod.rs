//! What the clients of both APIs share in every language: the request that calls a tool, and how
//! to read the answer. The host sends the one and receives the other.

mod answer;
mod call;

pub use answer::{ErrorAnswer, read_answer};
pub use call::HttpCall;
