//! `toolvet proxy`: an MCP server that runs another, and checks the calls to it.
//!
//! `protocol/` decides what becomes of each message, `relay.rs` moves them through the pipes, and
//! `supervisor.rs` sees the server's process to its end.

pub(crate) mod lines;
mod outbox;
pub(crate) mod process;
pub(crate) mod protocol;
mod relay;
mod reporter;
mod supervisor;

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::mpsc;

use toolvet::{Refusal, RepairKind};

use self::process::{Server, ServerArgs};
use self::protocol::{Policy, Session};
use self::relay::{LineLimits, News, Relay};
use self::reporter::Reporter;
use self::supervisor::Supervisor;
use crate::Failure;
use crate::catalog::Loading;

/// What a line may hold beside a call's arguments, or beside a result.
const ENVELOPE_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
#[command(mut_arg("servers", |flag| flag.hide(true)))]
pub(crate) struct Args {
    /// The kinds of repair to make, with commas between, or "none". Without KINDS, those that
    /// `check --repair` makes [default: type]
    #[arg(long, value_name = "KINDS")]
    repair: Option<Option<String>>,
    /// Report what would be refused or repaired, and let it run as it came
    #[arg(long)]
    observe: bool,
    /// Append a line of JSON to this file for each call. It holds no argument values
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Withhold each tool that is not in this catalog, or differs from it; see `toolvet tools`
    #[arg(long, value_name = "CATALOG")]
    pin: Option<PathBuf>,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    loading: Loading,
}

impl Args {
    fn policy(&self) -> Result<Policy, Failure> {
        let base = &self.loading.base;
        if base.servers {
            return Err(Failure::Input("--servers does not apply: a proxy has one server".into()));
        }
        let policy = Policy {
            empty: base.options()?.load("[]")?,
            filters: self.loading.filters()?,
            pin: self.pin.as_deref().map(|path| base.load_whole(path)).transpose()?,
            repairs: self.repairs()?,
            observes: self.observe,
            timeout: self.server.timeout,
        };
        // A malformed filter should stop the proxy now, and not fail the first call.
        policy.view(&policy.empty)?;
        Ok(policy)
    }

    fn repairs(&self) -> Result<Vec<RepairKind>, Refusal> {
        match self.repair.as_ref().map(Option::as_deref) {
            // Most servers take "3" for an integer, so such calls must go on working.
            None => Ok(vec![RepairKind::Type]),
            Some(None) => Ok(RepairKind::DEFAULT.into()),
            Some(Some("" | "none")) => Ok(Vec::new()),
            Some(Some(kinds)) => kinds.split(',').map(|kind| kind.trim().parse()).collect(),
        }
    }
}

/// Serves until the server has gone, and returns the exit status that stands for the server's.
pub(crate) fn run(args: &Args) -> Result<u8, Failure> {
    let policy = args.policy()?;
    let reporter = Reporter::new(args.log.as_deref(), args.observe)?;
    let limits = LineLimits {
        client: policy.empty.limits().max_bytes.saturating_add(ENVELOPE_BYTES),
        server: policy.empty.result_limits().max_bytes.saturating_add(ENVELOPE_BYTES),
    };
    let (sender, news) = mpsc::channel();
    let from_process = sender.clone();
    let (server, pipes) =
        Server::start(&args.server, move |ending| _ = from_process.send(News::Process(ending)))?;
    let session = Session::new(policy, RandomState::new().hash_one(()));
    let relay = Relay::start(session, reporter, pipes, limits, sender);
    Supervisor::new(relay, server, news).run().map(process::exit_like)
}
