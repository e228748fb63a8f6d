//! The keys around a call: what each stands for, and whether together they make exactly one call.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::{APIS, mcp};
use crate::json::{Raw, RawMembers, Value};
use crate::refusal::Reason;
use crate::text::{case_folded, quoted};

/// What a key of a call stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    Version,
    Method,
    Id,
    /// Takes the place of `Id` where a call has both.
    CallId,
    Type,
    /// An object that holds the name and the arguments.
    Wrapper,
    Name,
    Namespace,
    /// The arguments, as an object or as JSON text.
    Arguments,
    /// The arguments, as an object.
    Input,
    Status,
    /// Set if more of the call is to come.
    Unfinished,
    /// The text that an SDK has made the arguments from.
    StreamedText,
    // The rest are no part of a call. They show that an object with a name is no call.
    Role,
    OfResult,
    OfDefinition,
}

const FIELDS: usize = Field::OfDefinition as usize + 1;

const COMMON_KEYS: &[(&str, Field)] = &[
    ("name", Field::Name),
    ("arguments", Field::Arguments),
    ("id", Field::Id),
    ("type", Field::Type),
    ("parameters", Field::Input),
    ("tool_input", Field::Input),
    ("role", Field::Role),
    ("content", Field::OfResult),
    ("response", Field::OfResult),
    ("result", Field::OfResult),
    ("output", Field::OfResult),
    ("error", Field::OfResult),
    ("description", Field::OfDefinition),
    ("inputSchema", Field::OfDefinition),
    ("input_schema", Field::OfDefinition),
];

/// LangChain's type for a call, whichever provider made it.
const COMMON_TYPE: &str = "tool_call";

static KEYS: LazyLock<Vec<(&str, Field)>> = LazyLock::new(|| {
    COMMON_KEYS.iter().chain(APIS.iter().flat_map(|(_, api)| api.calls.keys)).copied().collect()
});

pub(super) const NEEDS_NAME: &str = r#"A call must be an object with one string under "name", and its arguments once, under "arguments", "input" or "args"."#;
pub(super) const NOT_ALONE: &str = "This is a list or a whole message. Pass it to `vet_all`, or pass each tool call in it on its own.";

/// The value, if it is a string or a number, as an id must be.
#[inline(always)]
pub(super) fn id_in(value: Raw<'_>) -> Option<Value<'_>> {
    if let Raw::String(id) = value {
        return str::from_utf8(id).ok().map(Value::from);
    }
    value.value().filter(|id| matches!(id, Value::String(_) | Value::Number(_)))
}

/// The members of one object, by what they stand for.
#[derive(Default)]
pub(super) struct Fields<'m, 'a> {
    /// Each field's value, unless that is `null`.
    values: [Option<&'m Raw<'a>>; FIELDS],
    /// The place in [`KEYS`] of the key that each of those values has.
    keys: [u8; FIELDS],
    /// A field that two readers could disagree on, and why.
    pub(super) ambiguity: Option<(Field, String)>,
    /// The keys that no API has.
    pub(super) unknown_keys: Vec<Cow<'a, [u8]>>,
}

impl<'m, 'a> Fields<'m, 'a> {
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn read(&mut self, members: &'m RawMembers<'a>) {
        let (keys, mut seen) = (&**KEYS, 0u128);
        for (key, value) in members.iter() {
            let Some(index) = keys.iter().position(|(known, _)| *known.as_bytes() == *key) else {
                self.note_twin(&String::from_utf8_lossy(&key));
                self.unknown_keys.push(key);
                continue;
            };
            let (key, field) = keys[index];
            let earlier = self.values[field as usize].filter(|_| !value.is_null());
            if field < Field::Role
                && (seen >> index & 1 == 1 || earlier.is_some() && field < Field::Status)
            {
                self.note(field, format!("The call has {} twice, or under two keys.", quoted(key)));
            }
            seen |= 1 << index;
            let is_unset = match field {
                Field::Unfinished => matches!(value, Raw::Json(b"false" | b"[]")),
                Field::Type => value.is_empty_string(),
                _ => false,
            };
            if !value.is_null() && !is_unset && earlier.is_none() {
                (self.values[field as usize], self.keys[field as usize]) =
                    (Some(value), index as u8);
            }
        }
    }

    /// A reader that ignores case, as Go's does, would take `Name` for `name`.
    fn note_twin(&mut self, key: &str) {
        let folded = case_folded(key);
        let twin = KEYS
            .iter()
            .find(|(known, field)| *field < Field::Role && known.eq_ignore_ascii_case(&folded));
        if let Some(&(known, field)) = twin {
            self.note(
                field,
                format!(
                    "The call has the key {}, which some readers take for {}.",
                    quoted(key),
                    quoted(known)
                ),
            );
        }
    }

    fn note(&mut self, field: Field, message: String) {
        self.ambiguity.get_or_insert((field, message));
    }

    #[inline(always)]
    pub(super) fn get(&self, field: Field) -> Option<&'m Raw<'a>> {
        self.values[field as usize]
    }

    /// The field's value, if that is a string.
    #[inline(always)]
    pub(super) fn string(&self, field: Field) -> Option<Cow<'a, [u8]>> {
        self.get(field)?.string()
    }

    fn key(&self, field: Field) -> Option<&'static str> {
        self.get(field).map(|_| KEYS[usize::from(self.keys[field as usize])].0)
    }

    pub(super) fn is_unfinished(&self) -> bool {
        let status = self.get(Field::Status);
        self.get(Field::Unfinished).is_some()
            || status.is_some_and(|status| status.is_any(&["incomplete", "in_progress"]))
    }

    /// Why this object is no call for the host to run, if it is none. `inner` has the name.
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn other_than_call(&self, inner: &Self) -> Option<String> {
        let named =
            |value: &Raw<'_>| quoted(&String::from_utf8_lossy(&value.string().unwrap_or_default()));
        if let Some(method) = self.get(Field::Method) {
            // With a second method, the request is malformed whichever comes first.
            let is_other = method.string().is_some() && !method.is_any(&[mcp::METHOD]);
            return (is_other && self.ambiguity.is_none())
                .then(|| format!("This is a request for {}, not a tool call.", named(method)));
        }
        let is_call_type = |kind: &Raw<'_>| {
            kind.is_any(&[COMMON_TYPE]) || APIS.iter().any(|(_, api)| kind.is_any(api.calls.types))
        };
        let arguments = inner.key(Field::Arguments).or(inner.key(Field::Input));
        let is_result = arguments.is_none() && inner.get(Field::OfResult).is_some();
        let is_definition = matches!(arguments, None | Some("parameters"))
            && inner.get(Field::OfDefinition).is_some();
        let is_message = self
            .get(Field::Role)
            .is_some_and(|role| arguments.is_none() || !role.is_any(&["assistant", "model"]));
        match self.get(Field::Type).or(inner.get(Field::Type)) {
            _ if is_message && self.get(Field::Name).is_none() => Some(NOT_ALONE.into()),
            Some(kind) if !is_call_type(kind) => Some(format!(
                "This is of the type {}, which is not a call for you to run.",
                named(kind)
            )),
            _ => (is_message || is_result || is_definition)
                .then(|| "This is a message, a result or a definition, not a tool call.".into()),
        }
    }

    /// What is malformed in a call. `wrapped` is what its wrapper holds.
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn fault(&self, wrapped: Option<&Self>, has_name: bool) -> Option<(Reason, String)> {
        let inner = wrapped.unwrap_or(self);
        let is_request = self.get(Field::Version).or(self.get(Field::Method)).is_some();
        let is_bad_request = || {
            !self.get(Field::Method).is_some_and(|method| method.is_any(&[mcp::METHOD]))
                || self.get(Field::Version).is_some_and(|version| !version.is_any(&["2.0"]))
                || self.get(Field::Id).is_some_and(|id| id_in(*id).is_none())
        };
        match (&self.ambiguity, &inner.ambiguity) {
            (Some((field, why)), _) if is_request && *field <= Field::Wrapper => {
                return Some((Reason::NotRequest, why.clone()));
            }
            (Some((_, why)), _) | (_, Some((_, why))) => {
                return Some((Reason::BadCall, why.clone()));
            }
            _ if is_request && is_bad_request() => {
                let needs = r#"A request needs "jsonrpc": "2.0", "method": "tools/call", and a string or a number as its "id"."#;
                return Some((Reason::NotRequest, needs.into()));
            }
            _ => {}
        }
        let has = |fields: &Self, wanted: &[Field]| {
            wanted.iter().any(|&field| fields.get(field).is_some())
        };
        let is_doubled = has(self, &[Field::Wrapper])
            && has(self, &[Field::Name, Field::Arguments, Field::Input])
            || has(inner, &[Field::Arguments]) && has(inner, &[Field::Input])
            || wrapped.is_some_and(|inner| has(inner, &[Field::Wrapper]))
            || inner.get(Field::Namespace).is_some_and(|namespace| namespace.string().is_none());
        // A server reads no other keys than these, whatever other APIs call them.
        let is_mcp = self.key(Field::Wrapper) == Some("params")
            && inner.key(Field::Name) == Some("name")
            && !has(inner, &[Field::Input, Field::Namespace]);
        match is_request {
            true if !is_mcp || !has_name || is_doubled => {
                let needs = r#"The request's "params" must be an object with the tool's "name" as a string, and any arguments under "arguments"."#;
                Some((Reason::BadCall, needs.into()))
            }
            _ => (!has_name || is_doubled).then(|| (Reason::BadCall, NEEDS_NAME.into())),
        }
    }
}
