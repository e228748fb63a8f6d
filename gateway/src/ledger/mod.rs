//! An append-only record of actions, in a SQLite file or in PostgreSQL. A hash chains each record
//! to the one before it.
//!
//! ```
//! use toolvet_gateway::ledger::{Attempt, Ledger, Query, Status};
//!
//! # let folder = tempfile::tempdir()?;
//! let ledger = Ledger::open(folder.path().join("ledger.db"))?;
//! let attempt = Attempt { caller: "alice", tool: "fake.echo", request_id: "1", arguments: b"{}" };
//! let mut action = ledger.allow(&attempt)?;
//! ledger.seal(&mut action, true)?;
//!
//! assert_eq!(ledger.actions(&Query::default())?[0].status, Status::Executed);
//! assert_eq!(ledger.verify(None)?.records, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(
    not(all(feature = "sqlite", feature = "postgres")),
    allow(unused, reason = "some of the shared code is only used by a store")
)]

mod action;
mod append;
mod chain;
mod error;
mod fork;
mod query;
mod store;
mod verify;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use toolvet::Refusal;
use toolvet::json::{Limits, Value};

pub use self::action::{Action, Attempt, Status, Time};
use self::append::Appender;
pub use self::chain::Hash;
use self::error::Cause;
pub use self::error::Error;
use self::fork::PerProcess;
pub use self::query::Query;
use self::store::{Access, Store};
pub use self::store::{FORMAT_VERSION, is_connection_string};
pub use self::verify::{Break, Verdict};
use crate::ids::new_id;

const SHORTEST_KEY: usize = 16;

/// An open ledger. Clones, threads and processes may all write to it at once, and on PostgreSQL so
/// may several hosts. Its methods block.
#[derive(Clone)]
pub struct Ledger {
    store: Arc<dyn Store>,
    is_read_only: bool,
    appender: Arc<PerProcess<Appender>>,
    digester: Option<Arc<Hmac<Sha256>>>,
}

impl Ledger {
    /// Opens the ledger at a file's path or a `postgresql://` URL for writing, and creates it if it
    /// does not exist. Other data, such as a ledger of a newer format, is refused and left untouched.
    pub fn open(location: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(location.as_ref(), Access::Create)
    }

    /// Opens an existing ledger only for reading.
    pub fn open_read_only(location: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(location.as_ref(), Access::Read)
    }

    fn new(location: &Path, access: Access) -> Result<Self, Error> {
        Ok(Self {
            store: store::open(location, access)?,
            is_read_only: access == Access::Read,
            appender: Arc::default(),
            digester: None,
        })
    }

    /// Keeps a digest of each call's arguments, under a secret of at least 16 bytes. Without one no
    /// digest is kept, since anyone could find short arguments by trying them.
    pub fn with_digest_key(self, key: &[u8]) -> Result<Self, Error> {
        let digester = Hmac::new_from_slice(key).ok().filter(|_| key.len() >= SHORTEST_KEY);
        let too_short =
            || self.error(format!("the digest key must be at least {SHORTEST_KEY} bytes"));
        Ok(Self { digester: Some(Arc::new(digester.ok_or_else(too_short)?)), ..self })
    }

    /// The digest that is kept of these arguments, whatever their spacing and key order. There is
    /// none without a key, or of text that is not strict JSON.
    pub fn digest(&self, arguments: &[u8]) -> Option<String> {
        self.digest_within(arguments, Limits::NONE)
    }

    fn digest_within(&self, arguments: &[u8], limits: Limits) -> Option<String> {
        let digester = Hmac::clone(self.digester.as_ref()?);
        let text = if arguments.trim_ascii().is_empty() { b"{}" } else { arguments };
        let canonical = Value::parse(text, limits).ok()?.canonical();
        Some(base16ct::lower::encode_string(
            &digester.chain_update(canonical).finalize().into_bytes(),
        ))
    }

    /// The file's absolute path, or `None` for a ledger in PostgreSQL.
    pub fn path(&self) -> Option<&Path> {
        self.store.path()
    }

    /// Whether the ledger was opened only for reading.
    pub(crate) fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Closes the ledger's connections, as dropping the last clone does. Any later use is an error.
    pub fn close(&self) {
        self.store.close();
    }

    /// Records a refused call, and returns once the record is durable. No limit has been applied to
    /// its arguments, so they get a digest only if they are within the default limits.
    pub fn deny(&self, attempt: &Attempt<'_>, refusal: &Refusal) -> Result<Action, Error> {
        let action = self.new_action(attempt, Limits::default());
        self.append(Action {
            status: Status::Denied,
            code: Some(refusal.code().into()),
            reason: Some(refusal.reason().as_str().into()),
            sealed_at: Some(action.created_at.clone()),
            ..action
        })
    }

    /// Records a call that is about to run, and returns once the record is durable. The action is
    /// unfinished until it is [sealed](Self::seal).
    pub fn allow(&self, attempt: &Attempt<'_>) -> Result<Action, Error> {
        self.append(self.new_action(attempt, Limits::NONE))
    }

    /// Records how an allowed call has ended, and updates `action` once the record is durable.
    pub fn seal(&self, action: &mut Action, is_executed: bool) -> Result<(), Error> {
        if action.status != Status::Unfinished {
            return Err(self.error(format!("{} is sealed already", action.id)));
        }
        let status = if is_executed { Status::Executed } else { Status::Failed };
        *action = self.append(Action { status, sealed_at: Some(Time::now()), ..action.clone() })?;
        Ok(())
    }

    fn new_action(&self, attempt: &Attempt<'_>, limits: Limits) -> Action {
        Action {
            id: new_id("act"),
            caller: attempt.caller.into(),
            tool: attempt.tool.into(),
            request_id: attempt.request_id.into(),
            status: Status::Unfinished,
            code: None,
            reason: None,
            digest: self.digest_within(attempt.arguments, limits),
            created_at: Time::now(),
            sealed_at: None,
        }
    }

    fn append(&self, action: Action) -> Result<Action, Error> {
        self.ensure_writable()?;
        self.appender.get().append(&*self.store, action.to_fields()).map(|()| action)
    }

    fn ensure_writable(&self) -> Result<(), Error> {
        if self.is_read_only { Err(self.error("it is open only for reading")) } else { Ok(()) }
    }

    fn error(&self, cause: impl Into<Cause>) -> Error {
        cause.into().in_ledger(self.store.name())
    }
}

/// Writes the path or the URL in quotes, without a password.
impl fmt::Display for Ledger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.store.name())
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Ledger({self})")
    }
}
