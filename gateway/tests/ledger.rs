use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use tempfile::{TempDir, tempdir};
use toolvet::Registry;
use toolvet::json::Limits;
use toolvet_gateway::ledger::{Attempt, FORMAT_VERSION, Ledger, Query, Status};

const ATTEMPT: Attempt<'_> =
    Attempt { caller: "alice", tool: "fake.echo", request_id: "req_1", arguments: b"{}" };

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn copy_of(version: i32) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("ledger.db");
    fs::copy(fixture(&format!("v{version}.db")), &path).unwrap();
    (folder, path)
}

fn edit(path: &Path, sql: &str) {
    let sql = format!("DROP TRIGGER no_update; DROP TRIGGER no_delete; {sql}");
    Connection::open(path).unwrap().execute_batch(&sql).unwrap();
}

/// The fixtures were written by the releases that brought their formats. Never write one anew.
#[test]
fn a_ledger_of_every_format_opens_whole_and_grows() {
    for version in 1..=FORMAT_VERSION {
        let (_folder, path) = copy_of(version);
        let read = |kind| fs::read_to_string(fixture(&format!("v{version}.{kind}"))).unwrap();
        let ledger = Ledger::open(path).unwrap();
        let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        let actions = ledger.actions(&Query::default()).unwrap();
        assert_eq!(
            actions.iter().map(|action| json(&action.to_value().to_json())).collect::<Vec<_>>(),
            read("jsonl").lines().map(json).collect::<Vec<_>>(),
        );
        let head = read("head").trim().parse().unwrap();
        let before = ledger.verify(None).unwrap();
        assert_eq!((before.head, before.broken), (head, None));

        ledger.allow(&ATTEMPT).unwrap();
        let after = ledger.verify(Some(head)).unwrap();
        assert_eq!((after.records, after.broken), (before.records + 1, None));
    }
}

#[test]
fn any_edit_is_found_at_its_record() {
    let columns =
        ["time", "action", "status", "caller", "tool", "request_id", "code", "reason", "digest"];
    let changes = columns.map(|column| format!("{column} = 'x'")).into_iter().chain(
        [
            "hash = zeroblob(32)",
            "hash = x'00'",
            "code = NULL",
            "tool = CAST(x'ff' AS TEXT)",
            "caller = caller || substr(tool, 1, 1), tool = substr(tool, 2)",
            "seq = 100",
        ]
        .map(String::from),
    );
    let updates = changes.map(|change| (format!("UPDATE records SET {change} WHERE seq = 3"), 3));
    let others = [
        ("DELETE FROM records WHERE seq = 1", 1),
        ("DELETE FROM records WHERE seq = 7", 7),
        ("UPDATE records SET code = '' WHERE seq = 8", 8),
        ("UPDATE records SET seq = 0 WHERE seq = 1", 1),
    ];
    for (sql, record) in updates.chain(others.map(|(sql, record)| (sql.into(), record))) {
        let (_folder, path) = copy_of(1);
        edit(&path, &sql);
        let verdict = Ledger::open_read_only(&path).unwrap().verify(None).unwrap();
        assert_eq!(verdict.broken.and_then(|fault| fault.record), Some(record), "{sql}");
        assert_eq!(verdict.records, record - 1, "{sql}");
    }
}

#[test]
fn a_damaged_page_of_the_table_or_of_an_index_is_found() {
    for page in 1..4 {
        let (_folder, path) = copy_of(1);
        let mut bytes = fs::read(&path).unwrap();
        bytes[page * 4096..][..4096].fill(0);
        fs::write(&path, bytes).unwrap();
        let fault = Ledger::open_read_only(&path).unwrap().verify(None).unwrap().broken.unwrap();
        assert!(fault.message.contains("damaged"), "page {page}: {}", fault.message);
    }
}

#[test]
fn the_file_itself_refuses_changes() {
    let (_folder, path) = copy_of(1);
    for sql in ["UPDATE records SET tool = ''", "DELETE FROM records"] {
        let error = Connection::open(&path).unwrap().execute(sql, []).unwrap_err();
        assert_eq!(error.to_string(), "the ledger is append-only");
    }
}

#[test]
fn a_newer_or_foreign_file_is_refused_untouched() {
    let (folder, newer) = copy_of(1);
    edit(&newer, "PRAGMA user_version = 2");
    let path = |name: &str| folder.path().join(name);
    fs::write(path("one byte"), "\n").unwrap();
    fs::write(path("text"), "not a database\n".repeat(100)).unwrap();
    for (name, mode, leaves_log) in
        [("db", "DELETE", false), ("wal", "WAL", false), ("crashed", "WAL", true)]
    {
        let database = Connection::open(path(name)).unwrap();
        database.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves_log).unwrap();
        database
            .execute_batch(&format!("PRAGMA journal_mode = {mode}; CREATE TABLE records (a)"))
            .unwrap();
    }
    // Any reader rebuilds the `-shm` file, which holds no data.
    let files = || -> BTreeMap<_, _> {
        let paths = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let paths = paths.filter(|path| !path.ends_with("crashed-shm"));
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    };
    let before = files();
    for open in [|path: PathBuf| Ledger::open(path), |path| Ledger::open_read_only(path)] {
        assert!(open(newer.clone()).unwrap_err().to_string().contains("version 2"));
        for name in ["one byte", "text", "db", "wal", "crashed"] {
            let error = open(path(name)).unwrap_err();
            assert!(error.to_string().ends_with("the file is not a toolvet ledger"), "{error}");
        }
    }
    assert!(files() == before);
}

#[test]
fn writers_that_create_the_file_together_keep_one_chain() {
    for _ in 0..5 {
        let folder = tempdir().unwrap();
        let path = folder.path().join("ledger.db");
        let write = |ledger: &Ledger| {
            for _ in 0..5 {
                ledger.seal(&mut ledger.allow(&ATTEMPT).unwrap(), true).unwrap();
            }
        };
        std::thread::scope(|threads| {
            for _ in 0..4 {
                threads.spawn(|| {
                    let ledger = Ledger::open(&path).unwrap();
                    std::thread::scope(|threads| {
                        (0..8).for_each(|_| _ = threads.spawn(|| write(&ledger)))
                    });
                });
            }
        });
        let ledger = Ledger::open(&path).unwrap();
        let verdict = ledger.verify(None).unwrap();
        assert_eq!((verdict.records, verdict.broken), (320, None));
        let executed = Query { status: Some(Status::Executed), ..Query::default() };
        assert_eq!(ledger.actions(&executed).unwrap().len(), 160);
    }
}

#[test]
fn a_denied_call_has_a_digest_only_within_the_default_limits() {
    let (_folder, path) = copy_of(1);
    let ledger = Ledger::open(path).unwrap().with_digest_key(&[7; 16]).unwrap();
    let refusal = Registry::from_json(b"[]").unwrap().check("fake.echo", "{}").unwrap_err();
    let text = format!(r#"{{"a": [{}0]}}"#, "0,".repeat(Limits::default().max_values));
    let large = Attempt { arguments: text.as_bytes(), ..ATTEMPT };
    let digest = |attempt: Attempt<'_>| Some(ledger.digest(attempt.arguments).unwrap());
    assert_eq!(ledger.deny(&ATTEMPT, &refusal).unwrap().digest, digest(ATTEMPT));
    assert_eq!(ledger.deny(&large, &refusal).unwrap().digest, None);
    assert_eq!(ledger.allow(&large).unwrap().digest, digest(large));
}

#[test]
fn an_action_is_sealed_once_even_from_a_stale_copy() {
    let (_folder, path) = copy_of(1);
    let ledger = Ledger::open(path).unwrap();
    let mut action = ledger.allow(&ATTEMPT).unwrap();
    let mut stale = action.clone();
    ledger.seal(&mut action, false).unwrap();
    assert!(ledger.seal(&mut action, true).is_err());
    // The file keeps both claims, and the first one stands.
    ledger.seal(&mut stale, true).unwrap();
    let query = Query { id: Some(action.id.clone()), ..Query::default() };
    assert_eq!(ledger.actions(&query).unwrap(), [action]);
}

#[test]
fn a_read_only_ledger_is_never_written() {
    let (_folder, path) = copy_of(1);
    let ledger = Ledger::open_read_only(path).unwrap();
    for error in [ledger.allow(&ATTEMPT).err(), ledger.copy_to(&ledger, |_, _| {}).err()] {
        assert!(error.unwrap().to_string().ends_with("it is open only for reading"));
    }
}

/// The host shares our copy of SQLite, and may be in a transaction when it first opens a ledger.
#[test]
fn the_hosts_own_connections_keep_working() {
    let (folder, path) = copy_of(1);
    for database in [folder.path().join("own.db"), path.clone()] {
        let own = Connection::open(&database).unwrap();
        own.execute_batch("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE").unwrap();
        let ledger = Ledger::open(&path).unwrap();
        own.execute_batch("COMMIT").unwrap();
        ledger.allow(&ATTEMPT).unwrap();
        Connection::open(&database).unwrap().execute_batch("BEGIN IMMEDIATE; COMMIT").unwrap();
    }
    assert_eq!(Ledger::open(&path).unwrap().verify(None).unwrap().records, 10);
}

#[cfg(feature = "postgres")]
#[test]
fn postgres_can_be_used_from_async_code() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgresql://{}?connect_timeout=1", server.local_addr().unwrap());
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let error = runtime.block_on(async { Ledger::open(url).unwrap_err() });
    assert!(error.to_string().contains("no connection was made"), "{error}");
}
