//! Runs the server's command, so that neither it nor anything that it starts outlives this process.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use shared_child::SharedChild;

use self::system::Family;
pub(crate) use self::system::{describe, exit_like};
use crate::{Failure, shown};

/// How long a server has to exit at each step of its shutdown, as in the official clients.
pub(crate) const GRACE: Duration = Duration::from_secs(2);

/// The arguments that name a server.
#[derive(clap::Args)]
pub(crate) struct ServerArgs {
    /// How long the server has to answer each of toolvet's own requests
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub(crate) timeout: Duration,
    /// An MCP server that speaks over standard input and output, and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 86_400.0);
    seconds.map(Duration::from_secs_f64).ok_or("it must be above 0, and at most 86400")
}

pub(crate) enum Ending {
    Exited(ExitStatus),
    /// This process was told to stop, and has passed that on to the server.
    #[cfg_attr(windows, expect(dead_code, reason = "Ctrl-C ends the whole job at once"))]
    Interrupted,
}

pub(crate) struct Pipes {
    pub(crate) input: ChildStdin,
    pub(crate) output: ChildStdout,
}

/// A running server. Dropping it kills the server and its descendants.
pub(crate) struct Server {
    name: String,
    child: Arc<SharedChild>,
    family: Family,
}

impl Server {
    /// Starts the server with this process's standard error. Other threads call `tell`.
    pub(crate) fn start(
        args: &ServerArgs,
        tell: impl Fn(Ending) + Clone + Send + 'static,
    ) -> Result<(Self, Pipes), Failure> {
        let (program, arguments) = args.command.split_first().expect("clap requires one");
        // Messages leave the arguments out, since they may hold a token.
        let name = format!("\"{}\"", shown(Path::new(program)));
        let mut command = system::command(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let (child, family) = Family::start(&mut command, tell.clone()).map_err(|error| {
            let hint = match error.kind() {
                ErrorKind::NotFound if name.contains(' ') => {
                    ". Pass each word of the command as an argument of its own"
                }
                ErrorKind::NotFound => ". If it is not on this process's PATH, give its whole path",
                _ => "",
            };
            Failure::Input(format!("cannot start {name}: {error}{hint}"))
        })?;
        let (input, output) = child.take_stdin().zip(child.take_stdout()).expect("both are piped");
        let waited = child.clone();
        thread::spawn(move || tell(Ending::Exited(waited.wait().unwrap_or_default())));
        Ok((Self { name, child, family }, Pipes { input, output }))
    }

    /// The program, in quotes and safe to print.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Asks the server and its descendants to exit, on systems that have a way to ask.
    pub(crate) fn terminate(&self) {
        self.family.terminate();
    }

    pub(crate) fn kill(&self) {
        self.family.kill();
        _ = self.child.kill();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        _ = self.child.wait();
    }
}
