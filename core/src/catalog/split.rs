//! Cuts a catalog into its definitions without reading them, so that a fault inside one, such as a
//! repeated key, spoils no other.

use std::borrow::Cow;
use std::collections::BTreeMap;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::{Fault, Limits, Raw, Scanner, read};
use crate::refusal::{Reason, Refusal};
use crate::text::{escaped, quoted};

/// A catalog's bytes as text, whatever byte order mark an editor has put before them.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Refusal> {
    // `Encoding::decode` would link the tables of every other encoding too.
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = &bytes[mark..];
    let (text, is_whole) = if encoding == UTF_8 {
        let valid = simdutf8::compat::from_utf8(bytes)
            .or_else(|error| str::from_utf8(&bytes[..error.valid_up_to()]))
            .unwrap_or_default();
        (Cow::Borrowed(valid), valid.len() == bytes.len())
    } else {
        let unit = if encoding == UTF_16LE { u16::from_le_bytes } else { u16::from_be_bytes };
        let units = bytes.as_chunks().0.iter().copied().map(unit);
        let valid: String = char::decode_utf16(units).map_while(Result::ok).collect();
        let is_whole = 2 * valid.encode_utf16().count() == bytes.len();
        (valid.into(), is_whole)
    };
    if is_whole {
        return Ok(text);
    }
    let (line, column) = crate::json::position(text.as_bytes());
    let message =
        format!("The catalog is not UTF-8 at line {line}, column {column}. Save it as UTF-8.");
    Err(Refusal::bad_catalog(Reason::Syntax, message))
}

/// An object around a list of definitions.
#[derive(Deserialize)]
struct Wrapper<'a> {
    #[serde(borrow, alias = "functionDeclarations", alias = "function_declarations")]
    tools: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    result: Option<Box<Wrapper<'a>>>,
    #[serde(borrow, rename = "nextCursor", alias = "next_cursor")]
    next_cursor: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

pub(super) struct Entries<'a> {
    pub(super) texts: Vec<&'a RawValue>,
    /// Whether the reply says that more pages follow.
    pub(super) is_partial: bool,
}

/// The entries of a list, of `{"tools": [...]}`, or of a whole `tools/list` reply.
pub(super) fn entries(text: &str) -> Result<Entries<'_>, Refusal> {
    let not_catalog = r#"The catalog must be a list of tools, an object with that list under "tools", or a whole tools/list reply."#;
    if !text.trim_ascii_start().starts_with('{') {
        let texts = serde_json::from_str(text).map_err(|_| unreadable(text, not_catalog))?;
        return Ok(Entries { texts, is_partial: false });
    }
    let outer: Wrapper<'_> =
        serde_json::from_str(text).map_err(|_| unreadable(text, not_catalog))?;
    if let (None, None, Some(error)) = (&outer.tools, &outer.result, outer.error) {
        let message =
            format!("The reply is an error, not a list of tools: {}", escaped(error.get()));
        return Err(Refusal::bad_catalog(Reason::NotCatalog, message));
    }
    let wrapper =
        if outer.tools.is_some() { Some(outer) } else { outer.result.map(|result| *result) };
    match wrapper {
        Some(Wrapper { tools: Some(texts), next_cursor, .. }) => {
            Ok(Entries { texts, is_partial: next_cursor.is_some() })
        }
        _ => Err(Refusal::bad_catalog(Reason::NotCatalog, not_catalog)),
    }
}

/// Each server's name and catalog, from an object of them. A catalog may be there as its text.
pub(crate) fn servers(text: &str) -> Result<Vec<(String, Cow<'_, str>)>, Refusal> {
    let not_servers = "The servers must be an object with each server's catalog under its name.";
    let servers: BTreeMap<String, &RawValue> =
        serde_json::from_str(text).map_err(|_| unreadable(text, not_servers))?;
    if let Some(name) = Raw::from(text).members().and_then(|members| members.repeated_key()) {
        let message = format!(
            "The server {} is there twice. Give each server a name of its own.",
            quoted(&name)
        );
        return Err(Refusal::bad_catalog(Reason::NotCatalog, message));
    }
    let catalog = |raw: &'_ RawValue| serde_json::from_str::<String>(raw.get()).ok();
    Ok(servers
        .into_iter()
        .map(|(name, raw)| (name, catalog(raw).map_or(raw.get().into(), Cow::Owned)))
        .collect())
}

/// Why `text` did not parse, in the words that arguments get.
fn unreadable(text: &str, if_json: &str) -> Refusal {
    let Err(cause) = read(&mut Scanner::new(text.as_bytes()), Limits::NONE) else {
        return Refusal::bad_catalog(Reason::NotCatalog, if_json);
    };
    let (line, column) = cause.position.unwrap_or_default();
    let detail = match cause.fault {
        _ if text.ends_with(".json") && !text.contains(['{', '\n']) => {
            "it looks like a path. Load the file by its path, or pass what it holds.".into()
        }
        Fault::Truncated if text.trim().is_empty() => "it is empty.".into(),
        Fault::Truncated => format!("it is cut off at line {line}, column {column}."),
        Fault::MultipleValues => format!(
            "a second value starts at line {line}, column {column}. Put the tools in one list."
        ),
        Fault::Syntax(syntax) => {
            format!("{} at line {line}, column {column}. {}", syntax.words().0, syntax.words().1)
        }
        _ => format!("see line {line}, column {column}. {}", Refusal::from(cause)),
    };
    Refusal::bad_catalog(Reason::Syntax, format!("The catalog is not valid JSON: {detail}"))
}

/// What can be told of an entry that may not be strict JSON.
#[derive(Deserialize, Default)]
pub(super) struct LooseEntry<'a> {
    pub(super) name: Option<String>,
    #[serde(borrow, alias = "toolSpec")]
    pub(super) function: Option<Box<LooseEntry<'a>>>,
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(borrow)]
    tools: Option<Vec<&'a RawValue>>,
    #[serde(borrow, rename = "functionDeclarations", alias = "function_declarations")]
    declarations: Option<Vec<&'a RawValue>>,
}

impl<'a> LooseEntry<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }

    /// The members of an OpenAI namespace, with its name, or of a Gemini tool.
    pub(super) fn group(self) -> Option<(Option<String>, Vec<&'a RawValue>)> {
        match self.kind.as_deref() {
            Some("namespace") => Some((Some(self.name?), self.tools?)),
            _ => Some((None, self.declarations?)),
        }
    }
}
