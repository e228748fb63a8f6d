//! The `toolvet` command, as a library so that the Python package can ship it too.

mod catalog;
mod check;
mod diff;
mod ledger;
mod lint;
mod proxy;
mod tools;

use std::ffi::OsString;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::path::Path;

use clap::Parser;

/// Checks tool calls against a catalog of tools.
///
/// Exit status: 0 if all is clean, 1 if there are findings, 2 if the command could not run.
/// The proxy exits as its server does.
#[derive(Parser)]
#[command(name = "toolvet", bin_name = "toolvet", version)]
enum Command {
    /// Check a log of calls, and say how to fix each one that is refused
    Check(check::Args),
    /// Find unusable schemas, misspelt keywords, look-alikes, collisions and what a provider would reject
    Lint(lint::Args),
    /// Say what has changed in each tool, and whether that may refuse a call which used to pass
    Diff(diff::Args),
    /// Run an MCP server, and check every call to it
    Proxy(proxy::Args),
    /// Print the whole catalog of an MCP server
    Tools(tools::Args),
    /// Read, check or copy a ledger of actions
    #[command(subcommand)]
    Ledger(ledger::Args),
}

/// How a command that ran has ended.
#[derive(Clone, Copy)]
enum Outcome {
    Clean,
    Findings,
}

impl Outcome {
    fn clean_if(is_clean: bool) -> Self {
        if is_clean { Self::Clean } else { Self::Findings }
    }
}

/// Why a command could not run.
enum Failure {
    Input(String),
    Output(io::Error),
}

impl Failure {
    fn about(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Input(format!("{}: {cause}", shown(path)))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<toolvet::Refusal> for Failure {
    fn from(refusal: toolvet::Refusal) -> Self {
        Self::Input(refusal.to_string())
    }
}

/// Runs the command that `arguments` spell, the program's name first, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let mut arguments: Vec<_> = arguments.into_iter().collect();
    check::attach_repair_kinds(&mut arguments);
    let command = match Command::try_parse_from(&arguments) {
        Ok(command) => command,
        Err(usage) => {
            let usage = match Command::try_parse_from(ledger::without_passwords(&arguments)) {
                Err(without_passwords) => without_passwords,
                Ok(_) => clap::Error::new(usage.kind()),
            };
            _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let status = match command {
        Command::Check(args) => printing(|out| check::run(&args, out)),
        Command::Lint(args) => printing(|out| lint::run(&args, out)),
        Command::Diff(args) => printing(|out| diff::run(&args, out)),
        Command::Proxy(args) => proxy::run(&args),
        Command::Tools(args) => printing(|out| tools::run(&args, out)),
        Command::Ledger(args) => printing(|out| ledger::run(args, out)),
    };
    let cause = match status {
        Ok(status) => return status,
        // The reader has seen enough, as `head` does.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => return 2,
        Err(Failure::Output(error)) => format!("cannot write the output: {error}"),
        Err(Failure::Input(cause)) => cause,
    };
    note(&cause);
    2
}

/// Runs a command that has standard output to itself, and returns its exit status.
fn printing(
    command: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> Result<Outcome, Failure>,
) -> Result<u8, Failure> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let outcome = command(&mut out);
    let flushed = out.flush();
    let outcome = outcome?;
    Ok(flushed.map(|()| outcome as u8)?)
}

fn note(message: &str) {
    // One write, so that the line does not mix with those of a server that shares standard error.
    _ = io::stderr().write_all(format!("toolvet: {message}\n").as_bytes());
}

fn shown(path: &Path) -> String {
    let parts: Vec<_> = path.to_string_lossy().split('/').map(toolvet::escaped).collect();
    parts.join("/")
}

/// The same JSON in printable ASCII, so that it has no terminal controls and no look-alike letters.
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

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
