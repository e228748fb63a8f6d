//! The ledger's tables, and how text is stored in them.

use std::borrow::Cow;

use super::connection::Connection;
use crate::ledger::error::Cause;
use crate::ledger::store::{Access, FORMAT_VERSION, INDEXED_CALLER, check_version};

/// Starts a transaction that may take the writers' lock.
///
/// - Under `READ COMMITTED`, a statement that follows the lock sees the last writer's records.
/// - The timeouts free the lock if this host freezes or disappears while it holds the lock.
/// - A commit must reach the disk, even if the database's default says otherwise.
///
/// Every setting is local to the transaction, so a pooler may share the session.
pub(super) const BEGIN: &str = "
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL idle_in_transaction_session_timeout = '5s';
SET LOCAL tcp_keepalives_idle = 5;
SET LOCAL tcp_keepalives_interval = 1;
SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off';";

/// The first key of toolvet's advisory locks. Unlike table locks, they need no privilege.
pub(super) const LOCK_KEY: i32 = i32::from_be_bytes(*b"tvet");

/// Checks that the database has a ledger that this release can use, and creates one if `access`
/// allows that.
pub(super) fn prepare(connection: &Connection, access: Access) -> Result<(), Cause> {
    let client = &connection.client;
    let query = |sql: &str| connection.wait(client.query_typed_one(sql, &[]));
    let execute = |sql: &str| connection.wait(client.batch_execute(sql));
    let exists = || -> Result<bool, Cause> {
        let sql = "SELECT EXISTS (SELECT FROM pg_tables
            WHERE tablename = 'toolvet_ledger' AND schemaname = ANY (current_schemas(false)))";
        Ok(query(sql)?.try_get(0)?)
    };
    // In any other encoding, one caller's unusual name would fail a whole batch of records.
    if !query("SELECT getdatabaseencoding() IN ('UTF8', 'SQL_ASCII')")?.try_get(0)? {
        return Err("the database's encoding must be UTF8".into());
    }
    if !exists()? {
        if access != Access::Create {
            return Err("the database has no toolvet ledger that this role can see".into());
        }
        execute(&format!("{BEGIN} SELECT pg_advisory_xact_lock({LOCK_KEY}, 0)"))?;
        // Another host may have created the ledger first.
        if !exists()? {
            execute(&tables())
                .map_err(|cause| format!("it cannot be created: {}", cause.message))?;
        }
        execute("COMMIT")?;
    }
    let version = query("SELECT coalesce(max(version), 0) FROM toolvet_ledger")?.try_get(0)?;
    check_version(version, "the table toolvet_ledger has no version of toolvet's")?;
    if access != Access::Read
        && !query("SELECT has_table_privilege('toolvet_records', 'INSERT')")?.try_get(0)?
    {
        return Err("the role has no permission to insert into toolvet_records".into());
    }
    Ok(())
}

/// The `C` collation compares text by its bytes, as SQLite does.
fn tables() -> String {
    format!(
        r#"
CREATE TABLE toolvet_ledger (version integer NOT NULL);
INSERT INTO toolvet_ledger VALUES ({FORMAT_VERSION});
CREATE TABLE toolvet_records (
    seq bigint PRIMARY KEY,
    time text COLLATE "C" NOT NULL,
    action text COLLATE "C" NOT NULL,
    status text NOT NULL,
    caller text COLLATE "C" NOT NULL,
    tool text NOT NULL,
    request_id text NOT NULL,
    code text,
    reason text,
    digest text,
    hash bytea NOT NULL
);
CREATE INDEX toolvet_by_action ON toolvet_records (action, seq);
CREATE INDEX toolvet_by_caller ON toolvet_records (substr(caller, 1, {INDEXED_CALLER}), seq)
    WHERE status NOT IN ('executed', 'failed');
CREATE OR REPLACE FUNCTION toolvet_refuse_change() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE 'the ledger is append-only'; END $$;
CREATE TRIGGER no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON toolvet_records
    EXECUTE FUNCTION toolvet_refuse_change();"#
    )
}

/// PostgreSQL's text cannot hold NUL. So NUL is stored as U+0001 and `0`, and U+0001 as U+0001 and
/// `1`. All other text is stored as it is.
pub(super) fn encode(text: &str) -> Cow<'_, str> {
    if !text.contains(['\0', '\x01']) {
        return text.into();
    }
    text.replace('\x01', "\x011").replace('\0', "\x010").into()
}

/// The text that [`encode`] stored, or `None` if `encode` would never have written this.
pub(super) fn decode(stored: &str) -> Option<Cow<'_, str>> {
    if !stored.contains('\x01') {
        return Some(stored.into());
    }
    let text = stored.replace("\x010", "\0").replace("\x011", "\x01");
    (encode(&text) == stored).then_some(text.into())
}
