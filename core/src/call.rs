//! A tool call as a provider sends it, or as a log records it.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

use crate::json::{Limits, Value};
use crate::refusal::Refusal;

/// A name and its arguments, found in the JSON around them but not yet checked.
#[derive(Debug)]
pub struct Call<'a> {
    name: Cow<'a, [u8]>,
    namespace: Option<Cow<'a, [u8]>>,
    arguments: Arguments<'a>,
    id: Option<&'a RawValue>,
}

#[derive(Debug)]
enum Arguments<'a> {
    /// As they stand in the call, whatever value they are.
    Value(&'a str),
    /// A string under `arguments`, and the text in it.
    String(&'a str, Cow<'a, [u8]>),
}

/// `A` is how `arguments` is read.
#[derive(Deserialize)]
struct Fields<'a, A> {
    #[serde(borrow, alias = "tool")]
    name: Option<Bytes<'a>>,
    #[serde(borrow, alias = "toolset_name")]
    namespace: Option<Bytes<'a>>,
    #[serde(alias = "Arguments")]
    arguments: Option<A>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow, alias = "args", alias = "parameters", alias = "tool_input")]
    input: Option<&'a RawValue>,
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    call_id: Option<&'a RawValue>,
    #[serde(borrow, alias = "params", alias = "function_call", alias = "functionCall")]
    function: Option<Box<Fields<'a, A>>>,
}

impl<'a> Call<'a> {
    /// Reads `{"name", "arguments"}`, an MCP `tools/call` request, or a call as OpenAI, Anthropic or
    /// Gemini writes it. Faults inside the name and the arguments are left for the check to find.
    pub fn from_json(json: &'a [u8]) -> Result<Self, Refusal> {
        let is_object = json.trim_ascii_start().starts_with(b"{");
        let call = is_object.then(|| {
            let value = |raw: &'a RawValue| match raw
                .get()
                .starts_with('"')
                .then(|| serde_json::from_str(raw.get()))
            {
                Some(Ok(Bytes(text))) => Arguments::String(raw.get(), text),
                _ => Arguments::Value(raw.get()),
            };
            // A string that is not UTF-8 can only be read as bytes.
            Self::read(json, value)
                .or_else(|| Self::read(json, |text: Bytes<'a>| Arguments::String("\"\"", text.0)))
        });
        call.flatten().ok_or_else(|| match Value::parse(json, Limits::NONE) {
            Err(why) => Refusal::bad_option(why.message()),
            Ok(value) => Refusal::bad_option(no_call(&value)),
        })
    }

    fn read<A: Deserialize<'a>>(
        json: &'a [u8],
        arguments: impl Fn(A) -> Arguments<'a>,
    ) -> Option<Self> {
        let mut fields: Fields<'a, A> = serde_json::from_slice(json).ok()?;
        let mut id = fields.call_id.or(fields.id);
        if let Some(inner) = fields.function.take() {
            fields
                .method
                .is_none_or(|method| method.get().replace('\\', "") == r#""tools/call""#)
                .then_some(())?;
            // Two names, or two sets of arguments, could be read either way.
            (fields.name.is_none() && fields.arguments.is_none() && fields.input.is_none())
                .then_some(())?;
            (id, fields) = (id.or(inner.id), *inner);
        }
        let arguments = match (fields.arguments, fields.input) {
            (Some(_), Some(_)) => return None,
            (Some(given), None) => arguments(given),
            (None, input) => Arguments::Value(input.map_or("", RawValue::get)),
        };
        Some(Self {
            name: fields.name?.0,
            namespace: fields.namespace.map(|name| name.0),
            arguments,
            id,
        })
    }

    /// The tool's name, after its namespace and `separator` if it has one.
    pub fn name(&self, separator: &str) -> Cow<'_, [u8]> {
        match &self.namespace {
            Some(namespace) => [namespace, separator.as_bytes(), &self.name].concat().into(),
            None => self.name.as_ref().into(),
        }
    }

    /// The arguments as JSON text. A string under `arguments` is taken to hold that text.
    pub fn arguments(&self) -> &[u8] {
        match &self.arguments {
            Arguments::Value(text) => text.as_bytes(),
            Arguments::String(_, text) => text,
        }
    }

    /// The arguments as JSON text, where the protocol says that they are an object: a string is
    /// then a string.
    pub(crate) fn arguments_as_sent(&self) -> &'a [u8] {
        let (Arguments::Value(text) | Arguments::String(text, _)) = self.arguments;
        text.as_bytes()
    }

    /// The id to answer with; `null` if the call has none.
    pub(crate) fn id(&self) -> Value<'a> {
        self.id
            .and_then(|id| Value::parse(id.get().as_bytes(), Limits::NONE).ok())
            .unwrap_or_default()
    }
}

fn no_call(value: &Value<'_>) -> &'static str {
    let is_message = value.get("role").is_some() && value.get("name").is_none();
    if is_message || matches!(value, Value::Array(_)) {
        "This is a list or a whole message. Pass each tool call in it on its own."
    } else {
        r#"A call must be an object with one string under "name", and its arguments once, under "arguments", "input" or "args"."#
    }
}

/// A JSON string that may hold invalid UTF-8, or half of a surrogate pair.
struct Bytes<'a>(Cow<'a, [u8]>);

impl<'de: 'a, 'a> Deserialize<'de> for Bytes<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct BytesVisitor;

        impl<'de> Visitor<'de> for BytesVisitor {
            type Value = Bytes<'de>;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Bytes(bytes.into()))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Bytes(bytes.to_vec().into()))
            }
        }

        deserializer.deserialize_bytes(BytesVisitor)
    }
}
