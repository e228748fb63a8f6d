//! The threads that carry lines between the pipes and the [`Session`].
//!
//! One thread reads the client and one the server. Each also writes what it has read, so a message
//! crosses the proxy without waking another thread.

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Instant;

use super::lines::lines;
use super::outbox::Outbox;
use super::process::{Ending, Pipes};
use super::protocol::{Action, Session, Time};
use super::reporter::Reporter;
use crate::note;

/// A client that leaves this many bytes of answers unread is not read from until it takes them.
const MOST_UNREAD: usize = 16 << 20;

/// What the supervising thread is told.
pub(super) enum News {
    Process(Ending),
    /// The session has an earlier deadline than before.
    Deadline,
    /// The client has closed its output, and all that it sent is on its way to the server.
    ClientDone,
    /// The client no longer reads.
    ClientGone,
    /// The server's output has ended, and all of it has been written to the client.
    OutputEnded,
    Panic,
}

/// The most bytes in a line from each side.
pub(super) struct LineLimits {
    pub(super) client: usize,
    pub(super) server: usize,
}

pub(super) struct Relay {
    session: Mutex<Session>,
    has_room: Condvar,
    pub(super) to_client: Outbox,
    pub(super) to_server: Outbox,
    reporter: Mutex<Reporter>,
    news: Sender<News>,
    start: Instant,
}

impl Relay {
    pub(super) fn start(
        session: Session,
        reporter: Reporter,
        server: Pipes,
        limits: LineLimits,
        news: Sender<News>,
    ) -> Arc<Self> {
        let relay = Arc::new(Self {
            session: Mutex::new(session),
            has_room: Condvar::new(),
            to_client: Outbox::new(io::stdout()),
            to_server: Outbox::new(server.input),
            reporter: Mutex::new(reporter),
            news,
            start: Instant::now(),
        });
        relay.spawn(move |relay| relay.carry_from_client(limits.client));
        relay.spawn(move |relay| relay.carry_from_server(server.output, limits.server));
        relay.spawn(|relay| relay.to_client.flush_on_request());
        relay.spawn(|relay| relay.to_server.flush_on_request());
        relay
    }

    fn spawn(self: &Arc<Self>, work: impl FnOnce(&Self) + Send + 'static) {
        let relay = self.clone();
        thread::spawn(move || {
            if catch_unwind(AssertUnwindSafe(|| work(&relay))).is_err() {
                _ = relay.news.send(News::Panic);
            }
        });
    }

    fn carry_from_client(&self, limit: usize) {
        for line in lines(io::stdin(), limit) {
            self.step(|session, now| session.client_sent(line, now));
            match self.to_client.queued_bytes() > MOST_UNREAD {
                true => _ = self.to_client.flush(),
                false => self.to_client.flush_later(),
            }
            self.to_server.flush();
            drop(self.has_room.wait_while(self.session(), |session| session.is_full()));
        }
        self.step(Session::client_closed);
        self.to_client.flush_later();
        self.to_server.flush();
    }

    fn carry_from_server(&self, output: impl Read, limit: usize) {
        let mut is_client_there = true;
        for line in lines(output, limit) {
            self.step(|session, now| session.server_sent(line, now));
            self.to_server.flush_later();
            if !self.to_client.flush() && std::mem::take(&mut is_client_there) {
                _ = self.news.send(News::ClientGone);
            }
        }
        _ = self.news.send(News::OutputEnded);
    }

    pub(super) fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap()
    }

    /// Lets `change` work on the session, and queues what comes of it. The caller must flush.
    pub(super) fn step(&self, change: impl FnOnce(&mut Session, Time)) {
        let mut session = self.session();
        let (deadline, was_full) = (session.deadline(), session.is_full());
        change(&mut session, self.now());
        let mut notes = Vec::new();
        for action in session.actions() {
            match action {
                Action::ToServer(line) => self.to_server.push(line),
                Action::ToClient(line) => self.to_client.push(line),
                Action::CloseServerInput => {
                    _ = self.news.send(News::ClientDone);
                    self.to_server.push_end();
                }
                Action::Report(event) => notes.extend(self.reporter.lock().unwrap().report(&event)),
                Action::Note(text) => notes.push(text),
            }
        }
        if session.deadline().is_some_and(|new| deadline.is_none_or(|old| new < old)) {
            _ = self.news.send(News::Deadline);
        }
        if was_full && !session.is_full() {
            self.has_room.notify_one();
        }
        drop(session);
        notes.iter().for_each(|text| note(text));
    }

    pub(super) fn now(&self) -> Time {
        self.start.elapsed()
    }
}
