//! The main thread: it keeps the session's deadlines, and sees the server to its end.

use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::process::{self, Ending, GRACE, Server};
use super::protocol::{Session, Time};
use super::relay::{News, Relay};
use crate::{Failure, note};

/// How long after the client's last line the server may go on with requests that are still open.
const LONGEST_WIND_DOWN: Duration = Duration::from_secs(60);

pub(super) struct Supervisor {
    relay: Arc<Relay>,
    server: Server,
    news: Receiver<News>,
    /// When the client closed its output, or stopped reading.
    client_left_at: Option<Time>,
    /// Whether no answer can reach the client any more.
    is_cut_off: bool,
    has_output_ended: bool,
    is_interrupted: bool,
    terminate_at: Option<Time>,
    kill_at: Option<Time>,
}

impl Supervisor {
    pub(super) fn new(relay: Arc<Relay>, server: Server, news: Receiver<News>) -> Self {
        Self {
            relay,
            server,
            news,
            client_left_at: None,
            is_cut_off: false,
            has_output_ended: false,
            is_interrupted: false,
            terminate_at: None,
            kill_at: None,
        }
    }

    /// Returns when the server, and all that it has started, is gone.
    pub(super) fn run(mut self) -> Result<ExitStatus, Failure> {
        let status = self.wait_for_exit()?;
        self.server.terminate();
        self.wait_for_output();
        // A client that has closed its output may still wait for answers.
        if !self.is_interrupted && (self.client_left_at.is_none() || !status.success()) {
            let how = process::describe(status);
            note(&format!("the server {} {how}", self.server.name()));
            self.relay.step(|session, _| session.server_died(&how));
        }
        drop(self.server);
        if !self.is_interrupted {
            self.relay.to_client.flush();
        }
        Ok(status)
    }

    fn wait_for_exit(&mut self) -> Result<ExitStatus, Failure> {
        loop {
            let deadlines = [self.relay.session().deadline(), self.terminate_at, self.kill_at];
            let deadline = deadlines.into_iter().flatten().min().unwrap_or(Time::MAX);
            match self.news.recv_timeout(deadline.saturating_sub(self.relay.now())) {
                Ok(News::Process(Ending::Exited(status))) => return Ok(status),
                Ok(News::Panic) => return Err(Failure::Input("the proxy has failed".into())),
                Ok(news) => self.hear(&news),
                Err(_) => self.meet_deadlines(),
            }
            self.relay.to_server.flush_later();
            self.relay.to_client.flush_later();
        }
    }

    fn hear(&mut self, news: &News) {
        let now = self.relay.now();
        match news {
            News::Process(Ending::Interrupted) => {
                self.is_interrupted = true;
                self.kill_at.get_or_insert(now + 2 * GRACE);
            }
            News::ClientDone | News::ClientGone => {
                self.client_left_at.get_or_insert(now);
                self.is_cut_off |= matches!(news, News::ClientGone);
                self.begin_shutdown(now);
            }
            News::OutputEnded => {
                (self.has_output_ended, self.is_cut_off) = (true, true);
                self.begin_shutdown(now);
            }
            _ => {}
        }
    }

    /// Closes the server's input, and gives the server some time to exit by itself.
    fn begin_shutdown(&mut self, now: Time) {
        self.relay.to_server.push_end();
        self.terminate_at.get_or_insert(now + GRACE);
    }

    fn meet_deadlines(&mut self) {
        self.relay.step(Session::advance);
        let now = self.relay.now();
        if self.kill_at.take_if(|at| *at <= now).is_some() {
            self.server.kill();
        }
        if self.terminate_at.take_if(|at| *at <= now).is_none() || self.kill_at.is_some() {
            return;
        }
        let has_time = self.client_left_at.is_some_and(|at| now < at + LONGEST_WIND_DOWN);
        if has_time && !self.is_cut_off && self.relay.session().awaits_answers() {
            self.terminate_at = Some(now + GRACE);
        } else {
            note(&format!("stopping {}, which goes on without input", self.server.name()));
            self.server.terminate();
            self.kill_at = Some(now + GRACE);
        }
    }

    /// Waits until the client has all of the server's output. A process that the server has left
    /// behind may hold that pipe open, so only a client that is slow to read prolongs the wait.
    fn wait_for_output(&mut self) {
        while !self.has_output_ended {
            match self.news.recv_timeout(GRACE) {
                Ok(news) => self.hear(&news),
                Err(_) if self.relay.to_client.is_writing() && !self.is_interrupted => {
                    self.server.kill();
                }
                Err(_) => return,
            }
        }
    }
}
