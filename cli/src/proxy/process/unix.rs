//! On Unix the server leads a process group of its own. A launcher such as `npx` runs the real
//! server as a grandchild, which only a signal to the group is sure to reach.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use shared_child::SharedChild;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;
use signal_hook::low_level::{emulate_default_handler, signal_name};

use super::Ending;

/// A shell in the server's group that kills the group when its input ends. This process holds the
/// other end of that pipe, so it works even when this process gets SIGKILL.
const WATCHDOG: &str = "trap '' HUP INT QUIT TERM; read line; kill -s KILL 0";

static FORWARDS_SIGNALS: AtomicBool = AtomicBool::new(true);

/// The server and its descendants.
pub(super) struct Family {
    group: Pid,
    /// `None` on a system without a shell.
    watchdog: Option<Child>,
}

impl Family {
    pub(super) fn start(
        command: &mut Command,
        tell: impl Fn(Ending) + Send + 'static,
    ) -> io::Result<(Arc<SharedChild>, Self)> {
        let signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?;
        // Nothing reaps the server before the watchdog has joined it, so the group is still there.
        let child = command.process_group(0).spawn()?;
        let group = Pid::from_child(&child);
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG])
            .env_clear()
            .process_group(group.as_raw_nonzero().get())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let family = Self { group, watchdog: watchdog.ok() };
        thread::spawn(move || forward(signals, group, tell));
        Ok((Arc::new(SharedChild::new(child)?), family))
    }

    pub(super) fn terminate(&self) {
        _ = kill_process_group(self.group, Signal::TERM);
    }

    pub(super) fn kill(&self) {
        _ = kill_process_group(self.group, Signal::KILL);
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        FORWARDS_SIGNALS.store(false, Ordering::Relaxed);
        _ = self.watchdog.as_mut().map(Child::wait);
    }
}

fn forward(mut signals: Signals, server: Pid, tell: impl Fn(Ending)) {
    for number in &mut signals {
        let Some(signal) = Signal::from_named_raw(number) else { continue };
        if !FORWARDS_SIGNALS.load(Ordering::Relaxed) {
            _ = emulate_default_handler(number);
        }
        if matches!(number, SIGINT | SIGTERM) {
            tell(Ending::Interrupted);
        }
        _ = match number {
            // These mean something to the server alone, and would kill its helpers.
            SIGUSR1 | SIGUSR2 => kill_process(server, signal),
            _ => kill_process_group(server, signal),
        };
    }
}

pub(super) fn command(program: &OsStr) -> Command {
    Command::new(program)
}

/// How a process ended, as in "exited with status 3".
pub(crate) fn describe(status: ExitStatus) -> String {
    match status.signal() {
        Some(signal) => format!("was killed by {}", signal_name(signal).unwrap_or("a signal")),
        None => format!("exited with status {}", status.code().unwrap_or_default()),
    }
}

/// The exit status that stands for the server's. If a signal has killed the server, it kills this
/// process too, unless that would dump core.
pub(crate) fn exit_like(status: ExitStatus) -> u8 {
    if let Some(signal @ (SIGHUP | SIGINT | SIGKILL | SIGPIPE | SIGTERM | SIGUSR1 | SIGUSR2)) =
        status.signal()
    {
        _ = emulate_default_handler(signal);
    }
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or_default() as u8
}
