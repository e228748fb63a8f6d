//! `toolvet diff`.

use std::io::Write;
use std::path::PathBuf;

use toolvet::escaped;

use crate::catalog::Loading;
use crate::{Failure, Outcome, note, shown};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The catalog as it was
    old: PathBuf,
    /// The catalog as it is
    new: PathBuf,
    /// Print one JSON object with "added", "removed" and "changed"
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
        let lists =
            [("added", &diff.added), ("removed", &diff.removed), ("changed", &diff.changed)];
        for (label, names) in lists {
            names.iter().try_for_each(|name| writeln!(out, "{label:8}{}", escaped(name)))?;
        }
        writeln!(
            out,
            "{}",
            lists.map(|(label, names)| format!("{} {label}", names.len())).join(", ")
        )?;
    }
    Ok(Outcome::clean_if(diff.is_empty()))
}
