//! Group commit: the records that arrive during one flush to disk share the next.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::pool::Pool;
use super::{Action, Cause, Error, Hash, file};

#[derive(Default)]
pub(super) struct Appender {
    next: Mutex<Batch>,
    /// Held while a batch is written.
    turn: Mutex<()>,
}

#[derive(Default)]
struct Batch {
    actions: Vec<Action>,
    outcome: Arc<OnceLock<Result<(), Error>>>,
}

impl Appender {
    /// Returns once the record is durable. Whoever starts a batch writes it, so there is no thread
    /// to start, to stop, or to lose in a fork.
    pub(super) fn append(&self, pool: &Pool, action: Action) -> Result<(), Error> {
        let next = || self.next.lock().unwrap_or_else(PoisonError::into_inner);
        let (is_first, outcome) = {
            let mut batch = next();
            batch.actions.push(action);
            (batch.actions.len() == 1, batch.outcome.clone())
        };
        if is_first {
            let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            let batch = std::mem::take(&mut *next());
            outcome.get_or_init(|| pool.with(|connection| commit(connection, &batch.actions)));
        }
        outcome.wait().clone()
    }
}

fn commit(connection: &mut Connection, actions: &[Action]) -> Result<(), Cause> {
    file::ensure_in_place(connection)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read under the lock, since another process may have written last.
    let (mut seq, mut hash) = transaction
        .prepare_cached("SELECT seq, hash FROM records ORDER BY seq DESC LIMIT 1")?
        .query_row([], |row| Ok((row.get::<_, i64>(0)?, Hash(row.get(1)?))))
        .optional()?
        .unwrap_or_default();
    let mut insert = transaction
        .prepare_cached("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for action in actions {
        let fields = [
            Some(action.sealed_at.as_ref().unwrap_or(&action.created_at).as_str()),
            Some(&action.id),
            Some(action.status.as_str()),
            Some(&action.caller),
            Some(&action.tool),
            Some(&action.request_id),
            action.code.as_deref(),
            action.reason.as_deref(),
            action.digest.as_deref(),
        ];
        seq = seq.saturating_add(1);
        hash = hash.next(seq, fields.map(|field| field.map(str::as_bytes)));
        let [time, id, status, caller, tool, request, code, reason, digest] = fields;
        let row =
            params![seq, time, id, status, caller, tool, request, code, reason, digest, hash.0];
        insert.execute(row)?;
    }
    drop(insert);
    Ok(transaction.commit()?)
}
