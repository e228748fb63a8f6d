//! One connection between a client and a server.

mod from_client;
mod from_server;

use std::collections::HashMap;

use super::backlog::{Backlog, Waiting};
use super::cache::Cache;
use super::call::{self, Decision};
use super::client::{CallRequest, ListRequest, Message};
use super::message::{self, INTERNAL_ERROR, INVALID_PARAMS};
use super::{Action, Policy, Time, json};

/// Requests past this many, and ids past this length, pass without being remembered.
const MOST_UNANSWERED: usize = 10_000;
const LONGEST_ID: usize = 256;

pub(crate) struct Session {
    cache: Cache,
    backlog: Backlog,
    /// The requests that the server has yet to answer, by their canonical ids.
    unanswered: HashMap<String, Unanswered>,
    /// Whether the client has closed its output, and the server has yet to be told.
    is_closing: bool,
    /// The last note on a message that was dropped, so that a flood of them is one line.
    last_drop: String,
    actions: Vec<Action>,
}

/// The kind of an open request. The answer to a call is never taken for a list of tools.
enum Unanswered {
    Call,
    Other,
}

impl Session {
    /// `nonce` must be random. It keeps the ids of the proxy's own requests apart from the client's.
    pub(crate) fn new(policy: Policy, nonce: u64) -> Self {
        Self {
            cache: Cache::new(policy, nonce),
            backlog: Backlog::default(),
            unanswered: HashMap::new(),
            is_closing: false,
            last_drop: String::new(),
            actions: Vec::new(),
        }
    }

    /// Takes out what there is to do.
    pub(crate) fn actions(&mut self) -> impl Iterator<Item = Action> {
        self.actions.drain(..)
    }

    /// When [`advance`](Self::advance) must be called, if no line comes before.
    pub(crate) fn deadline(&self) -> Option<Time> {
        self.cache.deadline().into_iter().chain(self.backlog.deadline).min()
    }

    /// Whether so much is held back that no more should be read from the client.
    pub(crate) fn is_full(&self) -> bool {
        self.backlog.is_full()
    }

    pub(crate) fn awaits_answers(&self) -> bool {
        !self.unanswered.is_empty()
    }

    pub(crate) fn client_closed(&mut self, now: Time) {
        self.is_closing = true;
        self.advance(now);
    }

    /// Answers every open request with an error that says how the server ended.
    pub(crate) fn server_died(&mut self, how: &str) {
        let mut ids: Vec<_> = self.unanswered.drain().map(|(id, _)| id).collect();
        ids.sort_unstable();
        while let Some(Waiting { message, .. }) = self.backlog.pop_if(|_| true) {
            for message in message.parts() {
                if let Message::Call(CallRequest { id, .. })
                | Message::List(ListRequest { id, .. })
                | Message::Request { id } = message
                {
                    ids.push(id.clone());
                }
            }
        }
        let error =
            message::error(INTERNAL_ERROR, &format!("The server {how} before it answered."));
        self.actions.extend(ids.iter().map(|id| Action::to_client(&message::failure(id, &error))));
    }

    /// Does all that has become possible, or due, by now.
    pub(crate) fn advance(&mut self, now: Time) {
        self.cache.expire(now, &mut self.actions);
        while let Some(waiting) = self.pop_ready(now) {
            self.serve(waiting);
        }
        self.backlog.take_impatient(now).into_iter().for_each(|waiting| self.serve(waiting));
        if self.is_closing && self.backlog.is_empty() {
            self.is_closing = false;
            self.actions.push(Action::CloseServerInput);
        }
    }

    fn pop_ready(&mut self, now: Time) -> Option<Waiting> {
        let Self { cache, backlog, actions, .. } = self;
        backlog.pop_if(|Waiting { message, arrival, .. }| match message {
            Message::Call(request) => cache.is_ready_for_call(request, *arrival, now, actions),
            Message::List(request) => cache.is_ready_for_page(request, *arrival, now, actions),
            _ => true,
        })
    }

    fn serve(&mut self, Waiting { line, message, .. }: Waiting) {
        for message in message.parts() {
            match message {
                Message::Call(request) => return self.serve_call(request, line),
                Message::List(request) => return self.serve_page(request),
                Message::Request { id } => self.await_answer(id, Unanswered::Other),
                Message::Cancellation { request_id } => {
                    self.unanswered.remove(&json::canonical(request_id));
                }
                Message::Response | Message::Batch(_) | Message::Other => {}
            }
        }
        self.actions.push(Action::ToServer(line));
    }

    fn serve_call(&mut self, request: &CallRequest, line: Vec<u8>) {
        let text = str::from_utf8(message::content(&line)).expect("it has been read as JSON");
        let (decision, event) = match &self.cache.offer {
            Ok(offer) => call::decide(&self.cache.policy, &offer.view, request, text),
            Err(error) => call::decide_without_list(&self.cache.policy, error, request),
        };
        if !matches!(decision, Decision::Answer(_)) {
            self.await_answer(&request.id, Unanswered::Call);
        }
        let action = match decision {
            Decision::Forward => Action::ToServer(line),
            Decision::Rewrite(request) => Action::to_server(&request),
            Decision::Answer(response) => Action::to_client(&response),
        };
        self.actions.extend([Action::Report(event), action]);
    }

    fn serve_page(&mut self, ListRequest { id, cursor, .. }: &ListRequest) {
        let page = match &self.cache.offer {
            Ok(offer) => (offer.page(&self.cache.policy, cursor.as_deref()))
                .ok_or_else(|| message::error(INVALID_PARAMS, "The cursor is not valid.")),
            Err(error) => Err(error.from_server.clone().unwrap_or_else(|| {
                let why =
                    "The list of tools could not be read or used. The proxy's standard error says why.";
                message::error(INTERNAL_ERROR, why)
            })),
        };
        self.actions.push(Action::to_client(&match page {
            Ok(page) => message::success(id, &page),
            Err(error) => message::failure(id, &error),
        }));
    }

    fn await_answer(&mut self, id: &str, request: Unanswered) {
        if self.unanswered.len() < MOST_UNANSWERED && id.len() <= LONGEST_ID {
            self.unanswered.insert(json::canonical(id), request);
        }
    }

    fn note_drop(&mut self, note: String) {
        if note != self.last_drop {
            self.actions.push(Action::Note(note.clone()));
            self.last_drop = note;
        }
    }
}
