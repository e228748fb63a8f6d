//! One connection to a ledger file. Opening it does no harm to a file that is not a ledger.

use std::fs;
use std::path::Path;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior};

use super::files::{OpenFiles, side_file};
use crate::ledger::error::{Cause, Kind};
use crate::ledger::store::{Access, FORMAT_VERSION, check_version};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"tvet");
const FOREIGN: &str = "the file is not a toolvet ledger";
const READ_ONLY: &str = "the file, or its folder, is read-only";

const SCHEMA: &str = "
CREATE TABLE records (
    seq INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    action TEXT NOT NULL,
    status TEXT NOT NULL,
    caller TEXT NOT NULL,
    tool TEXT NOT NULL,
    request_id TEXT NOT NULL,
    code TEXT,
    reason TEXT,
    digest TEXT,
    hash BLOB NOT NULL
) STRICT;
CREATE INDEX by_action ON records (action);
CREATE INDEX by_caller ON records (caller) WHERE status NOT IN ('executed', 'failed');
CREATE TRIGGER no_update BEFORE UPDATE ON records
    BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON records
    BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
";

pub(super) struct Connection {
    pub(super) sqlite: rusqlite::Connection,
    /// `None` for a reader.
    files: Option<OpenFiles>,
    /// The database's length when it was last checked.
    length: u64,
}

impl Connection {
    /// `path` is absolute, so SQLite cannot take it for a URI or for `:memory:`.
    pub(super) fn open(path: &Path, access: Access) -> Result<Self, Cause> {
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Create);
        if access != Access::Create {
            // The system's error names the cause, and SQLite's does not.
            fs::metadata(path)?;
        }
        let mut sqlite = rusqlite::Connection::open_with_flags(path, flags)?;
        let has_log = fs::exists(side_file(path, "-wal")?)?;
        if sqlite.is_readonly(MAIN_DB)? {
            if access != Access::Read {
                return Err(READ_ONLY.into());
            }
            // Otherwise SQLite would create read-only side files, which would stop the next writer.
            if !has_log {
                let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                let uri = format!("file:{path}?immutable=1");
                sqlite =
                    rusqlite::Connection::open_with_flags(uri, flags | OpenFlags::SQLITE_OPEN_URI)?;
            }
        }
        // Closing folds the log into the file. A reader must not do that, and nor must a writer
        // before it knows that the file is a ledger.
        sqlite.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
        // The store waits for locks itself, between attempts.
        sqlite.busy_timeout(Duration::ZERO)?;
        sqlite.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        if access == Access::Create && format(&sqlite)? == (0, 0) && fs::metadata(path)?.len() == 0
        {
            create(&mut sqlite)?;
        }
        match format(&sqlite)? {
            (APPLICATION_ID, version) => check_version(version, FOREIGN)?,
            _ => return Err(FOREIGN.into()),
        }
        if access == Access::Read {
            sqlite.pragma_update(None, "query_only", true)?;
            return Ok(Self { sqlite, files: None, length: 0 });
        }
        sqlite.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        // With a write-ahead log, a commit needs one flush, and readers do not block writers.
        sqlite.pragma_update(None, "journal_mode", "WAL")?;
        // SQLite opens the side files on the first read after the switch.
        format(&sqlite)?;
        Ok(Self { sqlite, files: Some(OpenFiles::new(path)?), length: 0 })
    }

    /// Whether a reader who opened the ledger now would see what this connection writes.
    pub(super) fn is_in_place(&mut self) -> Result<bool, Cause> {
        let Some(files) = &self.files else { return Ok(true) };
        let Some(length @ 1..) = files.length_if_in_place()? else { return Ok(false) };
        // A ledger only grows, so a shorter file was either vacuumed or overwritten.
        if length < self.length && self.find_damage()?.is_some() {
            return Ok(false);
        }
        self.length = length;
        Ok(true)
    }

    pub(super) fn find_damage(&self) -> Result<Option<String>, Cause> {
        self.sqlite.release_memory()?;
        let report = self.sqlite.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0));
        match report.map_err(Cause::from) {
            Ok::<String, _>(report) => Ok((report != "ok").then(|| damaged(&report).message)),
            Err(cause) if cause.kind == Kind::Damaged => Ok(Some(cause.message)),
            Err(cause) => Err(cause),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(files) = &self.files
            && !matches!(files.length_if_in_place(), Ok(Some(_)))
        {
            // Closing deletes the log by name, and that name may now be another writer's log.
            _ = self.sqlite.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
            // The open files are still readable, so this is the last chance to save their records.
            if files.can_save_log().unwrap_or(false) {
                _ = self.sqlite.execute_batch("ROLLBACK");
                _ = self.sqlite.pragma_update(None, "wal_checkpoint", "TRUNCATE");
            }
        }
    }
}

/// The file's application id and format version.
fn format(sqlite: &rusqlite::Connection) -> rusqlite::Result<(i32, i32)> {
    let sql = "SELECT application_id, user_version FROM pragma_application_id, pragma_user_version";
    sqlite.query_row(sql, [], |row| row.try_into())
}

fn create(sqlite: &mut rusqlite::Connection) -> rusqlite::Result<()> {
    let transaction = sqlite.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have created the ledger first.
    if format(&transaction)? == (0, 0) {
        transaction.execute_batch(SCHEMA)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    transaction.commit()
}

/// SQLite's report is escaped, because it may quote text from the file.
fn damaged(report: &str) -> Cause {
    let message = format!("the file is damaged: {}", toolvet::escaped(report));
    Cause { kind: Kind::Damaged, message }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        match error.sqlite_error_code() {
            Some(DiskFull) => "the disk is full".into(),
            Some(SystemIoFailure) => {
                "the disk cannot be read or written: it may be full, or faulty".into()
            }
            Some(ReadOnly) => READ_ONLY.into(),
            Some(CannotOpen) => {
                "the file cannot be opened: check its folder, and the permissions".into()
            }
            Some(DatabaseBusy) => Self {
                kind: Kind::Transient,
                message: "another process has kept the file locked for too long".into(),
            },
            Some(NotADatabase) => FOREIGN.into(),
            _ => damaged(&error.to_string()),
        }
    }
}
