//! Checks the calls in some records, and writes what there is to say of each.

use std::fmt;
use std::io::{self, IsTerminal, Write};

use indicatif::ProgressBar;
use toolvet::json::{Value, write_string};
use toolvet::{Call, Refusal, Registry, Repaired, Tool, escaped};

use super::calls::{CallFinder, Found};
use super::failures::Row;
use super::records::{Flaw, Place, Record};
use super::{Args, longest_record};
use crate::counted;

#[derive(Default, Clone, Copy)]
pub(super) struct Tally {
    accepted: usize,
    repaired: usize,
    refused: usize,
    bad_lines: usize,
}

impl Tally {
    pub(super) fn add(&mut self, other: Self) {
        self.accepted += other.accepted;
        self.repaired += other.repaired;
        self.refused += other.refused;
        self.bad_lines += other.bad_lines;
    }

    pub(super) fn is_clean(self) -> bool {
        self.refused + self.bad_lines == 0
    }

    pub(super) fn calls(self) -> usize {
        self.accepted + self.repaired + self.refused
    }

    pub(super) fn summary(self) -> String {
        let calls = counted(self.calls(), "call");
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

/// A call, and where it stands in the log.
#[derive(Clone, Copy)]
struct Logged<'c> {
    call: &'c Call<'c>,
    place: Place,
    /// Its number among the calls in its record, unless it is the whole record.
    number: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}", self.line)?;
        self.item.map_or(Ok(()), |item| write!(out, ", item {item}"))
    }
}

impl fmt::Display for Logged<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.call.id(), self.number) {
            (Value::Null, None) => write!(out, "{}", self.place),
            (Value::Null, Some(number)) => write!(out, "{}, call {number}", self.place),
            (id, _) => write!(out, "{}, id {}", self.place, escaped(&id.to_json())),
        }
    }
}

/// Checks one thread's share of the records. It keeps its report, so that the shares can be written
/// in order.
pub(super) struct Checker<'c> {
    registry: &'c Registry,
    args: &'c Args,
    pub(super) tally: Tally,
    /// A row of the closing table for each time that it is to be counted.
    pub(super) failures: Vec<Row>,
    report: String,
}

impl<'c> Checker<'c> {
    pub(super) fn of(registry: &'c Registry, args: &'c Args, records: &[Record<'_>]) -> Self {
        let (tally, failures, report) = Default::default();
        let (mut checker, mut finder) =
            (Self { registry, args, tally, failures, report }, CallFinder::new());
        for &Record { place, text } in records {
            match text {
                Ok(text) => checker.record(place, text, &mut finder),
                Err(Flaw::TooLong) => {
                    let limit = longest_record(registry);
                    checker.bad_line(place, &format!("It is over the limit of {limit} bytes."));
                }
                Err(Flaw::UnclosedArray) => {
                    checker.bad_line(place, "The array that begins here is never closed.")
                }
            }
        }
        checker
    }

    pub(super) fn write_report(
        &self,
        out: &mut impl Write,
        progress: &ProgressBar,
    ) -> io::Result<()> {
        if !self.report.is_empty() {
            let mut write = || out.write_all(self.report.as_bytes()).and_then(|()| out.flush());
            if io::stdout().is_terminal() { progress.suspend(write) } else { write() }?;
        }
        Ok(())
    }

    fn record(&mut self, place: Place, text: &[u8], finder: &mut CallFinder) {
        let mut count = 0;
        finder.find(text, place.item.is_some(), &mut |found| match found {
            Found::Alone(call) => self.call(Logged { call, place, number: None }),
            Found::Inside(call) => {
                count += 1;
                self.call(Logged { call, place, number: Some(count) });
            }
            Found::Unreadable(cause) => self.bad_line(place, &cause),
        });
    }

    fn call(&mut self, logged: Logged<'_>) {
        let (registry, call) = (self.registry, logged.call);
        let (name, arguments) = (call.name(registry.separator()), call.arguments());
        let outcome = registry.check_envelope(call).and_then(|()| match &self.args.repair {
            None => self.check(&name, arguments).map(|tool| self.accepted(call, tool.name())),
            Some(kinds) => {
                registry.repair(&name, arguments, kinds).map(|call| self.repaired(logged, &call))
            }
        });
        if let Err(refusal) = outcome {
            self.refused(logged, &refusal);
        }
    }

    /// `Registry::check`, but for a call in the form that the view lists, as `--provider` needs.
    fn check(&self, name: &[u8], arguments: &[u8]) -> Result<&'c Tool, Refusal> {
        let parse = || self.registry.parse(name, arguments).map(|call| call.tool);
        self.registry.check_as_written(name, arguments)?.map_or_else(parse, Ok)
    }

    fn accepted(&mut self, call: &Call<'_>, tool: &str) {
        self.tally.accepted += 1;
        if self.args.json {
            self.report.push_str(r#"{"tool":"#);
            write_string(&mut self.report, tool);
            self.end_json_line(call);
        }
    }

    fn repaired(&mut self, logged: Logged<'_>, call: &Repaired<'_, '_>) {
        let Tally { accepted, repaired, .. } = &mut self.tally;
        *if call.changes.is_empty() { accepted } else { repaired } += 1;
        if self.args.json {
            let object = call.to_value().to_json();
            self.report.push_str(object.strip_suffix('}').unwrap_or(&object));
            self.end_json_line(logged.call);
        } else if !call.changes.is_empty() {
            self.report += &format!("{logged}: repaired a call to {}\n", escaped(call.name()));
            for change in &call.changes {
                let path = change.path.as_deref().filter(|path| !path.is_empty());
                let place = path.map(|path| escaped(path) + ": ").unwrap_or_default();
                self.report.extend(["  - ", &place, &change.message, "\n"]);
            }
            self.report.push('\n');
        }
    }

    fn refused(&mut self, logged: Logged<'_>, refusal: &Refusal) {
        self.tally.refused += 1;
        if self.args.json {
            self.report.extend([r#"{"error":"#, &refusal.to_json()]);
            self.end_json_line(logged.call);
        } else {
            let text = refusal.to_string().replace('\n', "\n  ");
            self.report +=
                &format!("{logged}: {} ({})\n  {text}\n\n", refusal.code(), refusal.reason());
            self.failures.extend(Row::all_of(refusal));
        }
    }

    /// Adds the call's id, if it has one, and closes the object.
    fn end_json_line(&mut self, call: &Call<'_>) {
        match call.id() {
            Value::Null => {}
            id => self.report.extend([r#","id":"#, &id.to_json()]),
        }
        self.report.push_str("}\n");
    }

    fn bad_line(&mut self, place: Place, cause: &str) {
        self.tally.bad_lines += 1;
        if self.args.json {
            let item = place.item.map(|item| format!(", item {item},")).unwrap_or_default();
            let error = Value::object([
                ("code", "bad_line".into()),
                ("line", (place.line as i64).into()),
                ("message", format!("Line {}{item} is not a call. {cause}", place.line).into()),
            ]);
            self.report.extend([&Value::object([("error", error)]).to_json(), "\n"]);
        } else {
            self.report += &format!("{place}: not a call\n  {cause}\n\n");
        }
    }
}
