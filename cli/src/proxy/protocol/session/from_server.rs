//! The server's lines. All pass as they are, junk too, except answers to the proxy's own requests
//! and a list that would get round the view.

use super::super::json::{self, Object};
use super::super::listing::ListError;
use super::super::message::{self, INTERNAL_ERROR, INVALID_REQUEST, LIST_CHANGED};
use super::super::{Action, Line, Outline, Time};
use super::{Session, Unanswered};

impl Session {
    pub(crate) fn server_sent(&mut self, line: Line, now: Time) {
        match line {
            Line::Whole(line) => {
                if self.inspect_line(&line, now) {
                    self.actions.push(Action::ToClient(line));
                }
            }
            Line::TooLong { limit, outline } => self.drop_long_line(&outline, limit, now),
        }
        self.advance(now);
    }

    /// Learns what the line has to say, and returns whether the client is to get it.
    fn inspect_line(&mut self, line: &[u8], now: Time) -> bool {
        let text = message::lossy_content(line);
        if let Some(message) = Object::parse(&text) {
            return self.inspect(&message, now);
        }
        if let Some(mut batch) = json::items(&text) {
            let length = batch.len();
            batch.retain(|item| Object::parse(item).is_none_or(|item| self.inspect(&item, now)));
            let is_whole = batch.len() == length;
            if !is_whole && !batch.is_empty() {
                self.actions.push(Action::to_client(&json::array(batch)));
            }
            return is_whole;
        }
        !self.fails_own_request(&Outline::of(line), "the server's answer is not valid JSON", now)
    }

    fn inspect(&mut self, message: &Object<'_>, now: Time) -> bool {
        if let Some(method) = message.string("method") {
            if method == LIST_CHANGED {
                self.cache.announce_change();
            }
            return true;
        }
        let id = json::canonical(message::id(message).unwrap_or("null"));
        if self.cache.is_own(&id) {
            self.cache.receive(&id, Ok(message), now, &mut self.actions);
            return false;
        }
        let has_view = self.cache.policy.has_view();
        match self.unanswered.remove(&id) {
            Some(Unanswered::Call) => return true,
            // Under a view, the client's requests for the list never reach the server.
            Some(Unanswered::Other) if has_view => return true,
            _ => {}
        }
        // A list is known by its content, since clients differ on whether "1" answers 1.
        match message.object("result").get("tools") {
            Some(_) if has_view => {
                self.note_drop("dropped a list of tools that the server was not asked for".into());
                return false;
            }
            Some(tools) => self.cache.compare_page(tools),
            None => {}
        }
        true
    }

    /// Settles the request that an unreadable line answers, and returns whether it was the proxy's.
    fn fails_own_request(&mut self, outline: &Outline, cause: &str, now: Time) -> bool {
        let message = outline.members();
        let id = message::id(&message).filter(|_| message::is_response(&message));
        let Some(id) = id.map(json::canonical) else { return false };
        self.unanswered.remove(&id);
        self.cache.receive(&id, Err(ListError::new(cause)), now, &mut self.actions);
        self.cache.is_own(&id)
    }

    fn drop_long_line(&mut self, outline: &Outline, limit: usize, now: Time) {
        let cause = format!("server's line is over the limit of {limit} bytes");
        if self.fails_own_request(outline, &format!("the {cause}"), now) {
            return;
        }
        self.note_drop(format!("dropped a message: the {cause}"));
        let message = outline.members();
        let Some(id) = message::id(&message) else { return };
        let failure = |code| message::failure(id, &message::error(code, &format!("The {cause}.")));
        self.actions.push(match message::is_response(&message) {
            true => Action::to_client(&failure(INTERNAL_ERROR)),
            false => Action::to_server(&failure(INVALID_REQUEST)),
        });
    }
}
