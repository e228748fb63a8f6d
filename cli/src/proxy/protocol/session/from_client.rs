//! The client's lines. One that cannot be read in exactly one way never reaches the server.

use toolvet::{Reason, Refusal};

use super::super::backlog::Waiting;
use super::super::client::{self, Message};
use super::super::json::{self, Object};
use super::super::message::{self, BYTE_ORDER_MARK};
use super::super::{Action, Event, Line, Outline, Time};
use super::Session;

impl Session {
    pub(crate) fn client_sent(&mut self, line: Line, now: Time) {
        match line {
            Line::Whole(mut line) => {
                if line.starts_with(BYTE_ORDER_MARK) {
                    line.drain(..BYTE_ORDER_MARK.len());
                }
                match self.read(&line, now) {
                    Ok(Some(message)) => self.admit(line, message, now),
                    Ok(None) => {}
                    Err(refusal) => self.refuse(&Outline::of(&line), refusal),
                }
            }
            Line::TooLong { limit, outline } => {
                let message = format!("The line is over the limit of {limit} bytes.");
                self.refuse(&outline, client::invalid(Reason::TooLarge, &message));
            }
        }
        self.advance(now);
    }

    /// What the line is, unless it has been dealt with.
    fn read(&mut self, line: &[u8], now: Time) -> Result<Option<Message>, Refusal> {
        let (text, has_view) = (client::text(line)?, self.cache.policy.has_view());
        if text.is_empty() {
            return Ok(Some(Message::Other));
        }
        if let Some(message) = Object::parse(text) {
            return Message::read(&message, has_view).map(Some);
        }
        let batch = client::batch(text)?;
        let messages: Vec<_> = batch.iter().map(|item| Object::parse(item)).collect();
        let parts = messages.iter().map(|each| client::needing_no_check(each.as_ref()?, has_view));
        if let Some(parts) = parts.collect() {
            return Ok(Some(Message::Batch(parts)));
        }
        self.refuse_batch(batch.into_iter().zip(messages), now);
        Ok(None)
    }

    fn admit(&mut self, line: Vec<u8>, message: Message, now: Time) {
        let skips_backlog = match &message {
            // The server may need this before it can list its tools.
            Message::Response => true,
            Message::Cancellation { request_id } => {
                self.unanswered.contains_key(&json::canonical(request_id))
            }
            _ => false,
        };
        let waiting = Waiting { line, message, arrival: self.cache.arrival() };
        if skips_backlog { self.serve(waiting) } else { self.backlog.push(waiting, now) }
    }

    /// Drops a message, and sends an error to the side that waits: the client for a request, and
    /// the server for a response.
    fn refuse(&mut self, outline: &Outline, refusal: Refusal) {
        let (message, error) = (outline.members(), client::error(&refusal));
        let response = message::failure(message::id(&message).unwrap_or("null"), &error);
        if message::is_response(&message) {
            self.note_drop(format!("dropped a response from the client. {}", refusal.message()));
            return self.actions.push(Action::to_server(&response));
        }
        if is_notification(&message) {
            self.note_drop(format!(
                "dropped a notification from the client. {}",
                refusal.message()
            ));
        } else {
            self.actions.push(Action::to_client(&response));
        }
        self.actions.push(Action::Report(Event::Refused(refusal)));
    }

    /// Answers each request of the batch with an error. Its other messages count as sent alone.
    fn refuse_batch<'a>(
        &mut self,
        batch: impl Iterator<Item = (&'a str, Option<Object<'a>>)>,
        now: Time,
    ) {
        let refusal =
            client::not_request("This batch cannot be checked. Send each request on its own line.");
        let (error, mut responses) = (client::error(&refusal), Vec::new());
        for (text, message) in batch {
            let message = message.unwrap_or_default();
            if is_notification(&message) || message::is_response(&message) {
                self.client_sent(Line::Whole([text, "\n"].concat().into()), now);
            } else {
                responses.push(message::failure(message::id(&message).unwrap_or("null"), &error));
                self.actions.push(Action::Report(Event::Refused(refusal.clone())));
            }
        }
        if !responses.is_empty() {
            self.actions
                .push(Action::to_client(&json::array(responses.iter().map(String::as_str))));
        }
    }
}

fn is_notification(message: &Object<'_>) -> bool {
    message.may_have("method") && !message.may_have("id")
}
