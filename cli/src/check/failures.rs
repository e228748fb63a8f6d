//! Counts the tools and keys that fail most, in bounded memory.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use toolvet::{Refusal, escaped};

/// How many different rows are counted at once.
const CAPACITY: usize = 10_000;
const TOOLS_SHOWN: usize = 10;
const KEYS_SHOWN: usize = 5;

/// A row of the table. Its text is escaped and cut short.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Row {
    tool: String,
    /// The key and what is wrong with it. `None` stands for every refusal of the tool.
    fault: Option<(String, String)>,
}

impl Row {
    /// The rows that a refused call counts towards, each once.
    pub(super) fn all_of(refusal: &Refusal) -> Vec<Self> {
        let tool = refusal.tool().map_or_else(|| "(no name)".into(), escaped);
        let issues = refusal.issues().iter();
        let mut faults: Vec<_> =
            issues.map(|issue| (without_indexes(&issue.path), issue.keyword.to_string())).collect();
        if faults.is_empty() {
            faults.push((String::new(), refusal.reason().to_string()));
        }
        faults.sort();
        faults.dedup();
        let faults = faults.into_iter().map(Some).chain([None]);
        faults.map(|fault| Self { tool: tool.clone(), fault }).collect()
    }
}

/// A pointer with `*` for each index, so that all the items of a list count together.
fn without_indexes(path: &str) -> String {
    let is_index = |step: &str| !step.is_empty() && step.bytes().all(|byte| byte.is_ascii_digit());
    let steps: Vec<_> =
        path.split('/').map(|step| if is_index(step) { "*" } else { step }).collect();
    escaped(&steps.join("/"))
}

#[derive(Default)]
pub(super) struct Failures {
    counts: HashMap<Row, usize>,
    /// Whether rare rows have been forgotten, so that a count may be too low.
    has_forgotten: bool,
}

impl Failures {
    pub(super) fn count(&mut self, row: Row) {
        *self.counts.entry(row).or_default() += 1;
        if self.counts.len() > CAPACITY {
            let commonest = ranked(self.counts.drain()).into_iter().take(CAPACITY / 2);
            self.counts.extend(commonest);
            self.has_forgotten = true;
        }
    }

    /// Writes the table and a blank line, unless no call was refused.
    pub(super) fn write(self, out: &mut impl Write) -> io::Result<()> {
        let rows = ranked(self.counts.into_iter());
        let mut table = vec![["refused", "tool", "key", "fault"].map(String::from)];
        let tools = || rows.iter().filter(|(row, _)| row.fault.is_none());
        for (Row { tool, .. }, count) in tools().take(TOOLS_SHOWN) {
            let own = rows.iter().filter(|(row, _)| row.tool == *tool);
            let own = own.filter_map(|(row, count)| Some((row.fault.clone()?, count)));
            let mut own: Vec<_> = own.take(KEYS_SHOWN).collect();
            // On a row of its own, a lone fault without a key would read as a further refusal.
            let is_lone = matches!(&own[..], [((key, _), all)] if key.is_empty() && *all == count);
            let fault = own.pop_if(|_| is_lone).map(|((_, fault), _)| fault).unwrap_or_default();
            table.push([count.to_string(), tool.clone(), String::new(), fault]);
            for ((key, fault), count) in own {
                table.push([count.to_string(), String::new(), key, fault]);
            }
        }
        if table.len() == 1 {
            return Ok(());
        }
        let [counts, names, keys] = [0, 1, 2]
            .map(|column| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        for [count, tool, key, fault] in &table {
            let line = format!("{count:>counts$}  {tool:names$}  {key:keys$}  {fault}");
            writeln!(out, "{}", line.trim_end())?;
        }
        if self.has_forgotten {
            writeln!(
                out,
                "Over {CAPACITY} tools and keys failed, so these counts may be too low."
            )?;
        } else if let more @ 1.. = tools().count().saturating_sub(TOOLS_SHOWN) {
            writeln!(out, "and {}", crate::counted(more, "more tool"))?;
        }
        writeln!(out)
    }
}

/// The commonest rows first.
fn ranked(rows: impl Iterator<Item = (Row, usize)>) -> Vec<(Row, usize)> {
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by(|left, right| (Reverse(left.1), &left.0).cmp(&(Reverse(right.1), &right.0)));
    rows
}
