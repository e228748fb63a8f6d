//! What a binding passes to an operation.

use std::borrow::Cow;
use std::slice::Iter;
use std::str::FromStr;

use toolvet::json::{self, Limits, Scanner, Value};
use toolvet::{Refusal, Registry, Tool};
use toolvet_gateway::client::HttpCall;

use crate::Error;

/// The limits within which a binding reads an [`Operand::Value`].
pub const VALUE_LIMITS: Limits = HttpCall::LIMITS;

/// One operand, converted from the binding's language.
pub enum Operand<'a> {
    /// `None`, `null` or `undefined`.
    Absent,
    /// A string or bytes: a name, a word such as a format, or JSON text.
    Text(Cow<'a, [u8]>),
    /// An object of the language that has been read as a call's arguments are.
    Value(Result<Value<'static>, json::Error>),
    Registry(&'a Registry),
    Tool(&'a Tool),
}

/// Takes operands one after another, each as the type that its operation needs.
pub(crate) struct Operands<'a>(Iter<'a, Operand<'a>>);

impl<'a> Operands<'a> {
    pub(crate) fn new(operands: &'a [Operand<'a>]) -> Self {
        Self(operands.iter())
    }

    pub(crate) fn text(&mut self) -> Result<&'a [u8], Error> {
        match self.0.next() {
            Some(Operand::Text(text)) => Ok(text),
            _ => Err(Error::Misuse("A name, a format or JSON text must be a string or bytes.")),
        }
    }

    pub(crate) fn string(&mut self) -> Result<Cow<'a, str>, Error> {
        self.text().map(String::from_utf8_lossy)
    }

    pub(crate) fn optional_string(&mut self) -> Result<Option<Cow<'a, str>>, Error> {
        if let [] | [Operand::Absent, ..] = self.0.as_slice() {
            self.0.next();
            return Ok(None);
        }
        self.string().map(Some)
    }

    /// One of the engine's words, such as a format.
    pub(crate) fn word<T: FromStr<Err = Refusal>>(&mut self) -> Result<T, Error> {
        Ok(self.string()?.parse()?)
    }

    pub(crate) fn status(&mut self) -> Result<u16, Error> {
        self.string()?.parse().map_err(|_| Error::Misuse("This is not an HTTP status."))
    }

    pub(crate) fn json(&mut self) -> Result<Value<'a>, Error> {
        Ok(Value::parse(self.text()?, Limits::NONE)?)
    }

    /// A call's arguments, which the operation refuses in its own words if they cannot be read.
    pub(crate) fn arguments(&mut self) -> Result<Result<Value<'a>, json::Error>, Error> {
        let text = match self.0.next() {
            Some(Operand::Value(value)) => return Ok(value.clone()),
            Some(Operand::Text(text)) => &**text,
            Some(Operand::Absent) | None => b"",
            Some(_) => return Err(Error::Misuse("Arguments must be JSON text or data.")),
        };
        Ok(Value::read(Scanner::arguments(text), VALUE_LIMITS))
    }

    pub(crate) fn registry(&mut self) -> Result<&'a Registry, Error> {
        match self.0.next() {
            Some(Operand::Registry(registry)) => Ok(registry),
            _ => Err(Error::Misuse("This is not one of toolvet's registries.")),
        }
    }

    /// A tool, or else a registry and a name.
    pub(crate) fn tool(&mut self) -> Result<&'a Tool, Error> {
        if let [Operand::Tool(tool), ..] = self.0.as_slice() {
            self.0.next();
            return Ok(tool);
        }
        Ok(self.registry()?.resolve(self.text()?)?)
    }
}
