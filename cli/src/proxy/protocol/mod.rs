//! What the proxy does with each message of MCP. Nothing here reads a pipe or a clock: lines and
//! the time go into a [`Session`], and [`Action`]s come out.
//!
//! The fuzz target includes this folder by its path, so it uses nothing else of this crate.

mod backlog;
mod cache;
mod call;
mod client;
mod event;
pub(crate) mod json;
pub(crate) mod listing;
pub(crate) mod message;
mod offer;
mod outline;
mod pin;
mod session;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use self::event::Event;
pub(crate) use self::offer::{Policy, in_terms_of_flags};
pub(crate) use self::outline::Outline;
pub(crate) use self::session::Session;

/// A moment, as the time since the session began.
pub(crate) type Time = Duration;

/// One line from the client or the server.
pub(crate) enum Line {
    /// All of the line, with its line feed.
    Whole(Vec<u8>),
    /// What is kept of a line of more than `limit` bytes.
    TooLong { limit: usize, outline: Outline },
}

/// Something for the host of a [`Session`] to do. Each is done in its turn.
pub(crate) enum Action {
    /// Write this line to the server.
    ToServer(Vec<u8>),
    /// Write this line to the client.
    ToClient(Vec<u8>),
    /// Close the server's input, since the client has closed its own and nothing is held back.
    CloseServerInput,
    /// Record what became of a call.
    Report(Event),
    /// Tell the person who runs the proxy.
    Note(String),
}

impl Action {
    fn to_server(message: &str) -> Self {
        Self::ToServer([message, "\n"].concat().into())
    }

    fn to_client(message: &str) -> Self {
        Self::ToClient([message, "\n"].concat().into())
    }
}
