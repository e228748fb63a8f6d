//! The client's messages that wait, in order, while the server's list is read.

use std::collections::VecDeque;
use std::time::Duration;

use super::Time;
use super::cache::Arrival;
use super::client::Message;

/// Past this many bytes, the client's input is not read until there is room again.
const CAPACITY: usize = 4 << 20;

/// How long a message that needs no list keeps its place behind one that does. A list is usually
/// there by then. If it is not, a ping must still be answered.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct Waiting {
    pub(super) line: Vec<u8>,
    pub(super) message: Message,
    pub(super) arrival: Arrival,
}

impl Waiting {
    /// A cancellation may be for a call that waits, so it always stays behind.
    fn may_overtake(&self) -> bool {
        !matches!(self.message, Message::Call(_) | Message::List(_) | Message::Cancellation { .. })
    }

    fn size(&self) -> usize {
        self.line.len() + size_of::<Self>() + size_of_val(self.message.parts())
    }
}

#[derive(Default)]
pub(super) struct Backlog {
    queue: VecDeque<Waiting>,
    bytes: usize,
    /// When the patience of the messages that may overtake runs out, if there are any.
    pub(super) deadline: Option<Time>,
}

impl Backlog {
    pub(super) fn push(&mut self, waiting: Waiting, now: Time) {
        if waiting.may_overtake() && !self.queue.is_empty() {
            self.deadline.get_or_insert(now + PATIENCE);
        }
        self.bytes += waiting.size();
        self.queue.push_back(waiting);
    }

    /// Takes the first message out, if it is ready.
    pub(super) fn pop_if(&mut self, is_ready: impl FnOnce(&Waiting) -> bool) -> Option<Waiting> {
        let waiting = self.queue.pop_front_if(|waiting| is_ready(waiting))?;
        self.bytes -= waiting.size();
        self.deadline.take_if(|_| self.queue.is_empty());
        Some(waiting)
    }

    /// Takes out the messages that may overtake, once they have waited long enough.
    pub(super) fn take_impatient(&mut self, now: Time) -> VecDeque<Waiting> {
        if self.deadline.take_if(|deadline| *deadline <= now).is_none() {
            return VecDeque::new();
        }
        let impatient;
        (impatient, self.queue) = self.queue.drain(..).partition(Waiting::may_overtake);
        self.bytes = self.queue.iter().map(Waiting::size).sum();
        impatient
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes > CAPACITY
    }
}
