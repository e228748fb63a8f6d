//! Reads a JSON object of options, with errors that name the option and what it takes.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::json::{Kind, Limits, Number, Raw, Value};
use crate::refusal::Refusal;
use crate::text::{escaped, quoted};

/// An option's key, and the function that stores its value in a `T`.
pub(crate) type Setter<T> = (&'static str, fn(&mut T, Given<'_>) -> Result<(), Refusal>);

/// The default `T`, changed by each member of `json` that is not `null`.
pub(crate) fn read_options<T: Default>(json: &[u8], setters: &[Setter<T>]) -> Result<T, Refusal> {
    let Some(members) = Raw::Json(json).members() else {
        let cause = Raw::Json(json).error().map(|why| format!(" {}", why.message()));
        return Err(Refusal::bad_option(format!(
            "Options must be a JSON object.{}",
            cause.unwrap_or_default()
        )));
    };
    let (mut options, mut seen) = (T::default(), vec![false; setters.len()]);
    for (key, raw) in members.iter() {
        let given = Given { key: &String::from_utf8_lossy(&key), json: &raw.json() };
        let Some(index) = setters.iter().position(|(known, _)| *known == given.key) else {
            let known = one_of(setters.iter().map(|(known, _)| *known));
            return Err(
                given.error(&format!("unknown field `{}`, expected {known}", escaped(given.key)))
            );
        };
        if std::mem::replace(&mut seen[index], true) {
            return Err(given.error("it is given twice"));
        }
        if !raw.is_null() {
            setters[index].1(&mut options, given)?;
        }
    }
    Ok(options)
}

/// One option as it was given.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    key: &'a str,
    json: &'a [u8],
}

impl<'a> Given<'a> {
    pub(crate) fn boolean(self) -> Result<bool, Refusal> {
        match self.value()? {
            Value::Bool(flag) => Ok(flag),
            _ => Err(self.wrong_type("a boolean")),
        }
    }

    pub(crate) fn count(self) -> Result<usize, Refusal> {
        match self.value()? {
            Value::Number(number @ (Number::Int(0..) | Number::Big(_))) => {
                // On a 32-bit target, nothing can be larger than `usize::MAX` anyway.
                let count = number.to_string().parse::<u64>().ok();
                count.map(|count| count.try_into().unwrap_or(usize::MAX))
            }
            _ => None,
        }
        .ok_or_else(|| self.wrong_type("a count"))
    }

    pub(crate) fn string(self) -> Result<String, Refusal> {
        self.value()?.as_str().map(str::to_owned).ok_or_else(|| self.wrong_type("a string"))
    }

    pub(crate) fn strings(self) -> Result<Vec<String>, Refusal> {
        match self.value()? {
            Value::Array(items) => {
                items.iter().map(|item| item.as_str().map(str::to_owned)).collect()
            }
            _ => None,
        }
        .ok_or_else(|| {
            Refusal::bad_option(format!("`{}` must be a list of strings, even for one.", self.key))
        })
    }

    /// The one of `choices` that the option names.
    pub(crate) fn one_of<T>(
        self,
        choices: impl IntoIterator<Item = (&'static str, T)>,
    ) -> Result<T, Refusal> {
        let (value, mut choices) = (self.value()?, Vec::from_iter(choices));
        if let Some(index) = choices.iter().position(|(word, _)| value.as_str() == Some(word)) {
            return Ok(choices.swap_remove(index).1);
        }
        let unknown = value.as_str().map(|word| format!("unknown value `{}`, ", escaped(word)));
        let words = one_of(choices.iter().map(|(word, _)| *word));
        Err(self.error(&format!("{}expected {words}", unknown.unwrap_or_default())))
    }

    /// An object's members, each as its text.
    pub(crate) fn documents(self) -> Result<BTreeMap<String, Box<RawValue>>, Refusal> {
        match Raw::Json(self.json).members().and_then(|members| members.repeated_key()) {
            Some(key) => Err(self.error(&format!("it has {} twice", quoted(&key)))),
            None => serde_json::from_slice(self.json).map_err(|_| self.wrong_type("a map")),
        }
    }

    fn value(self) -> Result<Value<'a>, Refusal> {
        Value::parse(self.json, Limits::NONE).map_err(|why| {
            Refusal::bad_option(why.message_about(&format!("Option {}", quoted(self.key))))
        })
    }

    fn wrong_type(self, expected: &str) -> Refusal {
        let found = match self.value().unwrap_or_default() {
            Value::String(text) => format!("string {}", quoted(&text)),
            Value::Number(number) => format!("number `{}`", escaped(&number.to_string())),
            other if other.kind() == Kind::Array => "a list".into(),
            other => other.kind().name().into(),
        };
        self.error(&format!("invalid type: {found}, expected {expected}"))
    }

    fn error(self, cause: &str) -> Refusal {
        Refusal::bad_option(format!("Option {}: {cause}.", quoted(self.key)))
    }
}

fn one_of<'w>(words: impl Iterator<Item = &'w str>) -> String {
    format!("one of {}", words.map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", "))
}
