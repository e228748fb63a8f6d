//! How a catalog is loaded, and how strictly calls to it are checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::json::{Limits, Value};
use crate::refusal::{Refusal, quoted};
use crate::schema::{Resources, read_leniently, with_load_stack};

/// The grammar of names, the spelling of codes, and the HTTP envelope.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    /// Any name of up to 200 bytes.
    #[default]
    Mcp,
    /// Lower-case names that begin with their website, as `senatus_search`.
    Platform,
    /// `<connector>.<tool>`.
    Actions,
}

impl Profile {
    /// The profile's name as an option.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Platform => "platform",
            Self::Actions => "actions",
        }
    }
}

/// What becomes of a key that the schema does not declare. A tool ignores such a key, and so runs
/// without something that its caller asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Undeclared {
    /// Refused, unless the object is a map or its schema takes other keys. Those refuse only a
    /// declared key in another style, as `maxRows` is `max_rows`.
    #[default]
    Refuse,
    /// Refused only if it is nearly a declared key that is absent, as `dayz` is `days`.
    NearMiss,
    /// Accepted, as JSON Schema has it.
    Allow,
}

/// The options `undeclared` and `ignore_keys`.
#[derive(Debug)]
pub(crate) struct KeyPolicy {
    pub(crate) undeclared: Undeclared,
    pub(crate) ignore_keys: Vec<String>,
}

/// The root keys that widely used clients add to calls by themselves.
const ADDED_BY_CLIENTS: [&str; 4] = ["toolCallId", "wait_for_previous", "random_string", ""];

/// A builder for a [`Registry`](crate::Registry).
///
/// ```
/// use toolvet::{Registry, Undeclared};
///
/// let registry = Registry::builder()
///     .undeclared(Undeclared::Allow)
///     .load(br#"[{"name": "clock", "inputSchema": {"type": "object", "properties": {}}}]"#)?;
/// assert!(registry.check("clock", r#"{"zone": "UTC"}"#).is_ok());
/// # Ok::<(), toolvet::Refusal>(())
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Options {
    profile: Option<Profile>,
    undeclared: Option<Undeclared>,
    ignore_keys: Option<Vec<String>>,
    separator: Option<String>,
    prefixes: Option<Vec<String>>,
    example_tool: Option<String>,
    docs_url: Option<String>,
    formats: Option<bool>,
    resources: Option<BTreeMap<String, Box<RawValue>>>,
    strict: Option<bool>,
    max_bytes: Option<usize>,
    max_depth: Option<usize>,
    max_values: Option<usize>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = Some($name.into());
            self
        }
    )*};
}

impl Options {
    /// Options from a JSON object whose keys are the names of the methods here. `null` is the
    /// default, and an unknown key is an error.
    pub fn from_json(json: &[u8]) -> Result<Self, Refusal> {
        from_json_object(json)
    }

    setters! {
        /// [`Profile::Mcp`] by default.
        profile: Profile,
        /// [`Undeclared::Refuse`] by default.
        undeclared: Undeclared,
        /// Root keys that clients add by themselves, which the `undeclared` rule passes over. By
        /// default `toolCallId`, `wait_for_previous`, `random_string` and the empty key.
        ignore_keys: Vec<String>,
        /// Joins a server's name to a tool's: `__` by default, `_` under `platform`, `.` under `actions`.
        separator: impl Into<String>,
        /// The websites, connectors or servers that names may begin with. Any, by default.
        prefixes: Vec<String>,
        /// The name that profile `actions` shows as an example: `fake.echo` by default.
        example_tool: impl Into<String>,
        /// The base of `doc_url` under profile `actions`.
        docs_url: impl Into<String>,
        /// Whether `format` is asserted. By default it is not.
        formats: bool,
        /// Whether an unusable definition fails the load. By default it disables that tool alone.
        strict: bool,
        /// The most bytes of arguments or of a result: 16 MiB by default.
        max_bytes: usize,
        /// The most levels of nesting: 64 by default, and at most 256.
        max_depth: usize,
        /// The most values at any depth: 250,000 by default.
        max_values: usize,
    }

    /// Supplies the schema that references to `uri` lead to. Nothing is ever fetched.
    pub fn resource(mut self, uri: impl Into<String>, schema: &str) -> Result<Self, Refusal> {
        let schema = RawValue::from_string(schema.to_owned())
            .map_err(|error| Refusal::bad_option(cause(&error)))?;
        self.resources.get_or_insert_default().insert(uri.into(), schema);
        Ok(self)
    }

    pub(crate) fn settle(self) -> Result<Settings, Refusal> {
        let (profile, default) = (self.profile.unwrap_or_default(), Limits::default());
        let limits = Limits {
            max_bytes: self.max_bytes.unwrap_or(default.max_bytes),
            max_depth: self.max_depth.unwrap_or(default.max_depth),
            max_values: self.max_values.unwrap_or(default.max_values),
        };
        if limits.max_bytes == 0 || limits.max_values == 0 {
            return Err(Refusal::bad_option("`max_bytes` and `max_values` must be at least 1."));
        }
        if !(1..=Limits::DEEPEST).contains(&limits.max_depth) {
            return Err(Refusal::bad_option(format!(
                "`max_depth` must be from 1 to {}.",
                Limits::DEEPEST
            )));
        }
        let separator = self.separator.as_deref().unwrap_or(match profile {
            Profile::Mcp => "__",
            Profile::Platform => "_",
            Profile::Actions => ".",
        });
        if separator.is_empty() {
            return Err(Refusal::bad_option("`separator` must not be empty."));
        }
        let resource = |uri: &String, schema: &RawValue| {
            let schema = Value::parse(schema.get().as_bytes(), Limits::NONE);
            let mut schema = schema.map_err(|why| {
                Refusal::bad_option(format!("Resource {}: {}", quoted(uri), why.message()))
            })?;
            with_load_stack(|| read_leniently(&mut schema, false));
            Ok((uri.clone(), schema.into_owned()))
        };
        let resources = self
            .resources
            .iter()
            .flatten()
            .map(|(uri, schema)| resource(uri, schema))
            .collect::<Result<Vec<_>, Refusal>>()?;
        Ok(Settings {
            profile,
            limits,
            key_policy: Arc::new(KeyPolicy {
                undeclared: self.undeclared.unwrap_or_default(),
                ignore_keys: (self.ignore_keys.clone())
                    .unwrap_or_else(|| ADDED_BY_CLIENTS.map(String::from).into()),
            }),
            formats: self.formats.unwrap_or(false),
            strict: self.strict.unwrap_or(false),
            separator: separator.to_owned(),
            prefixes: self.prefixes.clone(),
            example_tool: self.example_tool.clone().unwrap_or_else(|| "fake.echo".into()),
            docs_url: self.docs_url.as_deref().map(Into::into),
            resources: Resources::new(resources),
            options: self,
        })
    }
}

/// [`Options`], checked and with the defaults filled in.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub(crate) limits: Limits,
    pub(crate) profile: Profile,
    pub(crate) key_policy: Arc<KeyPolicy>,
    pub(crate) formats: bool,
    pub(crate) strict: bool,
    pub(crate) separator: String,
    pub(crate) prefixes: Option<Vec<String>>,
    pub(crate) example_tool: String,
    pub(crate) docs_url: Option<Box<str>>,
    pub(crate) resources: Resources,
    pub(crate) options: Options,
}

/// Reads a JSON object of options, one key at a time if need be, so that an error can name its key.
pub(crate) fn from_json_object<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T, Refusal> {
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(Refusal::bad_option("Options must be a JSON object."));
    }
    serde_json::from_slice(json).map_err(|error| {
        let members: BTreeMap<String, &RawValue> = serde_json::from_slice(json).unwrap_or_default();
        let fault = |key: &str, value: &str| {
            let alone = format!("{{{}:{value}}}", Value::from(key));
            serde_json::from_str::<T>(&alone).err().map(|error| cause(&error))
        };
        let found = members.iter().find_map(|(key, value)| Some((key, fault(key, value.get())?)));
        let Some((key, mut cause)) = found else {
            return Refusal::bad_option(cause(&error));
        };
        // serde lists the words that an option takes only if it is given some other word.
        if cause == "expected value." {
            cause = fault(key, "\"\"").unwrap_or(cause).replace("unknown value ``, ", "");
        }
        Refusal::bad_option(match cause.ends_with("expected a list.") {
            true => format!("`{key}` must be a list of strings, even for one."),
            false => format!("Option {}: {cause}", quoted(key)),
        })
    })
}

fn cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    let cause = cause
        .replace("a sequence", "a list")
        .replace("usize", "a count")
        .replace("variant", "value");
    format!("{}.", crate::refusal::escaped_up_to(&cause, 400))
}

/// The one of `choices` that has this name.
pub(crate) fn choose<T>(
    what: &str,
    name: &str,
    choices: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Result<T, Refusal> {
    let found = choices.clone().find(|(known, _)| *known == name);
    found.map(|(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.map(|(name, _)| name).collect();
        Refusal::bad_option(format!(
            "{} is not a {what}. Use one of: {}.",
            quoted(name),
            names.join(", ")
        ))
    })
}
