//! Tells what a client's message is, and refuses one that a server could read in another way.

use toolvet::{Code, Reason, Refusal};

use super::json::{self, Object, may_be_read_as};
use super::message::{self, CALL, CANCELLED, LIST, LISTEN};

/// A batch is refused request by request, so its size bounds that of the answer.
const LARGEST_BATCH: usize = 1000;

pub(super) enum Message {
    Call(CallRequest),
    /// A `tools/list` that the proxy answers by itself.
    List(ListRequest),
    /// Any other request that is due a prompt answer.
    Request {
        id: String,
    },
    Cancellation {
        request_id: String,
    },
    /// The answer to a request of the server's.
    Response,
    /// A batch that passes through: it has no `Call`, no `List` and no further batch.
    Batch(Vec<Message>),
    Other,
}

pub(super) struct CallRequest {
    pub(super) id: String,
    pub(super) meta: Option<String>,
    /// Empty if the request has none.
    pub(super) name: String,
    /// Whether the client expects a task in place of a tool's result.
    pub(super) is_task: bool,
}

pub(super) struct ListRequest {
    pub(super) id: String,
    pub(super) meta: Option<String>,
    pub(super) cursor: Option<String>,
}

impl Message {
    /// The messages of a batch, or else the message itself.
    pub(super) fn parts(&self) -> &[Self] {
        match self {
            Self::Batch(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Reads one message that is not in a batch. `answers_lists` is true under a view.
    pub(super) fn read(message: &Object<'_>, answers_lists: bool) -> Result<Self, Refusal> {
        refuse_ambiguous(message, &["jsonrpc", "id", "method", "params"], Reason::NotRequest)?;
        if message.get("method").is_none() {
            return Ok(Self::Response);
        }
        let method = message.string("method");
        let method = method.ok_or_else(|| not_request(r#"The "method" must be a string."#))?;
        if let Some(twin) = [CALL, LIST].into_iter().find(|known| may_be_read_as(&method, known))
            && method != twin
        {
            return Err(not_request(&format!("The method must be written exactly as {twin:?}.")));
        }
        let id = message::id(message).map(String::from);
        let needs_id =
            || not_request(&format!(r#"A {method} needs a string or a number as "id"."#));
        let given = |params: &Object<'_>, key| params.given(key).map(String::from);
        Ok(match &*method {
            CALL => {
                let (id, params) = (id.ok_or_else(needs_id)?, message.object("params"));
                refuse_ambiguous(&params, &["name", "arguments", "_meta"], Reason::BadCall)?;
                Self::Call(CallRequest {
                    id,
                    meta: given(&params, "_meta"),
                    name: params.string("name").unwrap_or_default(),
                    is_task: given(&params, "task").is_some(),
                })
            }
            LIST if answers_lists => {
                let (id, params) = (id.ok_or_else(needs_id)?, message.object("params"));
                let (meta, cursor) = (given(&params, "_meta"), given(&params, "cursor"));
                Self::List(ListRequest { id, meta, cursor })
            }
            CANCELLED => given(&message.object("params"), "requestId")
                .map_or(Self::Other, |request_id| Self::Cancellation { request_id }),
            LISTEN => Self::Other,
            _ => id.map_or(Self::Other, |id| Self::Request { id }),
        })
    }
}

/// A line as text that every server would take for one line.
pub(super) fn text(line: &[u8]) -> Result<&str, Refusal> {
    let text = str::from_utf8(message::content(line));
    let text = text.map_err(|_| invalid(Reason::Syntax, "The line is not UTF-8."))?;
    // JSON takes a carriage return for a blank, but Python's streams end a line there. A call could
    // then hide inside another message.
    match text.contains('\r') {
        true => Err(not_request("The line has a carriage return before its end.")),
        false => Ok(text),
    }
}

/// The messages of a line that is not one object.
pub(super) fn batch(text: &str) -> Result<Vec<&str>, Refusal> {
    match json::items(text) {
        Some(items) if (1..=LARGEST_BATCH).contains(&items.len()) => Ok(items),
        Some(_) => Err(not_request(&format!("A batch must have 1 to {LARGEST_BATCH} messages."))),
        None if text.starts_with('{')
            || serde_json::from_str::<serde::de::IgnoredAny>(text).is_err() =>
        {
            Err(invalid(Reason::Syntax, "The line is not one JSON value."))
        }
        None => Err(not_request("A message must be a JSON object.")),
    }
}

/// What a message in a batch is, if it can go to the server unchecked.
pub(super) fn needing_no_check(message: &Object<'_>, answers_lists: bool) -> Option<Message> {
    let message = Message::read(message, answers_lists).ok();
    message.filter(|message| !matches!(message, Message::Call(_) | Message::List(_)))
}

pub(super) fn not_request(message: &str) -> Refusal {
    invalid(Reason::NotRequest, message)
}

pub(super) fn invalid(reason: Reason, message: &str) -> Refusal {
    Refusal::new(Code::InvalidRequest, reason, message).with_hint("Nothing was run.")
}

/// The JSON-RPC error for a message that was refused before any tool was looked up.
pub(super) fn error(refusal: &Refusal) -> String {
    let code = match refusal.reason() {
        Reason::Syntax => message::PARSE_ERROR,
        Reason::BadCall => message::INVALID_PARAMS,
        _ => message::INVALID_REQUEST,
    };
    message::refusal_error(code, refusal)
}

fn refuse_ambiguous(
    object: &Object<'_>,
    keys: &[&'static str],
    reason: Reason,
) -> Result<(), Refusal> {
    object.ambiguous(keys).map_or(Ok(()), |key| {
        Err(invalid(reason, &format!("The message has {key:?} twice, or in another spelling.")))
    })
}
