//! Memory beside the peer's, cost at ten times the size, and throughput on several cores.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::time::Instant;

use serde_json::{Value, json};
use toolvet::Registry;
use toolvet_benches::race::print_row;
use toolvet_benches::workload::{Workload, catalog_of, compile_peer, names};

thread_local! {
    /// The bytes in use, and the most that there have been.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static COUNTING: Counting = Counting;

fn count(change: isize) {
    let (live, peak) = BYTES.get();
    BYTES.set((live + change, peak.max(live + change)));
}

// SAFETY: every call is passed on to the system's allocator unchanged.
#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

struct Cost {
    nanoseconds: f64,
    kept: f64,
    peak: f64,
}

/// The cheapest of three warm runs.
fn cost<T>(work: impl Fn() -> T) -> Cost {
    let run = |_| {
        BYTES.set((0, 0));
        let start = Instant::now();
        let _result = black_box(work());
        let (nanoseconds, (kept, peak)) = (start.elapsed().as_nanos() as f64, BYTES.get());
        Cost { nanoseconds, kept: kept as f64, peak: peak as f64 }
    };
    (0..4)
        .map(run)
        .skip(1)
        .min_by(|left, right| left.nanoseconds.total_cmp(&right.nanoseconds))
        .unwrap()
}

/// Prints the cost of each unit at `size` beside that at a tenth of it.
fn growth(what: &str, size: usize, measure: impl Fn(usize) -> Cost) {
    let (small, large, input) = (measure(size / 10), measure(size), format!("{size} {what}"));
    let mut rows =
        vec![("Time for each, at ten times the size", large.nanoseconds, small.nanoseconds, "ns")];
    rows.extend((large.peak > 4096.0).then_some((
        "Memory for each, at ten times the size",
        large.peak,
        small.peak,
        "B",
    )));
    for (job, large, small, unit) in rows {
        print_row(
            job,
            &input,
            large / size as f64,
            Some(("a tenth of the size", small / (size / 10) as f64)),
            unit,
        );
    }
}

fn call_cost(schema: Value, value: Value) -> Cost {
    let catalog = json!([{"name": "t", "inputSchema": {"properties": {"v": schema}}}]).to_string();
    let (registry, text) =
        (Registry::from_json(catalog.as_bytes()).unwrap(), json!({"v": value}).to_string());
    cost(|| registry.check("t", &text).map_err(|refusal| refusal.to_json()).is_ok())
}

fn throughput(workload: &Workload) {
    let registry = Registry::from_json(&workload.catalog).unwrap();
    let work = || {
        (0..200)
            .flat_map(|_| &workload.calls)
            .filter(|call| registry.check(&call.name, &call.arguments).is_ok())
            .count()
    };
    let each = |threads: usize| {
        let all = || {
            std::thread::scope(|scope| {
                (0..threads).for_each(|_| drop(scope.spawn(|| black_box(work()))))
            })
        };
        cost(all).nanoseconds / (200 * threads * workload.calls.len()) as f64
    };
    let cores = std::thread::available_parallelism().unwrap().get();
    print_row(
        "Check text on every core",
        &format!("{cores} threads"),
        each(cores),
        Some(("one thread", each(1))),
        "ns",
    );
}

fn main() {
    for workload in Workload::all().iter().filter(|workload| !workload.name.starts_with("large")) {
        let tools = workload.tools();
        let ours =
            cost(|| Registry::from_json(&workload.catalog).unwrap()).kept / tools.len() as f64;
        let theirs = cost(|| compile_peer(&tools)).kept / tools.len() as f64;
        print_row("Memory for each tool", &workload.name, ours, Some(("jsonschema", theirs)), "B");
        if workload.name == "made-tools" {
            throughput(workload);
        }
    }
    growth("tools loaded", 1_000_000, |count| {
        let catalog = catalog_of(&names(count));
        cost(|| Registry::from_json(&catalog).unwrap())
    });
    growth("names searched on a miss", 100_000, |count| {
        let registry = Registry::from_json(catalog_of(&names(count))).unwrap();
        cost(|| registry.check("invoice7__lst_comment", "").is_ok())
    });
    growth("misses", 10_000, |count| {
        let registry = Registry::from_json(catalog_of(&names(1000))).unwrap();
        cost(|| {
            (0..count).filter(|n| registry.check(format!("user{n}__get_fil"), "").is_ok()).count()
        })
    });
    let keys = |count| {
        (0..count).map(|n| (format!("key{n}"), json!({"type": "object"}))).collect::<Value>()
    };
    growth("declared keys", 20_000, |count| {
        call_cost(json!({"properties": keys(count)}), keys(count))
    });
    growth("undeclared keys", 100_000, |count| {
        call_cost(json!({"properties": {"name": {}}, "additionalProperties": true}), keys(count))
    });
    let rows = |count| (0..count).map(|n| json!({"id": n})).collect::<Vec<_>>();
    let row = json!({"properties": {"id": {"type": "integer"}}, "required": ["id"]});
    growth("items", 100_000, |count| call_cost(json!({"items": row}), rows(count).into()));
    growth("items, the last wrong", 100_000, |count| {
        call_cost(json!({"items": row}), [rows(count), vec![json!({})]].concat().into())
    });
    growth("unique items", 100_000, |count| {
        call_cost(json!({"uniqueItems": true}), rows(count).into())
    });
    growth("bytes under a pattern", 10_000_000, |count| {
        call_cost(json!({"pattern": "^[a-z]+(=[a-z]+)*$"}), "a".repeat(count).into())
    });
}
