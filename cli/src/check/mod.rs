//! `toolvet check`.

mod checker;
mod lines;

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};
use toolvet::{Registry, RepairKind};

use self::checker::{Checker, Tally};
use self::lines::{Line, Lines};
use crate::catalog::Loading;
use crate::{Failure, Outcome, note};

const JSON_LINES: &str = "Calls must be JSON Lines: one object on each line, ended by LF or CRLF, with no array around them.";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A list of tools, or a tools/list reply, in any provider's format
    catalog: PathBuf,
    /// JSON Lines of "name" and "arguments" [default: standard input]
    calls: Option<PathBuf>,
    /// Print one line of JSON for each call
    #[arg(long)]
    json: bool,
    /// Mend what has one clear meaning; KINDS are name, type, key, enum and drop_empty
    #[arg(long, value_name = "KINDS", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(default_missing_value = "name,type,key,enum")]
    repair: Option<Vec<RepairKind>>,
    #[command(flatten)]
    loading: Loading,
}

pub(crate) fn run(args: &Args, out: &mut impl Write) -> Result<Outcome, Failure> {
    let registry = args.loading.load(&args.catalog)?;
    if let Some(warning) = registry.load_warning_citing("toolvet lint") {
        note(&warning);
    }
    let path = args.calls.as_deref().filter(|path| *path != Path::new("-"));
    let shown = path.unwrap_or(Path::new("standard input"));
    let unreadable = |error| Failure::about(shown, error);
    let (input, progress) = open(path).map_err(unreadable)?;
    let mut lines = Lines::new(progress.wrap_read(input), longest_line(&registry));
    let (mut tally, cores) =
        (Tally::default(), thread::available_parallelism().map_or(1, usize::from));
    loop {
        let batch = lines.next_batch().map_err(unreadable)?;
        match batch.first() {
            None => break,
            // Each line of an indented array would be a finding of its own.
            Some(Line { number: 1, text: Some(b"[") }) => {
                return Err(Failure::about(shown, JSON_LINES));
            }
            Some(_) => {}
        }
        for checker in in_parallel(&batch, cores, |lines| Checker::of(&registry, args, lines)) {
            tally.add(checker.tally);
            checker.flush(out, &progress)?;
        }
    }
    progress.finish_and_clear();
    if !args.json {
        writeln!(out, "{}", tally.summary())?;
    }
    Ok(Outcome::clean_if(tally.is_clean()))
}

/// Text inside a string is longer than the arguments that it holds.
fn longest_line(registry: &Registry) -> usize {
    registry.limits().max_bytes.saturating_mul(3).saturating_add(1 << 20)
}

/// What `check` gives for each of some shares of the lines, in their order.
fn in_parallel<T: Send>(
    lines: &[Line<'_>],
    cores: usize,
    check: impl Fn(&[Line<'_>]) -> T + Sync,
) -> Vec<T> {
    const WORTH_A_THREAD: usize = 200;
    let mut shares = lines.chunks(lines.len().div_ceil(cores).max(WORTH_A_THREAD));
    thread::scope(|scope| {
        let own = shares.next();
        let others: Vec<_> = shares.map(|share| scope.spawn(|| check(share))).collect();
        let others = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        own.map(&check).into_iter().chain(others).collect()
    })
}

/// The calls, and a progress bar that shows on a terminal if they are a large file.
fn open(path: Option<&Path>) -> io::Result<(Box<dyn Read>, ProgressBar)> {
    let Some(path) = path else {
        if io::stdin().is_terminal() {
            note("reading calls from standard input, one JSON object a line; Ctrl-D ends");
        }
        return Ok((Box::new(io::stdin()), ProgressBar::hidden()));
    };
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let progress = if size > 32 << 20 { ProgressBar::new(size) } else { ProgressBar::hidden() };
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
    Ok((Box::new(file), progress.with_style(style.expect("the template is valid"))))
}
