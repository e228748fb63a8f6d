//! The cost of a durable record, alone and shared, and of verifying a million. It prints one line
//! of JSON for each result.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::json;
use toolvet_gateway::ledger::{Attempt, Ledger};

const ATTEMPT: Attempt<'_> = Attempt {
    caller: "key_7f3a9c",
    tool: "crm.create_contact",
    request_id: "req_01jh3v8k2m9q4x7c5b6n0p1r2s",
    arguments: b"{}",
};

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    if let [_, verb, path] = &arguments[..]
        && verb == "verify"
    {
        return verify(Path::new(path));
    }
    // Not the system's temporary folder, which may be in memory.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let ledger = Ledger::open(folder.path().join("timed.db")).unwrap();
    let (mut shared, mut alone) = (f64::MAX, f64::MAX);
    for _ in 0..5 {
        shared = shared.min(write(&ledger, 64, 200));
        alone = alone.min(write(&ledger, 1, 200));
    }
    eprintln!("records a second: {:.0} from 64 writers, {:.0} from one", 1e9 / shared, 1e9 / alone);
    report("Durable record", "64 writers", Some(("one commit a record", alone)), shared, "ns");

    let ledger = Ledger::open(folder.path().join("large.db")).unwrap();
    for more in [100_000, 900_000] {
        write(&ledger, 500, more / 500);
        // In a process of its own, so that the peak is that of verifying.
        let child = Command::new(&arguments[0]).arg("verify").arg(ledger.path().unwrap()).status();
        assert!(child.unwrap().success());
    }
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

fn verify(path: &Path) {
    let start = Instant::now();
    let verdict = Ledger::open_read_only(path).unwrap().verify(None).unwrap();
    assert_eq!(verdict.broken, None);
    let input = format!("{} records", verdict.records);
    report("Verify a ledger", &input, None, start.elapsed().as_secs_f64() * 1e3, "ms");

    let status = std::fs::read_to_string("/proc/self/status").expect("this needs Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kibibytes: f64 = peak.unwrap().trim().parse().unwrap();
    report("Verify a ledger, peak memory", &input, None, kibibytes / 1024.0, "MiB");
}

fn report(job: &str, input: &str, peer: Option<(&str, f64)>, ours: f64, unit: &str) {
    let (peer, theirs) = peer.unzip();
    let result = json!({"job": job, "input": input, "peer": peer, "ours": ours, "theirs": theirs, "unit": unit});
    println!("{result}");
}
