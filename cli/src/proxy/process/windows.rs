//! On Windows this process joins a job, which every descendant inherits. The system kills them all
//! when this process ends, in whatever way.

use std::ffi::OsStr;
use std::io;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use shared_child::SharedChild;
use win32job::{ExtendedLimitInfo, Job, JobError};

use super::Ending;

/// The server and its descendants.
pub(super) struct Family;

impl Family {
    pub(super) fn start(
        command: &mut Command,
        _tell: impl Fn(Ending),
    ) -> io::Result<(Arc<SharedChild>, Self)> {
        join_job().map_err(io::Error::other)?;
        Ok((Arc::new(SharedChild::spawn(command)?), Self))
    }

    /// Windows has no signal that asks a process to exit.
    pub(super) fn terminate(&self) {}

    /// The job kills the descendants when this process exits.
    pub(super) fn kill(&self) {}
}

fn join_job() -> Result<(), JobError> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    job.assign_current_process()?;
    // Closing the handle would kill this process too, so it is left open until the exit.
    _ = job.into_handle();
    Ok(())
}

/// `Command` looks only for an `.exe`, but `npx` is `npx.cmd`.
pub(super) fn command(program: &OsStr) -> Command {
    Command::new(which::which(program).unwrap_or_else(|_| program.into()))
}

/// How a process ended, as in "exited with status 3".
pub(crate) fn describe(status: ExitStatus) -> String {
    format!("exited with status {}", status.code().unwrap_or_default())
}

/// The exit status that stands for the server's.
pub(crate) fn exit_like(status: ExitStatus) -> u8 {
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX)
}
