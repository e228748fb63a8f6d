//! An append-only record of actions in one SQLite file, each record chained to the last by hash.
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

mod action;
mod append;
mod chain;
mod file;
mod pool;
mod query;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use toolvet::Refusal;
use toolvet::json::{Limits, Value};

pub use self::action::{Action, Attempt, Status, Time};
use self::append::Appender;
pub use self::chain::{Break, Hash, Verdict};
use self::file::Access;
pub use self::file::FORMAT_VERSION;
use self::pool::Pool;
pub use self::query::Query;
use crate::ids::new_id;

const SHORTEST_KEY: usize = 16;

/// A ledger file. Clones, threads and processes may all write to it at once.
#[derive(Clone)]
pub struct Ledger {
    pool: Arc<Pool>,
    appender: Arc<Appender>,
    digester: Option<Arc<Hmac<Sha256>>>,
}

impl Ledger {
    /// Opens a ledger for writing, and creates it if the file is absent or empty. Any other file,
    /// a ledger of a newer format included, is refused untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(path.as_ref(), Access::Create)
    }

    /// Opens a ledger that exists, only for reading.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(path.as_ref(), Access::Read)
    }

    fn new(path: &Path, access: Access) -> Result<Self, Error> {
        Ok(Self {
            pool: Arc::new(Pool::new(path, access)?),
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

    /// The file, as an absolute path.
    pub fn path(&self) -> &Path {
        self.pool.path()
    }

    /// Whether it was opened only for reading.
    pub(crate) fn is_read_only(&self) -> bool {
        self.pool.is_read_only()
    }

    /// Lets go of the file, as dropping the last clone does. Any later use is an error.
    pub fn close(&self) {
        self.pool.close();
    }

    /// Records a refused call, and returns once the record is durable. Its arguments have passed no
    /// limits, so they get a digest only if they are within the default ones.
    pub fn deny(&self, attempt: &Attempt<'_>, refusal: &Refusal) -> Result<Action, Error> {
        let action = self.begin(attempt, Limits::default());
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
        self.append(self.begin(attempt, Limits::NONE))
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

    fn begin(&self, attempt: &Attempt<'_>, limits: Limits) -> Action {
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
        self.appender.append(&self.pool, action.clone()).map(|()| action)
    }

    fn error(&self, cause: String) -> Error {
        Cause(cause).at(self.path())
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Ledger").field(&self.path()).finish()
    }
}

/// Why a ledger could not be opened, written or read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    path: PathBuf,
    cause: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "ledger {:?}: {}", self.path, self.cause)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] that has yet to learn its file.
struct Cause(String);

impl Cause {
    fn at(self, path: &Path) -> Error {
        Error { path: path.into(), cause: self.0 }
    }
}

impl From<&str> for Cause {
    fn from(cause: &str) -> Self {
        Self(cause.into())
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::*;
        Self::from(match error.sqlite_error_code() {
            Some(DiskFull) => "the disk is full",
            Some(SystemIoFailure) => {
                "the disk cannot be read or written: it may be full, or faulty"
            }
            Some(ReadOnly) => file::READ_ONLY,
            Some(CannotOpen) => "the file cannot be opened: check its folder, and the permissions",
            Some(DatabaseBusy) => "another process has kept the file locked for too long",
            Some(NotADatabase) => file::FOREIGN,
            // The message may quote the file's own text.
            _ => {
                return Self(format!(
                    "the file is damaged: {}",
                    toolvet::escaped(&error.to_string())
                ));
            }
        })
    }
}
