//! `race [GROUP]` prints a result row for each contest. `race GROUP --count` is for callgrind: it
//! makes one warm pass of our side of each inside `counted`, and prints what the pass was.

use toolvet_benches::contests;
use toolvet_benches::race::{Contest, Pass, print_row};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let run =
        if arguments.iter().any(|argument| argument == "--count") { count } else { Contest::race };
    contests::for_each(arguments.first().map(String::as_str), &mut { run });
}

fn count(mut contest: Contest) {
    (contest.ours)();
    counted(&mut contest.ours);
    print_row(contest.job, &contest.input, contest.operations as f64, None, "operations");
}

#[inline(never)]
fn counted(pass: &mut Pass) {
    pass();
    std::hint::black_box(());
}
