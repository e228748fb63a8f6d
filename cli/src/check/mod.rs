//! `toolvet check`.
//!
//! `records` cuts the log into pieces, `calls` finds the calls in each, `checker` checks and reports
//! them, and `failures` counts them for the closing table.

mod calls;
mod checker;
mod failures;
mod records;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use toolvet::{Registry, RepairKind};

use self::checker::{Checker, Tally};
use self::failures::Failures;
use self::records::{Record, Records};
use crate::catalog::Loading;
use crate::{Failure, Outcome, note};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A list of tools, or a tools/list reply, in any provider's format
    catalog: PathBuf,
    /// Calls, responses, messages or transcripts, as JSON Lines or JSON [default: standard input]
    calls: Option<PathBuf>,
    /// Print one line of JSON for each call
    #[arg(long)]
    json: bool,
    /// Mend what has one clear meaning, by the default kinds of repair or by these
    #[arg(long, value_name = "KINDS", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(value_parser = repair_kinds())]
    #[arg(default_missing_values = RepairKind::DEFAULT.iter().map(|kind| kind.as_str()))]
    repair: Option<Vec<RepairKind>>,
    #[command(flatten)]
    loading: Loading,
}

fn repair_kinds() -> impl TypedValueParser<Value = RepairKind> {
    let names = PossibleValuesParser::new(RepairKind::ALL.iter().map(|kind| kind.as_str()));
    names.try_map(|name| name.parse::<RepairKind>())
}

/// Rewrites `check --repair type,key` as `check --repair=type,key`. The parser needs the `=`,
/// because a file may follow a bare `--repair`.
pub(crate) fn attach_repair_kinds(arguments: &mut Vec<OsString>) {
    let are_kinds = |word: &str| {
        word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b','))
            && !std::fs::metadata(word).is_ok_and(|found| !found.is_dir())
    };
    let is_unattached =
        |pair: &[OsString]| pair[0] == "--repair" && pair[1].to_str().is_some_and(are_kinds);
    if arguments.get(1).is_some_and(|command| command == "check")
        && let Some(at) = arguments.windows(2).position(is_unattached)
    {
        let kinds = arguments.remove(at + 1);
        arguments[at].push("=");
        arguments[at].push(kinds);
    }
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
    let mut records = Records::new(progress.wrap_read(input), longest_record(&registry));
    let (mut tally, mut failures, mut is_blank) = (Tally::default(), Failures::default(), true);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    loop {
        let batch = records.next_batch().map_err(unreadable)?;
        if batch.is_empty() {
            break;
        }
        is_blank = false;
        for checker in in_parallel(&batch, cores, |share| Checker::of(&registry, args, share)) {
            tally.add(checker.tally);
            checker.write_report(out, &progress)?;
            checker.failures.into_iter().for_each(|row| failures.count(row));
        }
    }
    progress.finish_and_clear();
    if !is_blank && tally.calls() == 0 && tally.is_clean() {
        note(&format!("{} has messages, but no tool call in a known format", crate::shown(shown)));
    }
    if !args.json {
        failures.write(out)?;
        writeln!(out, "{}", tally.summary())?;
    }
    Ok(Outcome::clean_if(tally.is_clean()))
}

/// The most bytes in one record. A log often has a call's arguments inside a string, where escapes
/// make them longer, and has other fields beside them.
fn longest_record(registry: &Registry) -> usize {
    registry.limits().max_bytes.saturating_mul(3).saturating_add(1 << 20)
}

/// Splits the records among threads, and returns what `check` gives for each share, in order.
fn in_parallel<T: Send>(
    records: &[Record<'_>],
    cores: usize,
    check: impl Fn(&[Record<'_>]) -> T + Sync,
) -> Vec<T> {
    const BYTES_WORTH_A_THREAD: usize = 16 << 10;
    let bytes: usize = records.iter().map(|record| record.text.map_or(0, <[u8]>::len)).sum();
    let threads = (bytes / BYTES_WORTH_A_THREAD).clamp(1, cores);
    let mut shares = records.chunks(records.len().div_ceil(threads));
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
