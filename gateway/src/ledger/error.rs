//! Why a ledger could not be used.

use std::fmt;

/// Why a ledger could not be opened, written or read. It never contains a password.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// The path or URL in quotes, or `None` if it could not be read and so may hide a password.
    ledger: Option<String>,
    cause: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.ledger {
            Some(ledger) => write!(out, "ledger {ledger}: {}", self.cause),
            None => write!(out, "ledger: {}", self.cause),
        }
    }
}

impl std::error::Error for Error {}

/// What went wrong, before the ledger's name is added to make an [`Error`].
#[derive(Debug)]
pub(super) struct Cause {
    pub(super) kind: Kind,
    pub(super) message: String,
}

/// The differences between causes that the code acts on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Nothing was written, and another attempt may succeed.
    Transient,
    /// The stored data is corrupt.
    Damaged,
    Other,
}

impl Cause {
    pub(super) fn in_ledger(self, name: &str) -> Error {
        Error { ledger: Some(name.into()), cause: self.message }
    }

    pub(super) fn without_name(self) -> Error {
        Error { ledger: None, cause: self.message }
    }
}

impl From<String> for Cause {
    fn from(message: String) -> Self {
        Self { kind: Kind::Other, message }
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        error.to_string().into()
    }
}
