//! A ledger in PostgreSQL, which several hosts may share.
//!
//! A writer takes an advisory lock, reads the last record, appends its batch and commits. It keeps
//! nothing between transactions, so a commit whose outcome is unknown cannot fork the chain: the
//! next writer continues from whatever the table holds.

mod connection;
mod schema;
mod tls;
mod url;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::future::try_join;
use tokio_postgres::Row;
use tokio_postgres::types::{ToSql, Type};

use self::connection::{Connection, Connector};
use self::schema::{BEGIN, LOCK_KEY, decode, encode};
use self::url::Url;
use super::{Access, CLOSED, Cell, MOST_IDLE, Store, Transaction, VisitRow, link};
use crate::ledger::chain::{Link, Record};
use crate::ledger::error::{Cause, Error, Kind};
use crate::ledger::fork::{PerProcess, lock};

type Parameter<'a> = (Box<dyn ToSql + Sync + 'a>, Type);

pub(super) struct Postgres {
    name: String,
    connector: Connector,
    access: Access,
    idle: PerProcess<Mutex<Vec<Connection>>>,
    is_closed: AtomicBool,
}

/// `url` is the text after `://`.
pub(super) fn open(url: &str, access: Access) -> Result<Postgres, Error> {
    let url = Url::parse(url, |name| std::env::var(name).ok()).map_err(Cause::without_name)?;
    let name = url.name();
    let connector = Connector::new(url, access).and_then(|connector| {
        // This connection is not kept, because a server often opens the ledger and then forks.
        schema::prepare(&connector.connect()?, access)?;
        Ok(connector)
    });
    Ok(Postgres {
        connector: connector.map_err(|cause| cause.in_ledger(&name))?,
        name,
        access: access.after_opening(),
        idle: PerProcess::default(),
        is_closed: AtomicBool::new(false),
    })
}

impl Postgres {
    /// Runs a request on an idle connection or a new one, and returns that connection too. The
    /// request may run twice, so it must not commit anything.
    fn start<T>(
        &self,
        request: impl Fn(&Connection) -> Result<T, Cause>,
    ) -> Result<(T, Connection), Cause> {
        if self.is_closed.load(Ordering::Relaxed) {
            return Err(CLOSED.into());
        }
        let idle = lock(&self.idle.get()).pop();
        if let Some(connection) = idle {
            let cause = match request(&connection) {
                Ok(answer) => return Ok((answer, connection)),
                Err(cause) => cause,
            };
            // Whatever broke this connection has probably broken the other idle ones.
            self.close_idle();
            // If the server closed it while it was idle, as in a restart, a new one may work.
            if cause.kind != Kind::Transient {
                return Err(cause);
            }
        }
        let connection = self.connector.connect()?;
        schema::prepare(&connection, self.access)?;
        Ok((request(&connection)?, connection))
    }

    fn put_back(&self, connection: Connection) {
        let idle = self.idle.get();
        let mut idle = lock(&idle);
        if idle.len() < MOST_IDLE && !self.is_closed.load(Ordering::Relaxed) {
            idle.push(connection);
        }
    }

    fn close_idle(&self) {
        // They are closed after the list is unlocked, because closing may wait for the server.
        let idle = std::mem::take(&mut *lock(&self.idle.get()));
        drop(idle);
    }
}

impl Store for Postgres {
    fn name(&self) -> &str {
        &self.name
    }

    fn table(&self) -> &'static str {
        "toolvet_records"
    }

    fn select(&self, sql: &str, values: &[Cell<'_>], visit: VisitRow<'_>) -> Result<(), Cause> {
        let values: Vec<_> = values.iter().map(parameter).collect();
        let (rows, connection) = self.start(|connection| {
            connection.wait(connection.client.query_typed(sql, &borrowed(&values)))
        })?;
        self.put_back(connection);
        rows.iter().try_for_each(|row| visit(&cells(row)))
    }

    fn begin(&self) -> Result<Box<dyn Transaction + '_>, Cause> {
        // The table's id is in the key, so ledgers in different schemas do not block each other.
        let begin = format!(
            "{BEGIN} SELECT pg_advisory_xact_lock({LOCK_KEY}, 'toolvet_records'::regclass::integer)"
        );
        let last = "SELECT seq, hash FROM toolvet_records ORDER BY seq DESC LIMIT 1";
        let (((), last), connection) = self.start(|connection| {
            // The two requests are sent together, and the server runs them in order.
            let client = &connection.client;
            connection
                .wait(try_join(client.batch_execute(&begin), client.query_typed_opt(last, &[])))
        })?;
        let head = last.map(|row| link(&cells(&row))).transpose()?.unwrap_or_default();
        Ok(Box::new(Write { store: self, connection, head }))
    }

    fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        self.close_idle();
    }
}

/// Dropping it closes the connection, which makes the server roll back.
struct Write<'a> {
    store: &'a Postgres,
    connection: Connection,
    head: Link,
}

impl Transaction for Write<'_> {
    fn head(&self) -> Link {
        self.head
    }

    /// Sends one array for each column, so that the statement is the same for any number of records.
    fn insert(&mut self, records: &[Record]) -> Result<(), Cause> {
        let seqs: Vec<_> = records.iter().map(|record| record.link.seq).collect();
        let hashes: Vec<_> = records.iter().map(|record| &record.link.hash.0[..]).collect();
        let mut columns: Vec<Parameter<'_>> = vec![(Box::new(seqs), Type::INT8_ARRAY)];
        for field in 0..9 {
            let texts = records.iter().map(|record| record.fields[field].as_deref().map(encode));
            columns.push((Box::new(texts.collect::<Vec<_>>()), Type::TEXT_ARRAY));
        }
        columns.push((Box::new(hashes), Type::BYTEA_ARRAY));
        let sql = "INSERT INTO toolvet_records
            SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";
        let client = &self.connection.client;
        let inserted = self.connection.wait(client.execute_typed(sql, &borrowed(&columns)))?;
        // A trigger or a rule can drop rows without an error.
        if inserted != records.len() as u64 {
            return Err("the database did not keep every record".into());
        }
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<(), Cause> {
        let Self { store, connection, .. } = *self;
        connection
            .wait(connection.client.batch_execute("COMMIT"))
            .map_err(|cause| format!("a commit was not confirmed: {}", cause.message))?;
        store.put_back(connection);
        Ok(())
    }
}

fn parameter<'a>(cell: &'a Cell<'_>) -> Parameter<'a> {
    match cell {
        Cell::Integer(integer) => (Box::new(integer), Type::INT8),
        Cell::Bytes(bytes) => (Box::new(bytes), Type::BYTEA),
        _ => (Box::new(cell.text().map(encode)), Type::TEXT),
    }
}

fn borrowed<'a>(values: &'a [Parameter<'_>]) -> Vec<(&'a (dyn ToSql + Sync), Type)> {
    values.iter().map(|(value, kind)| (&**value as _, kind.clone())).collect()
}

fn cells(row: &Row) -> Vec<Cell<'_>> {
    let cells = row.columns().iter().enumerate().map(|(at, column)| {
        let cell = match *column.type_() {
            Type::INT8 => row.try_get::<_, Option<_>>(at).map(|value| value.map(Cell::Integer)),
            Type::BYTEA => row.try_get::<_, Option<_>>(at).map(|value| value.map(Cell::Bytes)),
            _ => row
                .try_get::<_, Option<_>>(at)
                .map(|value| value.map(|text| decode(text).map_or(Cell::Invalid, Cell::Text))),
        };
        cell.map_or(Cell::Invalid, |cell| cell.unwrap_or(Cell::Null))
    });
    cells.collect()
}
