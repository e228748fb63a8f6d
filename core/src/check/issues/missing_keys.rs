//! Words the issue of a required key that is missing, and says where it may have gone.

use memchr::memmem;
use smallvec::SmallVec;

use super::USUAL_MESSAGE;
use crate::check::explain::Expected;
use crate::json::Value;
use crate::schema::Object;
use crate::text::{listed, nearest, quoted};

const MAX_COMPARED: usize = 256;

pub(super) fn missing(
    key: &str,
    expected: &Expected<'_>,
    object: &Object,
    because: Option<&str>,
    sent: &Value<'_>,
) -> String {
    let mut message = String::with_capacity(USUAL_MESSAGE);
    message.push_str("This required key is missing");
    if let Some(cause) = because {
        message.extend([": ", &quoted(cause), " needs it"]);
    }
    message.push('.');
    if !expected.is_anything() && !expected.is_nothing() {
        message.push_str(" Expected ");
        expected.push_phrase(&mut message);
        message.push('.');
    }
    if let Some(holder) = leaked_into(key, sent) {
        message.extend([" It has leaked into the string of ", &quoted(holder), ", inside a tag. "]);
        message
            .push_str("End that string before its first stray tag, and send this key on its own.");
        return message;
    }
    let keys = sent.members().iter().take(MAX_COMPARED).map(|(key, _)| key.as_ref());
    let undeclared: SmallVec<[&str; 8]> =
        keys.filter(|key| object.keys.get(key).is_none()).collect();
    // To rename `edits[0].text`, or a wrapper around `edits`, would put the value in the wrong place.
    let is_around = |other: &str| {
        other.strip_prefix(key).is_some_and(|rest| rest.starts_with(['.', '[', '/']))
            || sent.get(other).is_some_and(|inner| inner.get(key).is_some())
    };
    if let Some(sent) = nearest(key, undeclared.iter().copied()).iter().find(|own| !is_around(own))
    {
        message.extend([" If ", &quoted(sent), " was meant for it, rename that key."]);
    } else if !undeclared.is_empty() && object.keys.iter().any(|(_, property)| property.declared) {
        let list = listed(undeclared.iter().map(|key| quoted(key)), undeclared.len(), 4);
        message.extend([" Sent, but not declared: ", &list, "."]);
    }
    message
}

/// The key whose string holds `key` as a tag. Some models write each parameter as XML, and when one
/// is closed wrongly, those after it become a part of its value.
fn leaked_into<'v>(key: &str, sent: &'v Value<'_>) -> Option<&'v str> {
    let holds_key = |holder: &str, text: &str| {
        let has =
            |parts: [&str; 3]| memmem::find(text.as_bytes(), parts.concat().as_bytes()).is_some();
        has(["parameter name=\"", key, "\""])
            || has(["<parameter=", key, ">"])
            || has(["<arg_key>", key, "<"])
            || has(["<", key, ">"]) && (has(["</", holder, ">"]) || has(["</", "parameter", ">"]))
    };
    let mut members = sent.members().iter().take(MAX_COMPARED);
    members.find_map(|(holder, value)| {
        let text = value.as_str()?;
        let tags = &text[text.find('<')?..];
        holds_key(holder, tags).then_some(holder.as_ref())
    })
}
