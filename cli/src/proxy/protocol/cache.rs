//! The proxy's own copy of the server's list, and when it is read again.
//!
//! The list is read only when a request waits for it, with that request's `_meta`. So the proxy
//! need not know which revision of MCP is spoken, or whether a handshake has ended.

use std::collections::HashSet;
use std::time::Duration;

use toolvet::{Code, Registry};

use super::client::{CallRequest, ListRequest};
use super::json::Object;
use super::listing::{ListError, Listing};
use super::message::{self, CANCELLED, LIST};
use super::offer::{Offer, Policy, in_terms_of_flags};
use super::{Action, Time};

pub(super) struct Cache {
    pub(super) policy: Policy,
    /// The last list, or why there is none.
    pub(super) offer: Result<Offer, ListError>,
    /// The catalog of the last list that was loaded. It outlives a read that fails.
    last_catalog: Option<Registry>,
    /// The names to withhold that no list has had yet, and that may still prove to be typos.
    unseen: Vec<String>,
    /// The notes on the last read, which the next one does not repeat.
    notes: HashSet<String>,
    reading: Option<Reading>,
    /// How many reads have ended. Reads are numbered from 1.
    reads: u64,
    /// The first read to begin after the last sign of a change.
    fresh_read: u64,
    /// Whether the server has announced a change since the read of `offer` began.
    is_outdated: bool,
    /// How often the list is read because it has changed.
    after_changes: Rate,
    /// How often it is read because a call names a tool that is not in it.
    after_misses: Rate,
    /// When `after_changes` allows the read that a call is waiting for.
    postponed_until: Option<Time>,
    /// What the ids of the proxy's own requests begin with. The client never sees it.
    id_prefix: String,
    requests: u64,
}

struct Reading {
    listing: Listing,
    deadline: Time,
}

/// What was known of the list when a request came.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    reads: u64,
    next_read: u64,
    fresh_read: u64,
}

impl Cache {
    pub(super) fn new(policy: Policy, nonce: u64) -> Self {
        Self {
            unseen: policy.names_to_verify(),
            policy,
            offer: Err(ListError::new("it has not been asked for")),
            last_catalog: None,
            notes: HashSet::new(),
            reading: None,
            reads: 0,
            fresh_read: 1,
            is_outdated: false,
            after_changes: Rate::new(10, Duration::from_millis(100)),
            after_misses: Rate::new(5, Duration::from_secs(1)),
            postponed_until: None,
            id_prefix: format!("toolvet-{nonce:016x}-"),
            requests: 0,
        }
    }

    pub(super) fn arrival(&self) -> Arrival {
        Arrival { reads: self.reads, next_read: self.next_read(), fresh_read: self.fresh_read }
    }

    fn next_read(&self) -> u64 {
        self.reads + 1 + u64::from(self.reading.is_some())
    }

    /// Whether a call can be judged now. If not, the read that it needs is begun when that is due.
    pub(super) fn is_ready_for_call(
        &mut self,
        CallRequest { name, meta, .. }: &CallRequest,
        arrival: Arrival,
        now: Time,
        out: &mut Vec<Action>,
    ) -> bool {
        if self.reading.is_some() {
            return false;
        }
        if self.reads < arrival.fresh_read {
            self.postponed_until = self.after_changes.take(now).err();
            if self.postponed_until.is_some() {
                return false;
            }
        } else {
            // A server may add a tool without a word, so a miss is checked against a new list.
            let is_settled = |offer: &Offer| name.is_empty() || offer.view.contains(name);
            if self.offer.as_ref().is_ok_and(is_settled)
                || self.reads > arrival.reads
                || self.after_misses.take(now).is_err()
            {
                return true;
            }
        }
        self.ask(Listing::new(meta.as_deref()), now, out);
        false
    }

    /// The same for a page that the client asks for. A first page is always read anew, and the
    /// later ones come from that read.
    pub(super) fn is_ready_for_page(
        &mut self,
        ListRequest { cursor, meta, .. }: &ListRequest,
        arrival: Arrival,
        now: Time,
        out: &mut Vec<Action>,
    ) -> bool {
        let is_ready = self.reads >= arrival.next_read || cursor.is_some() && self.offer.is_ok();
        if self.reading.is_none() && !is_ready {
            self.ask(Listing::new(meta.as_deref()), now, out);
        }
        self.reading.is_none()
    }

    fn ask(&mut self, listing: Listing, now: Time, out: &mut Vec<Action>) {
        self.requests += 1;
        out.push(Action::to_server(&message::request(&self.last_id(), LIST, &listing.params())));
        self.reading = Some(Reading { listing, deadline: now.saturating_add(self.policy.timeout) });
    }

    fn last_id(&self) -> String {
        format!("\"{}{}\"", self.id_prefix, self.requests)
    }

    pub(super) fn announce_change(&mut self) {
        (self.fresh_read, self.is_outdated) = (self.next_read(), true);
    }

    /// Looks at a page that goes straight to the client, whose next calls will rest on it.
    pub(super) fn compare_page(&mut self, tools: &str) {
        if !self.offer.as_ref().is_ok_and(|offer| offer.has_page(tools)) {
            self.fresh_read = self.next_read();
        }
    }

    /// Whether a response with this canonical id is for the proxy, even if it comes too late.
    pub(super) fn is_own(&self, id: &str) -> bool {
        id.strip_prefix('"').is_some_and(|id| id.starts_with(&self.id_prefix))
    }

    /// Takes a response for the proxy.
    pub(super) fn receive(
        &mut self,
        id: &str,
        response: Result<&Object<'_>, ListError>,
        now: Time,
        out: &mut Vec<Action>,
    ) {
        let is_awaited = id == self.last_id();
        let Some(Reading { mut listing, .. }) = self.reading.take_if(|_| is_awaited) else {
            return;
        };
        match response.and_then(|response| listing.add(response)) {
            Ok(true) => self.ask(listing, now, out),
            Ok(false) => self.load(listing, out),
            Err(error) => self.fail(error, out),
        }
    }

    fn load(&mut self, listing: Listing, out: &mut Vec<Action>) {
        match Offer::new(&self.policy, listing.pages, self.last_catalog.as_ref(), &mut self.unseen)
        {
            Ok(mut offer) => {
                self.end_read(std::mem::take(&mut offer.notes), out);
                self.is_outdated &= self.reads < self.fresh_read;
                self.last_catalog = Some(offer.catalog.clone());
                self.offer = Ok(offer);
            }
            Err(refusal) => {
                let cause = in_terms_of_flags(&refusal);
                let effect = match refusal.kind() {
                    Code::InvalidOption => "withholding every tool",
                    _ => "cannot use the list of tools",
                };
                self.end_read(vec![format!("{effect}: {cause}")], out);
                (self.offer, self.is_outdated) = (Err(ListError::new(cause)), true);
            }
        }
    }

    /// A read that fails leaves the last list in use, unless that is known to be out of date.
    fn fail(&mut self, error: ListError, out: &mut Vec<Action>) {
        self.end_read(vec![format!("cannot read the list of tools: {}", error.cause)], out);
        if self.is_outdated || self.offer.is_err() {
            self.offer = Err(error);
        }
    }

    fn end_read(&mut self, notes: Vec<String>, out: &mut Vec<Action>) {
        self.reads += 1;
        let earlier = std::mem::take(&mut self.notes);
        for note in notes {
            if self.notes.insert(note.clone()) && !earlier.contains(&note) {
                out.push(Action::Note(note));
            }
        }
    }

    pub(super) fn deadline(&self) -> Option<Time> {
        self.reading.as_ref().map(|reading| reading.deadline).or(self.postponed_until)
    }

    /// Gives up a read whose time has run out.
    pub(super) fn expire(&mut self, now: Time, out: &mut Vec<Action>) {
        if self.reading.take_if(|reading| reading.deadline <= now).is_some() {
            let params = format!(r#"{{"requestId":{}}}"#, self.last_id());
            out.push(Action::to_server(&message::notification(CANCELLED, &params)));
            let waited = self.policy.timeout;
            self.fail(ListError::new(format!("no answer in {waited:?}; see --timeout")), out);
        }
    }
}

/// A token bucket: it allows `burst` reads at once, and then one in each `interval`.
struct Rate {
    burst: u32,
    interval: Duration,
    full_at: Time,
}

impl Rate {
    fn new(burst: u32, interval: Duration) -> Self {
        Self { burst, interval, full_at: Time::ZERO }
    }

    /// Takes a token, or says when there will be one.
    fn take(&mut self, now: Time) -> Result<(), Time> {
        let allowed_at = self.full_at.saturating_sub(self.interval * (self.burst - 1));
        if now < allowed_at {
            return Err(allowed_at);
        }
        self.full_at = self.full_at.max(now) + self.interval;
        Ok(())
    }
}
