//! Finds the tool calls in a whole response.

use std::borrow::Cow;

use super::call::Call;
use super::{APIS, Api, Format};
use crate::json::{Raw, RawMembers};
use crate::refusal::Refusal;

/// What a model has produced.
#[derive(Default)]
pub(super) struct Output<'a> {
    /// Calls, and whatever stands among them, such as text.
    pub(super) items: Vec<Raw<'a>>,
    /// Whether the response says that the model was stopped before it had finished.
    pub(super) is_cut_off: bool,
}

impl<'a> Call<'a> {
    /// The calls that are ours to run in a response, an assistant's message or a list of items.
    #[doc(hidden)]
    pub fn all_in(format: Format, response: impl Into<Raw<'a>>) -> Result<Vec<Self>, Refusal> {
        let (api, response) = (format.api(), response.into());
        let output = match response.members() {
            Some(members) => (api.output)(&members).map(|output| Output {
                is_cut_off: output.is_cut_off || is_cut_off_in_langchain(&members),
                ..output
            }),
            None => response.items().map(|items| Output { items, is_cut_off: false }),
        };
        let output = output.or_else(|| {
            api.calls.comes_from_client.then(|| Output { items: vec![response], is_cut_off: false })
        });
        let calls = output.map(|output| output.calls(format));
        // To answer that there are no calls would hide the host's mistake.
        if calls.as_ref().is_none_or(Vec::is_empty) {
            if let Some(actual) = format_with_calls(response) {
                let message =
                    format!(r#"This response is in the format "{actual}", not "{}"."#, api.name);
                return Err(Refusal::bad_option(message));
            }
            if response.items().into_iter().flatten().find_map(format_with_calls).is_some() {
                return Err(Refusal::bad_option(
                    "This is a list of responses or messages. Pass one of them.",
                ));
            }
        }
        calls.ok_or_else(|| match response.error() {
            Some(why) => Refusal::bad_option(why.message()),
            None => Refusal::bad_option(format!(
                r#"This is not a whole response, or an assistant's message, in the format "{}"."#,
                api.name
            )),
        })
    }
}

/// A LangChain message keeps its provider's stop reason under `response_metadata`.
fn is_cut_off_in_langchain(message: &RawMembers<'_>) -> bool {
    let reasons = ["length", "content_filter", "max_tokens", "MAX_TOKENS", "incomplete"];
    message.get("response_metadata").and_then(Raw::members).is_some_and(|metadata| {
        ["finish_reason", "stop_reason", "stopReason", "done_reason", "status"]
            .iter()
            .any(|key| metadata.says(key, &reasons))
    })
}

/// The name of a format in which `response` holds some calls, if there is one.
pub(super) fn format_with_calls(response: Raw<'_>) -> Option<&'static str> {
    let members = response.members()?;
    let has_calls = |&&(format, api): &&(Format, &Api)| {
        (api.output)(&members).is_some_and(|output| !output.calls(format).is_empty())
    };
    APIS.iter().find(has_calls).map(|(_, api)| api.name)
}

impl<'a> Output<'a> {
    fn calls(self, format: Format) -> Vec<Call<'a>> {
        let last = self.items.iter().rposition(|item| !self.is_cut_off || !is_blank(*item));
        let read = |(index, item): (usize, &Raw<'a>)| {
            let mut call = Call::read(format, *item).ok()?;
            // Parallel calls can be written in turns, so an earlier one may not have begun.
            let has_not_begun =
                call.unquoted.as_ref().is_some_and(|text| text.trim_ascii().is_empty());
            call.is_unfinished |= self.is_cut_off && (Some(index) == last || has_not_begun);
            Some(call)
        };
        self.items.iter().enumerate().filter_map(read).collect()
    }
}

/// Whether an item holds no output, as an empty text does. It cannot show that a call was finished.
pub(super) fn is_blank(item: Raw<'_>) -> bool {
    let is_empty = |(key, value): (Cow<'_, [u8]>, &Raw<'_>)| {
        *key == *b"type"
            || key.starts_with(b"thought")
            || matches!(value, Raw::Json(b"null" | b"[]"))
            || value.is_empty_string()
    };
    item.members().is_some_and(|members| members.iter().all(is_empty))
}
