//! The cost of a durable record in each store, and of verifying and copying a million records. It
//! prints one line of JSON for each result. Run it with `scripts/bench ledger`, which starts
//! PostgreSQL.

use std::io::{BufRead, BufReader, Write, stdin};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::json;
use toolvet_gateway::ledger::{Attempt, Ledger};

const ATTEMPT: Attempt<'_> = Attempt {
    caller: "key_7f3a9c",
    tool: "crm.create_contact",
    request_id: "req_01jh3v8k2m9q4x7c5b6n0p1r2s",
    arguments: b"{}",
};
const RECORDS_EACH: u32 = 200;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["write", url] => write_when_told(url),
        ["verify", store, location] => verify(store, location),
        ["copy", route, from, to] => copy(route, from, to),
        _ => run_all(),
    }
}

fn run_all() {
    let server = std::env::var("TOOLVET_BENCH_SERVER").expect("run `scripts/bench ledger`");
    // Not the system's temporary folder, which may be in memory.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let file = |name: &str| format!("{}/{name}.db", folder.path().display());

    let ledger = Ledger::open(file("timed")).unwrap();
    race("SQLite, 64 writers", &ledger, || write(&ledger, 64, RECORDS_EACH));
    let url = format!("{server}/timed");
    let ledger = Ledger::open(&url).unwrap();
    race("PostgreSQL, 64 writers in two processes", &ledger, || write_in_two_processes(&url));
    assert_eq!(ledger.verify(None).unwrap().broken, None);

    let large = file("large");
    let ledger = Ledger::open(&large).unwrap();
    for (more, total) in [(100_000, 100_000), (900_000, 1_000_000)] {
        write(&ledger, 500, more / 500);
        let url = format!("{server}/copy_{total}");
        // Each job has a process of its own, so that the peak memory is that job's.
        for job in [
            &["verify", "SQLite", &large][..],
            &["copy", "SQLite to PostgreSQL", &large, &url],
            &["verify", "PostgreSQL", &url],
            &["copy", "PostgreSQL to SQLite", &url, &file(&total.to_string())],
        ] {
            assert!(this_program().args(job).status().unwrap().success());
        }
    }
}

fn this_program() -> Command {
    Command::new(std::env::current_exe().unwrap())
}

/// Times shared commits in turns with a single writer, which needs one commit for each record.
fn race(input: &str, ledger: &Ledger, write_shared: impl Fn() -> f64) {
    let (mut shared, mut alone) = (f64::MAX, f64::MAX);
    for _ in 0..5 {
        shared = shared.min(write_shared());
        alone = alone.min(write(ledger, 1, RECORDS_EACH));
    }
    let [shared_rate, lone_rate] = [shared, alone].map(|nanoseconds| 1e9 / nanoseconds);
    eprintln!(
        "{input}: {shared_rate:.0} records a second, and {lone_rate:.0} with one commit each"
    );
    report("Durable record", input, Some(("one commit a record", alone)), shared, "ns");
}

/// Nanoseconds a record, when each writer waits for one record to be durable before its next.
fn write(ledger: &Ledger, writers: u32, records_each: u32) -> f64 {
    let start = Instant::now();
    std::thread::scope(|threads| {
        for _ in 0..writers {
            threads.spawn(|| {
                for _ in 0..records_each / 2 {
                    ledger.seal(&mut ledger.allow(&ATTEMPT).unwrap(), true).unwrap();
                }
            });
        }
    });
    start.elapsed().as_nanos() as f64 / f64::from(writers * records_each)
}

/// Nanoseconds a record, from when both processes are connected until both have exited.
fn write_in_two_processes(url: &str) -> f64 {
    let mut children = [(); 2].map(|()| {
        let mut command = this_program();
        command.args(["write", url]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    });
    for child in &mut children {
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    }
    let start = Instant::now();
    children.iter_mut().for_each(|child| writeln!(child.stdin.as_mut().unwrap()).unwrap());
    children.iter_mut().for_each(|child| assert!(child.wait().unwrap().success()));
    start.elapsed().as_nanos() as f64 / f64::from(64 * RECORDS_EACH)
}

fn write_when_told(url: &str) {
    let ledger = Ledger::open(url).unwrap();
    write(&ledger, 1, 2);
    println!("connected");
    stdin().read_line(&mut String::new()).unwrap();
    write(&ledger, 32, RECORDS_EACH);
}

fn verify(store: &str, location: &str) {
    let start = Instant::now();
    let verdict = Ledger::open_read_only(location).unwrap().verify(None).unwrap();
    assert_eq!(verdict.broken, None);
    report_time_and_memory(
        "Verify a ledger",
        &format!("{store}, {} records", verdict.records),
        start,
    );
}

fn copy(route: &str, from: &str, to: &str) {
    let start = Instant::now();
    let source = Ledger::open_read_only(from).unwrap();
    let verdict = source.copy_to(&Ledger::open(to).unwrap(), |_, _| {}).unwrap();
    assert_eq!(verdict.broken, None);
    report_time_and_memory(
        "Copy a ledger",
        &format!("{route}, {} records", verdict.records),
        start,
    );
}

fn report_time_and_memory(job: &str, input: &str, start: Instant) {
    report(job, input, None, start.elapsed().as_nanos() as f64, "ns");
    let status = std::fs::read_to_string("/proc/self/status").expect("this needs Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kibibytes: f64 = peak.unwrap().trim().parse().unwrap();
    report(&format!("{job}, peak memory"), input, None, kibibytes / 1024.0, "MiB");
}

fn report(job: &str, input: &str, peer: Option<(&str, f64)>, ours: f64, unit: &str) {
    let (peer, theirs) = peer.unzip();
    let result = json!({"job": job, "input": input, "peer": peer, "ours": ours, "theirs": theirs, "unit": unit});
    println!("{result}");
}
