//! Connections that wait to be used again.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;

use super::file::{self, Access};
use super::{Cause, Error};

/// The most idle connections that one ledger keeps.
const MOST_IDLE: usize = 8;

/// The idle connections of every ledger. A forked child inherits SQLite's belief that it holds their
/// locks, though not the locks, so it must close them all before it opens any.
static IDLE: Mutex<Idle> = Mutex::new(Idle { process: 0, connections: Vec::new() });

struct Idle {
    process: u32,
    /// Each with the id of its pool.
    connections: Vec<(u64, Connection)>,
}

fn idle() -> MutexGuard<'static, Idle> {
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if idle.process != process {
        idle.process = process;
        for (_, inherited) in idle.connections.drain(..) {
            _ = file::keep_log_on_close(&inherited, true);
        }
    }
    idle
}

/// One ledger's connections.
pub(super) struct Pool {
    id: u64,
    path: PathBuf,
    access: Access,
    is_closed: AtomicBool,
}

impl Pool {
    pub(super) fn new(path: &Path, access: Access) -> Result<Self, Error> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut pool = Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            path: std::path::absolute(path).map_err(|error| Cause::from(error).at(path))?,
            access,
            is_closed: AtomicBool::new(false),
        };
        // The connection is not kept: a server that forks its workers opens the ledger first.
        pool.take().map_err(|cause| cause.at(&pool.path))?;
        if access == Access::Create {
            // If the file goes missing, a fresh one must not hide that.
            pool.access = Access::Write;
        }
        Ok(pool)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_read_only(&self) -> bool {
        self.access == Access::Read
    }

    /// Lends `work` a connection of its own.
    pub(super) fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Cause>,
    ) -> Result<T, Error> {
        let outcome = self.take().and_then(|mut connection| {
            let outcome = work(&mut connection);
            self.put_back(connection);
            outcome
        });
        outcome.map_err(|cause| cause.at(&self.path))
    }

    pub(super) fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // Gathered first, since closing may write, and other ledgers wait for the lock.
        let own: Vec<_> = idle().connections.extract_if(.., |(id, _)| *id == self.id).collect();
        drop(own);
    }

    fn take(&self) -> Result<Connection, Cause> {
        let mut idle = idle();
        if self.is_closed.load(Ordering::Relaxed) {
            return Err("it is closed".into());
        }
        if let Some(at) = idle.connections.iter().rposition(|(id, _)| *id == self.id) {
            return Ok(idle.connections.remove(at).1);
        }
        drop(idle);
        file::connect(&self.path, self.access)
    }

    /// A reader keeps none, so that it is never the last to close, with a writer's log left over.
    fn put_back(&self, connection: Connection) {
        let mut idle = idle();
        let kept = idle.connections.iter().filter(|(id, _)| *id == self.id).count();
        if kept < MOST_IDLE && !self.is_read_only() && !self.is_closed.load(Ordering::Relaxed) {
            idle.connections.push((self.id, connection));
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.close();
    }
}
