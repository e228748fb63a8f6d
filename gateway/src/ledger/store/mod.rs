//! What a ledger needs from a database. The chain, the queries and `verify` are written above this.

#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::chain::{Hash, Link, Record};
use super::error::{Cause, Error};

/// The version of the stored format that this release writes, and the newest that it opens.
pub const FORMAT_VERSION: i32 = 1;

/// The most rows that one statement returns, which bounds the memory of every read.
pub(super) const PAGE_ROWS: i64 = 10_000;
/// How many characters of a caller's id PostgreSQL indexes. It refuses index entries over 2,704 bytes.
pub(super) const INDEXED_CALLER: usize = 200;
/// How long to wait for another process's lock, or for a server's answer.
const TIMEOUT: Duration = Duration::from_secs(5);
/// The most idle connections that one ledger keeps.
const MOST_IDLE: usize = 8;
const CLOSED: &str = "it is closed";

pub(super) type VisitRow<'a> = &'a mut dyn FnMut(&[Cell<'_>]) -> Result<(), Cause>;

/// A table of records in a database.
pub(super) trait Store: Send + Sync {
    /// The path or URL for messages: in quotes, and without a password.
    fn name(&self) -> &str;

    /// The file's absolute path, if the store is a file.
    fn path(&self) -> Option<&Path> {
        None
    }

    /// The name of the table of records.
    fn table(&self) -> &'static str;

    /// Runs a query that both databases understand. Its parameters are `$1`, `$2` and so on, and
    /// first appear in that order.
    fn select(&self, sql: &str, values: &[Cell<'_>], visit: VisitRow<'_>) -> Result<(), Cause>;

    /// Runs a query for one integer, which may be null.
    fn select_integer(&self, sql: &str, values: &[Cell<'_>]) -> Result<Option<i64>, Cause> {
        let mut integer = None;
        self.select(sql, values, &mut |row| {
            integer = row[0].integer();
            Ok(())
        })?;
        Ok(integer)
    }

    /// Starts a write, once every other writer has finished.
    fn begin(&self) -> Result<Box<dyn Transaction + '_>, Cause>;

    /// Describes damage that following the chain would not show, such as a broken index.
    fn find_damage(&self) -> Result<Option<String>, Cause> {
        Ok(None)
    }

    /// Closes the connections, and makes any later use an error.
    fn close(&self);
}

/// A write that excludes all other writers. Dropping it rolls it back.
pub(super) trait Transaction {
    /// The link of the record that was last when the transaction began.
    fn head(&self) -> Link;

    fn insert(&mut self, records: &[Record]) -> Result<(), Cause>;

    /// Succeeds only if the records are durable, and a reader will find them.
    fn commit(self: Box<Self>) -> Result<(), Cause>;
}

/// A parameter of a query, or a column of a row.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Cell<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
    /// A value that toolvet never writes, such as text that is not UTF-8.
    Invalid,
}

impl Cell<'_> {
    pub(super) fn integer(&self) -> Option<i64> {
        if let Self::Integer(integer) = self { Some(*integer) } else { None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// Write, and create the ledger if it does not exist.
    Create,
}

impl Access {
    /// The access for every connection after the first. A ledger that goes missing must be an
    /// error, which creating a new one would hide.
    fn after_opening(self) -> Self {
        if self == Self::Create { Self::Write } else { self }
    }
}

/// Opens the store that a path or a URL names.
pub(super) fn open(location: &Path, access: Access) -> Result<Arc<dyn Store>, Error> {
    let text = location.to_string_lossy();
    let fault = match text.split_once("://") {
        #[cfg(feature = "postgres")]
        Some(("postgresql" | "postgres", url)) => {
            return Ok(Arc::new(postgres::open(url, access)?));
        }
        #[cfg(not(feature = "postgres"))]
        Some(("postgresql" | "postgres", _)) => "this build lacks the feature `postgres`",
        _ if is_connection_string(&text) => {
            "its name must be a file's path, or a URL that begins with postgresql://"
        }
        #[cfg(feature = "sqlite")]
        _ => return Ok(Arc::new(sqlite::open(location, access)?)),
        #[cfg(not(feature = "sqlite"))]
        _ => "this build lacks the feature `sqlite`",
    };
    Err(Cause::from(fault).without_name())
}

/// Whether the text seems to address a database server, and so may contain a password. Such text is
/// never taken for a file's name, and never shown.
pub fn is_connection_string(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    // Path libraries turn `://` into `:/`. A single letter before `://` is a Windows drive.
    text.find("://").is_some_and(|at| at != 1)
        || ["postgres:/", "postgresql:/", "password=", "dbname="].iter().any(|it| text.contains(it))
}

/// Reads the `seq` and `hash` of the last record.
fn link(row: &[Cell<'_>]) -> Result<Link, Cause> {
    match row {
        [Cell::Integer(seq), Cell::Bytes(hash)] if let Ok(hash) = (*hash).try_into() => {
            Ok(Link { seq: *seq, hash: Hash(hash) })
        }
        _ => Err("the last record was edited: `toolvet ledger verify` names it".into()),
    }
}

/// Accepts the format versions that this release can open. `foreign` is the message for a version
/// that toolvet never wrote.
fn check_version(version: i32, foreign: &str) -> Result<(), Cause> {
    match version.cmp(&FORMAT_VERSION) {
        Ordering::Equal => Ok(()),
        Ordering::Less => Err(foreign.into()),
        Ordering::Greater => Err(Cause::from(format!(
            "its format is version {version}, and this release reads up to {FORMAT_VERSION}: \
             upgrade toolvet"
        ))),
    }
}
