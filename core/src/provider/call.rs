//! One tool call, as a provider sends it or a log records it.
//!
//! The keys of every API are read whatever the format, since logs and gateways mix them.

use std::borrow::Cow;

use super::Format;
use super::fields::{Field, Fields, NEEDS_NAME, NOT_ALONE, id_in};
use super::response::format_with_calls;
use crate::json::{Raw, Value};
use crate::refusal::{Reason, Refusal};

/// How one API writes a call.
pub(super) struct CallSyntax {
    /// Its keys beyond those that most APIs share, such as `name` and `id`.
    pub(super) keys: &'static [(&'static str, Field)],
    /// The values of `type` that mark a call for the host to run.
    pub(super) types: &'static [&'static str],
    /// A key of a call that the reply must have too, with the same value.
    pub(super) repeated_key: Option<&'static str>,
    /// Whether a string under `arguments` holds the arguments as JSON text.
    pub(super) arguments_are_text: bool,
    /// Whether a client writes the whole request, so that a malformed one is the client's fault.
    pub(super) comes_from_client: bool,
}

impl CallSyntax {
    pub(super) const PLAIN: Self = Self {
        keys: &[],
        types: &[],
        repeated_key: None,
        arguments_are_text: false,
        comes_from_client: false,
    };
}

/// A name and its arguments, found in the JSON around them but not yet checked.
#[derive(Debug, Default)]
pub struct Call<'a> {
    pub(super) name: Cow<'a, [u8]>,
    /// Whether only its other keys show that it is a call. In a response, the model must still be answered.
    pub(super) is_nameless: bool,
    pub(super) namespace: Option<Cow<'a, [u8]>>,
    /// The arguments as they stand in the call, unless `unquoted` or `held` has them.
    pub(super) written: Cow<'a, [u8]>,
    /// The text in them, if they are a string that holds JSON text.
    pub(super) unquoted: Option<Cow<'a, [u8]>>,
    /// In place of `written`: the number by which a host knows them.
    pub(super) held: Option<u32>,
    pub(super) id: Option<Value<'a>>,
    /// The value of the API's `repeated_key`, as JSON text.
    pub(super) repeated: Option<Cow<'a, [u8]>>,
    pub(crate) streamed_text: Option<Cow<'a, [u8]>>,
    /// The unknown keys beside the name, in a call that has no arguments. They may be its arguments.
    pub(crate) loose_keys: Vec<Cow<'a, [u8]>>,
    /// Whether the provider says that the call is not whole.
    pub(crate) is_unfinished: bool,
    /// Why it cannot be trusted to name one tool and one set of arguments.
    pub(crate) fault: Option<(Reason, String)>,
}

/// A call's arguments, as the protocol reads them.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Arguments<'a> {
    /// JSON text, which is empty if the call has no arguments.
    Text(&'a [u8]),
    /// The number by which a [`Host`](crate::json::Host) knows them.
    Held(u32),
}

impl<'a> Call<'a> {
    /// Reads `{"name", "arguments"}`, an MCP `tools/call` request, or a call as OpenAI, Anthropic or
    /// Gemini writes it. Faults inside the name and the arguments are left for the check to find.
    pub fn from_json(json: &'a [u8]) -> Result<Self, Refusal> {
        let mut call = Self::one(Format::Openai, json)?;
        call.fault.take().map_or(Ok(call), |(_, message)| Err(Refusal::bad_option(message)))
    }

    /// The call that `json` is. This fails if `json` is no call. Where a client writes the request,
    /// as in MCP, a malformed one gives a call with `fault` set instead.
    #[doc(hidden)]
    #[cfg_attr(built_for_size, inline)]
    pub fn one(format: Format, json: impl Into<Raw<'a>>) -> Result<Self, Refusal> {
        let json = json.into();
        let call = Self::read(format, json);
        let why = match &call {
            Ok(Self { is_nameless: false, .. }) => return call.map_err(Refusal::bad_option),
            _ if format_with_calls(json).is_some() => NOT_ALONE,
            Ok(_) => NEEDS_NAME,
            Err(why) => why,
        };
        Err(Refusal::bad_option(why))
    }

    /// The call that `json` is meant as, or why it is something else.
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn read(format: Format, json: Raw<'a>) -> Result<Self, String> {
        let syntax = &format.api().calls;
        let Some(members) = json.members() else {
            let (reason, why) = match json.error() {
                Some(why) => (Reason::Syntax, why.message()),
                None if syntax.comes_from_client => {
                    (Reason::NotRequest, "A request must be one JSON object.".into())
                }
                None if json.items().is_some() => (Reason::NotRequest, NOT_ALONE.into()),
                None => (Reason::NotRequest, NEEDS_NAME.into()),
            };
            return match syntax.comes_from_client {
                true => Ok(Self { fault: Some((reason, why)), ..Self::default() }),
                false => Err(why),
            };
        };
        let (mut outer, mut inner) = (Fields::default(), Fields::default());
        outer.read(&members);
        let in_wrapper = outer.get(Field::Wrapper).and_then(|wrapper| wrapper.members());
        in_wrapper.as_ref().inspect(|members| inner.read(members));
        let wrapped = in_wrapper.as_ref().map(|_| &inner);
        let inner = wrapped.unwrap_or(&outer);
        if let Some(why) = outer.other_than_call(inner) {
            return Err(why);
        }
        let name = inner.string(Field::Name);
        let has_name = name.is_some();
        let is_nameless = !has_name && inner.ambiguity.is_none() && !syntax.comes_from_client;
        if is_nameless && outer.get(Field::Type).or(outer.get(Field::Wrapper)).is_none() {
            return Err(NEEDS_NAME.into());
        }
        let arguments = inner.get(Field::Arguments).or(inner.get(Field::Input));
        let id = outer.get(Field::CallId).or(outer.get(Field::Id)).or(inner.get(Field::Id));
        let unquoted =
            if syntax.arguments_are_text { inner.string(Field::Arguments) } else { None };
        let (written, held) = match arguments.filter(|_| unquoted.is_none()) {
            Some(Raw::Held(_, value)) => (Cow::default(), Some(*value)),
            Some(other) => (other.json(), None),
            None => (Cow::default(), None),
        };
        Ok(Self {
            name: name.unwrap_or_default(),
            is_nameless,
            id: id.and_then(|id| id_in(*id)),
            fault: outer.fault(wrapped, has_name),
            is_unfinished: outer.is_unfinished() || inner.is_unfinished(),
            namespace: inner.string(Field::Namespace),
            written,
            unquoted,
            held,
            loose_keys: if arguments.is_none() { inner.unknown_keys.clone() } else { Vec::new() },
            repeated: syntax.repeated_key.and_then(|key| members.get(key)).map(Raw::json),
            streamed_text: inner.string(Field::StreamedText),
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
        self.unquoted.as_deref().unwrap_or(&self.written)
    }

    /// [`arguments`](Self::arguments), for a call that was read from a host's objects.
    #[doc(hidden)]
    pub fn arguments_as_sent(&self) -> Arguments<'_> {
        self.held.map_or(Arguments::Text(self.arguments()), Arguments::Held)
    }

    /// The id to answer with; `null` if the call has none.
    pub fn id(&self) -> Value<'static> {
        self.borrowed_id().clone().into_owned()
    }

    /// [`id`](Self::id), without a copy.
    #[doc(hidden)]
    pub fn borrowed_id(&self) -> &Value<'a> {
        self.id.as_ref().unwrap_or(&Value::Null)
    }

    /// `refusal` as the answer to this call.
    pub(crate) fn reply(&self, format: Format, refusal: &Refusal) -> Value<'static> {
        let mut reply = refusal.render(format, self.id()).into_owned();
        let key = format.api().calls.repeated_key;
        let value = self.repeated.as_ref().and_then(|json| Raw::from(json).value());
        if let Some((key, value)) = key.zip(value) {
            reply.set(key, value.into_owned());
        }
        reply
    }

    pub(crate) fn lacks_name(&self) -> bool {
        self.name.is_empty()
    }

    /// The memory that all but the arguments take.
    pub(super) fn envelope_bytes(&self) -> usize {
        let optional = [&self.namespace, &self.repeated, &self.streamed_text];
        let parts = optional.into_iter().flatten().chain(&self.loose_keys).chain([&self.name]);
        let id = match &self.id {
            Some(Value::Number(number)) => number.extra_bytes(),
            other => other.as_ref().and_then(Value::as_str).map_or(0, str::len),
        };
        id + parts.map(|part| part.len() + size_of_val(part)).sum::<usize>()
    }

    pub(super) fn into_owned(self) -> Call<'static> {
        let own = |bytes: Cow<'_, [u8]>| Cow::Owned(bytes.into_owned());
        Call {
            name: own(self.name),
            is_nameless: self.is_nameless,
            namespace: self.namespace.map(own),
            written: own(self.written),
            unquoted: self.unquoted.map(own),
            held: self.held,
            id: self.id.map(Value::into_owned),
            repeated: self.repeated.map(own),
            streamed_text: self.streamed_text.map(own),
            loose_keys: self.loose_keys.into_iter().map(own).collect(),
            is_unfinished: self.is_unfinished,
            fault: self.fault,
        }
    }
}
