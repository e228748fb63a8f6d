//! The contests under criterion: `cargo bench -p toolvet-benches -- "Check text"`.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};
use toolvet_benches::contests;

fn main() {
    let brief = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    let mut criterion = brief.sample_size(20).configure_from_args();
    contests::for_each(None, &mut |contest| {
        let mut group = criterion.benchmark_group(contest.job);
        group.throughput(Throughput::Elements(contest.operations as u64));
        for (side, mut pass) in [("toolvet", contest.ours)].into_iter().chain(contest.peer) {
            group.bench_function(BenchmarkId::new(&contest.input, side), |bencher| {
                bencher.iter(&mut pass)
            });
        }
    });
    criterion.final_summary();
}
