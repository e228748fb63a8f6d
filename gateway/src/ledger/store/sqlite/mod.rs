//! A ledger in one SQLite file.
//!
//! SQLite forbids carrying a connection across a `fork`, even to close it in the child. So every use
//! of a connection holds a [`ForkGuard`], and the idle connections are closed before each fork.

mod connection;
mod files;
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
mod locks;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use rusqlite::types::ValueRef;
use rusqlite::{params, params_from_iter};

use self::connection::Connection;
use self::files::FileId;
use super::{Access, CLOSED, Cell, MOST_IDLE, Store, TIMEOUT, Transaction, VisitRow, link};
use crate::ledger::chain::{Link, Record};
use crate::ledger::error::{Cause, Error, Kind};
use crate::ledger::fork::{ForkGuard, lock};

const REPLACED: &str = "the file or its log was replaced, moved or deleted while it was open";

/// The idle connections of every ledger, each with the id of its store.
static IDLE: Mutex<Vec<(u64, Connection)>> = Mutex::new(Vec::new());

pub(super) struct Sqlite {
    id: u64,
    name: String,
    path: PathBuf,
    /// The file that had this path when the ledger was opened.
    file: Option<FileId>,
    access: Access,
    /// The `seq` of the last record that this store committed.
    committed: AtomicI64,
    /// Why the store can no longer be used.
    stopped: OnceLock<&'static str>,
}

pub(super) fn open(path: &Path, access: Access) -> Result<Sqlite, Error> {
    static NEXT_ID: AtomicU64 = AtomicU64::new(0);
    let path = std::path::absolute(path)
        .map_err(|error| Cause::from(error).in_ledger(&format!("{path:?}")))?;
    let name = format!("{path:?}");
    let file = retry_while_locked(|| {
        let guard = ForkGuard::new();
        guard.before_fork(|| lock(&IDLE).clear());
        #[cfg(any(target_os = "linux", target_vendor = "apple"))]
        locks::install();
        let _connection = Connection::open(&path, access)?;
        Ok(FileId::at(&path)?)
    });
    Ok(Sqlite {
        id: NEXT_ID.fetch_add(1, Relaxed),
        file: file.map_err(|cause| cause.in_ledger(&name))?,
        name,
        path,
        access: access.after_opening(),
        committed: AtomicI64::new(i64::MIN),
        stopped: OnceLock::new(),
    })
}

/// Repeats `attempt` while another connection holds the lock that it needs.
///
/// SQLite's own busy handler would wait inside a fork guard. Its pauses also grow to 100 ms, in
/// which a busy process takes the lock again and again.
fn retry_while_locked<T>(mut attempt: impl FnMut() -> Result<T, Cause>) -> Result<T, Cause> {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        match attempt() {
            Err(cause) if cause.kind == Kind::Transient && Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(1));
            }
            outcome => return outcome,
        }
    }
}

impl Sqlite {
    /// Borrows an idle connection, or opens one.
    fn lease(&self) -> Result<Lease<'_>, Cause> {
        let guard = ForkGuard::new();
        if let Some(reason) = self.stopped.get() {
            return Err((*reason).into());
        }
        let idle = {
            let mut idle = lock(&IDLE);
            idle.iter().rposition(|(id, _)| *id == self.id).map(|at| idle.remove(at).1)
        };
        let connection = match idle {
            Some(connection) => connection,
            None if FileId::at(&self.path)? != self.file => return Err(self.stop(REPLACED)),
            None => Connection::open(&self.path, self.access)?,
        };
        let mut lease = Lease { store: self, connection: Some(connection), _guard: guard };
        lease.ensure_in_place()?;
        Ok(lease)
    }

    /// Closes the idle connections, and makes every later use fail for this reason.
    fn stop(&self, reason: &'static str) -> Cause {
        let _guard = ForkGuard::new();
        self.stopped.get_or_init(|| reason);
        // They are closed after `IDLE` is unlocked, because closing may write to the disk.
        let idle: Vec<_> = lock(&IDLE).extract_if(.., |(id, _)| *id == self.id).collect();
        drop(idle);
        reason.into()
    }
}

impl Store for Sqlite {
    fn name(&self) -> &str {
        &self.name
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn table(&self) -> &'static str {
        "records"
    }

    fn select(&self, sql: &str, values: &[Cell<'_>], visit: VisitRow<'_>) -> Result<(), Cause> {
        // A read takes its locks before the first row, so a retry visits no row twice.
        retry_while_locked(|| self.lease()?.select(sql, values, visit))
    }

    fn begin(&self) -> Result<Box<dyn Transaction + '_>, Cause> {
        let mut lease = retry_while_locked(|| {
            let mut lease = self.lease()?;
            lease.connection().sqlite.prepare_cached("BEGIN IMMEDIATE")?.execute([])?;
            Ok(lease)
        })?;
        // Cached pages would hide that a file was emptied or overwritten under its own name.
        lease.connection().sqlite.release_memory()?;
        let mut head = Link::default();
        lease.select(
            "SELECT seq, hash FROM records ORDER BY seq DESC LIMIT 1",
            &[],
            &mut |row| link(row).map(|last| head = last),
        )?;
        if head.seq < self.committed.load(Relaxed) {
            return Err(self.stop(REPLACED));
        }
        Ok(Box::new(Write { lease, head, last_seq: head.seq }))
    }

    fn find_damage(&self) -> Result<Option<String>, Cause> {
        retry_while_locked(|| self.lease()?.connection().find_damage())
    }

    fn close(&self) {
        self.stop(CLOSED);
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        self.close();
    }
}

/// A connection in use. Dropping the lease makes the connection idle, or closes it.
struct Lease<'a> {
    store: &'a Sqlite,
    /// `None` only while the lease is dropped.
    connection: Option<Connection>,
    _guard: ForkGuard,
}

impl Lease<'_> {
    fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("a lease has a connection")
    }

    fn ensure_in_place(&mut self) -> Result<(), Cause> {
        if self.connection().is_in_place()? { Ok(()) } else { Err(self.store.stop(REPLACED)) }
    }

    fn select(&mut self, sql: &str, values: &[Cell<'_>], visit: VisitRow<'_>) -> Result<(), Cause> {
        let mut statement = self.connection().sqlite.prepare_cached(sql)?;
        let columns = statement.column_count();
        let mut rows = statement.query(params_from_iter(values.iter().map(parameter)))?;
        while let Some(row) = rows.next()? {
            visit(
                &(0..columns).map(|column| cell(row.get_ref_unwrap(column))).collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let Self { store, connection, .. } = self;
        let mut idle = lock(&IDLE);
        // Closing rolls back an open transaction. A reader keeps no connection, because that would
        // stop the last writer from folding the log into the file.
        if store.access != Access::Read
            && store.stopped.get().is_none()
            && idle.iter().filter(|(id, _)| *id == store.id).count() < MOST_IDLE
            && let Some(connection) = connection.take_if(|it| it.sqlite.is_autocommit())
        {
            idle.push((store.id, connection));
        }
    }
}

struct Write<'a> {
    lease: Lease<'a>,
    head: Link,
    last_seq: i64,
}

impl Transaction for Write<'_> {
    fn head(&self) -> Link {
        self.head
    }

    fn insert(&mut self, records: &[Record]) -> Result<(), Cause> {
        let sql = "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let mut insert = self.lease.connection().sqlite.prepare_cached(sql)?;
        for Record { link: Link { seq, hash }, fields } in records {
            let [time, action, status, caller, tool, request, code, reason, digest] = fields;
            insert.execute(params![
                seq, time, action, status, caller, tool, request, code, reason, digest, hash.0
            ])?;
            self.last_seq = *seq;
        }
        Ok(())
    }

    fn commit(mut self: Box<Self>) -> Result<(), Cause> {
        self.lease.connection().sqlite.prepare_cached("COMMIT")?.execute([])?;
        self.lease.store.committed.fetch_max(self.last_seq, Relaxed);
        // A file may have lost its name during the write.
        self.lease.ensure_in_place()
    }
}

fn cell(value: ValueRef<'_>) -> Cell<'_> {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(integer) => Cell::Integer(integer),
        ValueRef::Text(text) => {
            str::from_utf8(text).map_or(Cell::Invalid, |it| Cell::Text(it.into()))
        }
        ValueRef::Blob(bytes) => Cell::Bytes(bytes),
        ValueRef::Real(_) => Cell::Invalid,
    }
}

fn parameter<'a>(cell: &'a Cell<'_>) -> ValueRef<'a> {
    match cell {
        Cell::Integer(integer) => ValueRef::Integer(*integer),
        Cell::Text(text) => ValueRef::Text(text.as_bytes()),
        Cell::Bytes(bytes) => ValueRef::Blob(bytes),
        Cell::Null | Cell::Invalid => ValueRef::Null,
    }
}
