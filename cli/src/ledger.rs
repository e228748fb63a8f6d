//! `toolvet ledger`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use toolvet::escaped;
use toolvet_gateway::ledger::{self, Action, Hash, Ledger, Query, Status, Time, Verdict};

use crate::{Failure, Outcome, counted, in_ascii};

#[derive(clap::Subcommand)]
pub(crate) enum Args {
    /// List the recorded actions, the oldest first
    List(List),
    /// Check the hash chain, name the first broken record, and print the head
    Verify(Verify),
    /// Copy a ledger, even one in use, to an empty one: a backup, or a move to PostgreSQL
    Copy(Copy),
}

#[derive(clap::Args)]
pub(crate) struct List {
    /// A file, or a postgresql:// URL
    ledger: PathBuf,
    /// Only the action of this id
    #[arg(long)]
    id: Option<String>,
    /// Only this caller's actions
    #[arg(long)]
    caller: Option<String>,
    /// Only calls of this exact name
    #[arg(long)]
    tool: Option<String>,
    /// Only actions that are denied, unfinished, executed or failed
    #[arg(long)]
    status: Option<Status>,
    /// Only from this date (UTC) or RFC 3339 time on
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only before this date (UTC) or RFC 3339 time
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
    /// At most this many
    #[arg(long, value_name = "COUNT")]
    limit: Option<u32>,
    /// Begin with the newest
    #[arg(long)]
    newest_first: bool,
    /// Print one line of JSON for each action
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(crate) struct Verify {
    /// A file, or a postgresql:// URL
    ledger: PathBuf,
    /// A head that an earlier run printed; if no record has it, the tail was cut or rewritten
    #[arg(long, value_name = "HASH")]
    head: Option<Hash>,
    /// Print one JSON object with "records", "head" and "broken"
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(crate) struct Copy {
    /// The ledger to read: a file, or a postgresql:// URL
    from: PathBuf,
    /// The ledger to write, which must be empty or not exist yet
    to: PathBuf,
}

impl From<ledger::Error> for Failure {
    fn from(error: ledger::Error) -> Self {
        Self::Input(error.to_string())
    }
}

pub(crate) fn run(args: Args, out: &mut impl Write) -> Result<Outcome, Failure> {
    match args {
        Args::List(args) => list(args, out),
        Args::Verify(args) => verify(&args, out),
        Args::Copy(args) => copy(&args, out),
    }
}

fn list(args: List, out: &mut impl Write) -> Result<Outcome, Failure> {
    let List { ledger, id, caller, tool, status, since, until, limit, newest_first, json } = args;
    let query =
        Query { id, caller, tool, status, since, until, limit, newest_first, starting_after: None };
    Ledger::open_read_only(ledger)?.for_each(&query, |action| {
        let line = if json { in_ascii(&action.to_value().to_json()) } else { line(&action) };
        writeln!(out, "{line}").map_err(Failure::from)
    })?;
    Ok(Outcome::Clean)
}

/// Every field is escaped, because the ledger may have been edited.
fn line(action: &Action) -> String {
    let Action { created_at, id, status, caller, tool, code, .. } = action;
    let [time, id] = [created_at.as_str(), id].map(escaped);
    let code = code.as_deref().map(|code| format!("  {}", escaped(code))).unwrap_or_default();
    format!("{time}  {id}  {:10}  {}  {}{code}", status.as_str(), word(caller), word(tool))
}

/// The text as one column. It is quoted if it could be mistaken for several, or for an escape.
fn word(text: &str) -> String {
    if text.is_empty() || text.contains([' ', '"', '\\']) {
        format!("\"{}\"", escaped(&text.replace('\\', r"\\").replace('"', "\\\"")))
    } else {
        escaped(text)
    }
}

fn verify(args: &Verify, out: &mut impl Write) -> Result<Outcome, Failure> {
    let ledger = Ledger::open_read_only(&args.ledger)?;
    let verdict = ledger.verify_with_progress(args.head, progress_bar())?;
    if args.json {
        writeln!(out, "{}", verdict.to_value())?;
    } else {
        if let Some(fault) = &verdict.broken {
            writeln!(out, "broken: {}", fault.message)?;
        }
        writeln!(out, "{}", summary(&verdict, "sound record"))?;
    }
    Ok(Outcome::clean_if(verdict.broken.is_none()))
}

fn copy(args: &Copy, out: &mut impl Write) -> Result<Outcome, Failure> {
    // The source is opened first, so that a mistake in its name creates no target.
    let source = Ledger::open_read_only(&args.from)?;
    let verdict = source.copy_to(&Ledger::open(&args.to)?, progress_bar())?;
    match &verdict.broken {
        Some(fault) => writeln!(out, "broken: {}\nnothing was copied", fault.message)?,
        None => writeln!(out, "copied {}", summary(&verdict, "record"))?,
    }
    Ok(Outcome::clean_if(verdict.broken.is_none()))
}

fn summary(verdict: &Verdict, noun: &str) -> String {
    format!("{}, head {}", counted(verdict.records as usize, noun), verdict.head)
}

/// Draws progress on standard error if that is a terminal. Dropping the function clears the bar.
fn progress_bar() -> impl FnMut(u64, u64) {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} records, {eta} left");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    move |done, total| {
        bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
    }
}

/// The arguments with each ledger's URL hidden. A usage error quotes the argument that it refuses.
pub(crate) fn without_passwords(arguments: &[OsString]) -> impl Iterator<Item = OsString> {
    let is_about_ledger = arguments.iter().any(|argument| argument == "ledger");
    arguments.iter().map(move |argument| {
        let is_secret =
            is_about_ledger && ledger::is_connection_string(&argument.to_string_lossy());
        if is_secret { "<URL>".into() } else { argument.clone() }
    })
}
