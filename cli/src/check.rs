//! `toolvet check`.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use toolvet::json::{Value, write_string};
use toolvet::{Call, Refusal, Registry, RepairKind, Repaired, escaped};

use crate::catalog::Loading;
use crate::lines::{Line, Lines};
use crate::{Failure, Outcome, counted, note};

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
    if let Some(warning) = registry.load_warning() {
        note(&warning.replace("`diagnostics`", "`toolvet lint`"));
    }
    let path = args.calls.as_deref().filter(|path| *path != Path::new("-"));
    let shown = path.unwrap_or(Path::new("standard input"));
    let unreadable = |error| Failure::about(shown, error);
    let (input, progress) = open(path).map_err(unreadable)?;
    // Text inside a string is longer than the arguments that it holds.
    let longest = registry.limits().max_bytes.saturating_mul(3).saturating_add(1 << 20);
    let mut lines = Lines::new(progress.wrap_read(input), longest);
    let mut checker =
        Checker { registry: &registry, args, tally: Tally::default(), report: String::new() };
    for number in 1.. {
        if lines.is_drained() {
            checker.flush(out, &progress)?;
        }
        match lines.next().map_err(unreadable)? {
            None => break,
            Some(Line::Text(b"")) => {}
            // Each line of an indented array would be a finding of its own.
            Some(Line::Text(b"[")) if number == 1 => return Err(Failure::about(shown, JSON_LINES)),
            Some(Line::Text(text)) => checker.line(number, text),
            Some(Line::TooLong) => {
                checker.bad_line(number, &format!("The line is over the limit of {longest} bytes."))
            }
        }
    }
    progress.finish_and_clear();
    let tally = checker.tally;
    if !args.json {
        writeln!(out, "{}", tally.summary())?;
    }
    Ok(Outcome::clean_if(tally.refused + tally.bad_lines == 0))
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

#[derive(Default, Clone, Copy)]
struct Tally {
    accepted: usize,
    repaired: usize,
    refused: usize,
    bad_lines: usize,
}

impl Tally {
    fn summary(self) -> String {
        let calls = counted(self.accepted + self.repaired + self.refused, "call");
        let repaired =
            if self.repaired > 0 { format!(", {} repaired", self.repaired) } else { String::new() };
        let bad = if self.bad_lines > 0 {
            format!("; {}", counted(self.bad_lines, "bad line"))
        } else {
            String::new()
        };
        format!("{calls}: {} accepted{repaired}, {} refused{bad}", self.accepted, self.refused)
    }
}

struct Checker<'c> {
    registry: &'c Registry,
    args: &'c Args,
    tally: Tally,
    /// What has been found since the last flush.
    report: String,
}

impl Checker<'_> {
    fn flush(&mut self, out: &mut impl Write, progress: &ProgressBar) -> io::Result<()> {
        if !self.report.is_empty() {
            let mut write = || out.write_all(self.report.as_bytes()).and_then(|()| out.flush());
            if io::stdout().is_terminal() { progress.suspend(write) } else { write() }?;
            self.report.clear();
        }
        Ok(())
    }

    fn line(&mut self, number: usize, text: &[u8]) {
        let call = match Call::from_json(text) {
            Ok(call) => call,
            Err(_) if text.starts_with(b"[") || text.contains(&b'\r') => {
                return self.bad_line(number, JSON_LINES);
            }
            Err(why) => {
                return self.bad_line(number, &why.message().replace("line 1, column", "column"));
            }
        };
        let (registry, name) = (self.registry, call.name(self.registry.separator()));
        let outcome = match &self.args.repair {
            None => registry.check(&name, call.arguments()).map(|tool| self.accepted(tool.name())),
            Some(kinds) => registry
                .repair(&name, call.arguments(), kinds)
                .map(|call| self.repaired(number, &call)),
        };
        if let Err(refusal) = outcome {
            self.refused(number, &refusal);
        }
    }

    fn accepted(&mut self, tool: &str) {
        self.tally.accepted += 1;
        if self.args.json {
            self.report.push_str(r#"{"tool":"#);
            write_string(&mut self.report, tool);
            self.report.push_str("}\n");
        }
    }

    fn repaired(&mut self, number: usize, call: &Repaired<'_, '_>) {
        *if call.changes.is_empty() {
            &mut self.tally.accepted
        } else {
            &mut self.tally.repaired
        } += 1;
        if self.args.json {
            self.report.extend([&call.to_value().to_json(), "\n"]);
        } else if !call.changes.is_empty() {
            self.report += &format!("line {number}: repaired a call to {}\n", escaped(call.name()));
            for change in &call.changes {
                let path = change.path.as_deref().filter(|path| !path.is_empty());
                let place = path.map(|path| escaped(path) + ": ").unwrap_or_default();
                self.report.extend(["  - ", &place, &change.message, "\n"]);
            }
            self.report.push('\n');
        }
    }

    fn refused(&mut self, number: usize, refusal: &Refusal) {
        self.tally.refused += 1;
        if self.args.json {
            self.report.extend([r#"{"error":"#, &refusal.to_json(), "}\n"]);
        } else {
            let text = refusal.to_string().replace('\n', "\n  ");
            self.report +=
                &format!("line {number}: {} ({})\n  {text}\n\n", refusal.code(), refusal.reason());
        }
    }

    fn bad_line(&mut self, number: usize, cause: &str) {
        self.tally.bad_lines += 1;
        if self.args.json {
            let message = format!("Line {number} is not a call. {cause}");
            let error = Value::object([
                ("code", "bad_line".into()),
                ("line", (number as i64).into()),
                ("message", message.into()),
            ]);
            self.report.extend([&Value::object([("error", error)]).to_json(), "\n"]);
        } else {
            self.report += &format!("line {number}: not a call\n  {cause}\n\n");
        }
    }
}
