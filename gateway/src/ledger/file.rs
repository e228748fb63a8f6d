//! The file's format, and opening it without harm to a file that is not ours.
//!
//! Only SQLite may open the file: closing any other descriptor of it drops this process's locks.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, TransactionBehavior};

use super::Cause;

/// The version of the file's format that this release writes, and the newest that it opens.
pub const FORMAT_VERSION: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"tvet");

pub(super) const FOREIGN: &str = "the file is not a toolvet ledger";
pub(super) const READ_ONLY: &str = "the file, or its folder, is read-only";

/// How long to wait for another process's lock, and how often to try it. SQLite's own waits grow to
/// 100 ms, in which a busy process takes the lock again and again.
const PATIENCE: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(1);

/// A record is an action as it stood at one time. An action that runs has two: `unfinished`, and
/// later `executed` or `failed`.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    Create,
}

/// `path` is absolute, so SQLite cannot take it for a URI or for `:memory:`.
pub(super) fn connect(path: &Path, access: Access) -> Result<Connection, Cause> {
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Create);
    if access != Access::Create {
        fs::metadata(path)?;
    }
    let mut connection = Connection::open_with_flags(path, flags)?;
    let has_log = has_log(path)?;
    if connection.is_readonly(MAIN_DB)? {
        if access != Access::Read {
            return Err(READ_ONLY.into());
        }
        // To read it, SQLite would make side files as read-only as it is, which stop the next writer.
        if !has_log {
            let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
            let flags = flags | OpenFlags::SQLITE_OPEN_URI;
            connection = Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)?;
        }
    }
    // Closing folds the log into the file. A reader, or the opener of a foreign file, must not.
    keep_log_on_close(&connection, has_log)?;
    let mut deadline = Instant::now();
    connection.busy_handler(Some(move |tries| {
        if tries == 0 {
            deadline = Instant::now() + PATIENCE;
        }
        pause_before(deadline)
    }))?;
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    if access == Access::Create
        && identity(&connection)? == (0, 0)
        && fs::metadata(path)?.len() == 0
    {
        create(&mut connection)?;
    }
    match identity(&connection)? {
        (APPLICATION_ID, FORMAT_VERSION) => {}
        (APPLICATION_ID, version) if version > FORMAT_VERSION => {
            return Err(Cause(format!(
                "its format is version {version}, and this release reads up to \
                 {FORMAT_VERSION}: upgrade toolvet"
            )));
        }
        _ => return Err(FOREIGN.into()),
    }
    if access == Access::Read {
        connection.pragma_update(None, "query_only", true)?;
    } else {
        keep_log_on_close(&connection, false)?;
        use_log(&connection)?;
    }
    Ok(connection)
}

pub(super) fn keep_log_on_close(connection: &Connection, keep: bool) -> rusqlite::Result<bool> {
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep)
}

/// Writes to a file that has lost its name succeed, and are lost.
#[cfg_attr(not(unix), allow(unused_variables, reason = "there, an open file cannot be moved"))]
pub(super) fn ensure_in_place(connection: &Connection) -> Result<(), Cause> {
    #[cfg(unix)]
    {
        let mut has_moved = 0;
        connection.file_control(Some(MAIN_DB), rusqlite::FileControl::HasMoved(&mut has_moved))?;
        if has_moved != 0 {
            return Err("the file was moved or deleted while it was open".into());
        }
    }
    Ok(())
}

fn has_log(path: &Path) -> Result<bool, Cause> {
    let mut log = fs::canonicalize(path)?.into_os_string();
    log.push("-wal");
    Ok(fs::exists(log)?)
}

fn identity(connection: &Connection) -> rusqlite::Result<(i32, i32)> {
    let sql = "SELECT application_id, user_version FROM pragma_application_id, pragma_user_version";
    connection.query_row(sql, [], |row| row.try_into())
}

fn create(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got there first.
    if identity(&transaction)? == (0, 0) {
        transaction.execute_batch(SCHEMA)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    transaction.commit()
}

/// With a write-ahead log, a commit is one flush, and readers hold up no writer.
fn use_log(connection: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            // When two processes switch at once, SQLite fails one without asking its busy handler.
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && pause_before(deadline) => {}
            outcome => return outcome,
        }
    }
}

fn pause_before(deadline: Instant) -> bool {
    std::thread::sleep(PAUSE);
    Instant::now() < deadline
}
