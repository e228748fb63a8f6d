//! Checks lines, and writes what there is to say of each.

use std::io::{self, IsTerminal, Write};

use indicatif::ProgressBar;
use toolvet::json::{Limits, Value, write_string};
use toolvet::{Call, Refusal, Registry, Repaired, escaped};

use super::lines::Line;
use super::{Args, JSON_LINES, longest_line};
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

    pub(super) fn summary(self) -> String {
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

/// What some lines come to.
pub(super) struct Checker<'c> {
    registry: &'c Registry,
    args: &'c Args,
    pub(super) tally: Tally,
    report: String,
}

impl<'c> Checker<'c> {
    pub(super) fn of(registry: &'c Registry, args: &'c Args, lines: &[Line<'_>]) -> Self {
        let mut checker = Self { registry, args, tally: Tally::default(), report: String::new() };
        for &Line { number, text } in lines {
            match text {
                Some(b"") => {}
                Some(text) => checker.line(number, text),
                None => {
                    let limit = longest_line(registry);
                    checker
                        .bad_line(number, &format!("The line is over the limit of {limit} bytes."));
                }
            }
        }
        checker
    }

    pub(super) fn flush(&self, out: &mut impl Write, progress: &ProgressBar) -> io::Result<()> {
        if !self.report.is_empty() {
            let mut write = || out.write_all(self.report.as_bytes()).and_then(|()| out.flush());
            if io::stdout().is_terminal() { progress.suspend(write) } else { write() }?;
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
                // JSON's own error can leave out the line, which would always be the first.
                let error = Value::parse(text, Limits::NONE).err();
                let cause =
                    error.map_or(why.message().into(), |error| error.in_one_line().message());
                return self.bad_line(number, &cause);
            }
        };
        let (registry, name) = (self.registry, call.name(self.registry.separator()));
        let outcome = registry.check_envelope(&call).and_then(|()| match &self.args.repair {
            None => registry.check(&name, call.arguments()).map(|tool| self.accepted(tool.name())),
            Some(kinds) => registry
                .repair(&name, call.arguments(), kinds)
                .map(|call| self.repaired(number, &call)),
        });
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
