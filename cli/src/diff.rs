//! `toolvet diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use toolvet::{Diff, Difference, DifferenceKind, escaped, escaped_up_to};

use crate::catalog::Loading;
use crate::{Failure, Outcome, note, shown};

const LONGEST_PATH: usize = 1000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The catalog as it was
    old: PathBuf,
    /// The catalog as it is
    new: PathBuf,
    /// Count as a finding only a change that may refuse a call which used to pass
    #[arg(long)]
    breaking: bool,
    /// Print one JSON object with "added", "removed", "changed", "breaking" and "details"
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: Loading,
}

pub(crate) fn run(args: &Args, out: &mut impl Write) -> Result<Outcome, Failure> {
    let (old, new) = (args.loading.load(&args.old)?, args.loading.load(&args.new)?);
    for (path, registry) in [(&args.old, &old), (&args.new, &new)] {
        if registry.load_warning().is_some() {
            note(&format!(
                "{} has disabled tools, which count as absent; `toolvet lint` lists them",
                shown(path)
            ));
        }
    }
    let diff = old.diff(&new);
    if args.json {
        writeln!(out, "{}", diff.to_value())?;
    } else {
        write_report(&diff, out)?;
    }
    Ok(Outcome::clean_if(if args.breaking { !diff.is_breaking() } else { diff.is_empty() }))
}

fn write_report(diff: &Diff, out: &mut impl Write) -> io::Result<()> {
    for details in diff.details.chunk_by(|left, right| left.tool == right.tool) {
        let Difference { tool, path, kind, .. } = &details[0];
        let fate = if path.is_empty() { *kind } else { DifferenceKind::Changed };
        writeln!(out, "{:8}{}", fate.as_str(), escaped(tool))?;
        for detail in details.iter().filter(|_| fate != DifferenceKind::Added) {
            let verdict = if detail.breaking { "breaking" } else { "safe" };
            let path = escaped_up_to(&detail.path, LONGEST_PATH);
            let colon = if path.is_empty() { "" } else { ": " };
            writeln!(out, "  {verdict:10}{path}{colon}{}", detail.message)?;
        }
    }
    let [added, removed, changed] = [&diff.added, &diff.removed, &diff.changed].map(Vec::len);
    write!(out, "{added} added, {removed} removed, {changed} changed")?;
    match diff.details.iter().filter(|detail| detail.breaking).count() {
        0 => writeln!(out),
        count => writeln!(out, "; {}", crate::counted(count, "breaking change")),
    }
}
