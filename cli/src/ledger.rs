//! `toolvet ledger`.

use std::io::Write;
use std::path::PathBuf;

use toolvet::escaped;
use toolvet_gateway::ledger::{self, Action, Hash, Ledger, Query, Status, Time};

use crate::{Failure, Outcome, counted};

#[derive(clap::Subcommand)]
pub(crate) enum Args {
    /// List the recorded actions, the oldest first
    List(List),
    /// Check the hash chain, name the first broken record, and print the head
    Verify(Verify),
}

#[derive(clap::Args)]
pub(crate) struct List {
    /// The ledger
    file: PathBuf,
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
    /// The ledger
    file: PathBuf,
    /// A head that an earlier run printed; if no record has it, the tail was cut or rewritten
    #[arg(long, value_name = "HASH")]
    head: Option<Hash>,
    /// Print one JSON object with "records", "head" and "broken"
    #[arg(long)]
    json: bool,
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
    }
}

fn list(args: List, out: &mut impl Write) -> Result<Outcome, Failure> {
    let List { file, id, caller, tool, status, since, until, limit, newest_first, json } = args;
    let query =
        Query { id, caller, tool, status, since, until, limit, newest_first, starting_after: None };
    Ledger::open_read_only(file)?.for_each(&query, |action| {
        let line = if json { in_ascii(&action.to_value().to_json()) } else { line(&action) };
        writeln!(out, "{line}").map_err(Failure::from)
    })?;
    Ok(Outcome::Clean)
}

/// Every field is escaped, since the file may have been edited.
fn line(action: &Action) -> String {
    let Action { created_at, id, status, caller, tool, code, .. } = action;
    let [time, id] = [created_at.as_str(), id].map(escaped);
    let code = code.as_deref().map(|code| format!("  {}", escaped(code))).unwrap_or_default();
    format!("{time}  {id}  {:10}  {}  {}{code}", status.as_str(), word(caller), word(tool))
}

/// In quotes if it could otherwise pass for more than one column, or for an escape.
fn word(text: &str) -> String {
    if text.is_empty() || text.contains([' ', '"', '\\']) {
        format!("\"{}\"", escaped(&text.replace('\\', r"\\").replace('"', "\\\"")))
    } else {
        escaped(text)
    }
}

/// The same JSON, with nothing in it that can drive a terminal or pass for something else.
fn in_ascii(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(plain @ b' '..=b'~') => out.push(plain.into()),
            _ => out += &format!("\\u{unit:04x}"),
        }
    }
    out
}

fn verify(args: &Verify, out: &mut impl Write) -> Result<Outcome, Failure> {
    let verdict = Ledger::open_read_only(&args.file)?.verify(args.head)?;
    if args.json {
        writeln!(out, "{}", verdict.to_value())?;
    } else {
        if let Some(fault) = &verdict.broken {
            writeln!(out, "broken: {}", fault.message)?;
        }
        writeln!(
            out,
            "{}, head {}",
            counted(verdict.records as usize, "sound record"),
            verdict.head
        )?;
    }
    Ok(Outcome::clean_if(verdict.broken.is_none()))
}
