//! `toolvet lint`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use toolvet::json::Value;
use toolvet::{Diagnostic, Provider, Severity, Tool};

use crate::catalog::BaseLoading;
use crate::{Failure, Outcome, counted, note, shown};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Catalogs in any provider's format. Names that several define differently are reported too
    #[arg(required = true)]
    catalogs: Vec<PathBuf>,
    /// Print one line of JSON for each finding
    #[arg(long)]
    json: bool,
    /// Check against this provider's rules only, and say what a view for it would lose; may be repeated
    /// [default: openai, anthropic, gemini and bedrock] [also: openai_strict, anthropic_strict, gemini_openapi, portable, mcp]
    #[arg(long, value_name = "PROVIDER", value_delimiter = ',')]
    provider: Option<Vec<Provider>>,
    #[command(flatten)]
    loading: BaseLoading,
}

pub(crate) fn run(args: &Args, out: &mut impl Write) -> Result<Outcome, Failure> {
    let mut first_seen = BTreeMap::<String, (&Path, Tool)>::new();
    let (mut tools, mut errors, mut warnings, mut unreadable) = (0, 0, 0, 0);
    for path in &args.catalogs {
        let registry = match args.loading.load(path) {
            Ok(registry) => registry,
            Err(Failure::Input(cause)) if args.catalogs.len() > 1 => {
                note(&cause);
                unreadable += 1;
                continue;
            }
            Err(failure) => return Err(failure),
        };
        let mut findings = args
            .provider
            .as_ref()
            .map_or_else(|| registry.lint(), |chosen| registry.lint_for(chosen));
        for tool in registry.tools() {
            let (first_path, first) =
                first_seen.entry(tool.name().into()).or_insert_with(|| (path, tool.clone()));
            if first != tool {
                let message = format!(
                    "{} defines another tool of this name; join the two as servers",
                    shown(first_path)
                );
                findings.push(Diagnostic::warning(
                    Some(tool.name()),
                    "collision",
                    "/name",
                    message,
                ));
            }
        }
        tools += registry.len();
        for finding in &findings {
            *if finding.severity == Severity::Error { &mut errors } else { &mut warnings } += 1;
            if args.json {
                let mut line = finding.to_value();
                line.set("file", Value::from(path.to_string_lossy().into_owned()));
                writeln!(out, "{line}")?;
            } else {
                writeln!(
                    out,
                    "{}: {} ({}): {finding}",
                    shown(path),
                    finding.severity.as_str(),
                    finding.code
                )?;
            }
        }
    }
    if !args.json {
        writeln!(
            out,
            "{}: {}, {}",
            counted(tools, "callable tool"),
            counted(errors, "error"),
            counted(warnings, "warning")
        )?;
    }
    if unreadable > 0 {
        return Err(Failure::Input(format!(
            "{} could not be loaded",
            counted(unreadable, "catalog")
        )));
    }
    Ok(Outcome::clean_if(errors + warnings == 0))
}
