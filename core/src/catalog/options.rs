//! How a catalog is loaded, and how strictly calls to it are checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::option_reader::{Setter, read_options};
use crate::json::{Limits, Value};
use crate::refusal::{Profile, Refusal, Reporting};
use crate::schema::{KeyPolicy, Resources, SchemaOptions, Undeclared};
use crate::text::quoted;

/// The root keys that widely used clients add to calls by themselves.
const ADDED_BY_CLIENTS: [&str; 4] = ["toolCallId", "wait_for_previous", "random_string", ""];

/// The limits on a result are above what tools return: 2,048 embeddings of 3,072 numbers fit.
const RESULT_BYTES: usize = 256 << 20;
const RESULT_VALUES: usize = 8_000_000;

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
        const UNDECLARED: [(&str, Undeclared); 3] = [
            ("refuse", Undeclared::Refuse),
            ("near_miss", Undeclared::NearMiss),
            ("allow", Undeclared::Allow),
        ];
        const SETTERS: &[Setter<Options>] = &[
            ("profile", |to, given| {
                given
                    .one_of(Profile::ALL.iter().map(|&p| (p.as_str(), p)))
                    .map(|p| to.profile = Some(p))
            }),
            ("undeclared", |to, given| {
                given.one_of(UNDECLARED).map(|mode| to.undeclared = Some(mode))
            }),
            ("ignore_keys", |to, given| given.strings().map(|keys| to.ignore_keys = Some(keys))),
            ("separator", |to, given| given.string().map(|text| to.separator = Some(text))),
            ("prefixes", |to, given| given.strings().map(|list| to.prefixes = Some(list))),
            ("example_tool", |to, given| given.string().map(|name| to.example_tool = Some(name))),
            ("docs_url", |to, given| given.string().map(|url| to.docs_url = Some(url))),
            ("formats", |to, given| given.boolean().map(|flag| to.formats = Some(flag))),
            ("resources", |to, given| given.documents().map(|all| to.resources = Some(all))),
            ("strict", |to, given| given.boolean().map(|flag| to.strict = Some(flag))),
            ("max_bytes", |to, given| given.count().map(|limit| to.max_bytes = Some(limit))),
            ("max_depth", |to, given| given.count().map(|limit| to.max_depth = Some(limit))),
            ("max_values", |to, given| given.count().map(|limit| to.max_values = Some(limit))),
        ];
        read_options(json, SETTERS)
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
        /// The most bytes of arguments: 16 MiB by default. Results have higher limits.
        max_bytes: usize,
        /// The most levels of nesting: 64 by default, and at most 256.
        max_depth: usize,
        /// The most values at any depth: 250,000 by default.
        max_values: usize,
    }

    /// Supplies the schema that references to `uri` lead to. Nothing is ever fetched.
    pub fn resource(mut self, uri: impl Into<String>, schema: &str) -> Result<Self, Refusal> {
        let uri = uri.into();
        parse_resource(&uri, schema)?;
        let schema = RawValue::from_string(schema.to_owned()).expect("it has just been parsed");
        self.resources.get_or_insert_default().insert(uri, schema);
        Ok(self)
    }

    /// Checks the options, and fills in the defaults.
    pub(crate) fn into_settings(self) -> Result<Settings, Refusal> {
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
        let separator = self.separator.as_deref().unwrap_or(profile.rules().separator);
        if separator.is_empty() {
            return Err(Refusal::bad_option("`separator` must not be empty."));
        }
        let resource = |uri: &String, schema: &RawValue| {
            let schema = parse_resource(uri, schema.get())?;
            Ok((uri.clone(), schema.into_owned()))
        };
        let resources = self
            .resources
            .iter()
            .flatten()
            .map(|(uri, schema)| resource(uri, schema))
            .collect::<Result<Vec<_>, Refusal>>()?;
        let key_policy = KeyPolicy {
            undeclared: self.undeclared.unwrap_or_default(),
            ignore_keys: (self.ignore_keys.clone())
                .unwrap_or_else(|| ADDED_BY_CLIENTS.map(String::from).into()),
        };
        Ok(Settings {
            limits,
            result_limits: Limits {
                max_bytes: limits.max_bytes.max(RESULT_BYTES),
                max_depth: Limits::DEEPEST,
                max_values: limits.max_values.max(RESULT_VALUES),
            },
            schemas: SchemaOptions {
                formats: self.formats.unwrap_or(false),
                resources: Resources::new(resources),
                key_policy: Arc::new(key_policy),
            },
            reporting: Reporting { profile, docs_url: self.docs_url.as_deref().map(Into::into) },
            strict: self.strict.unwrap_or(false),
            separator: separator.to_owned(),
            prefixes: self.prefixes.clone(),
            example_tool: self.example_tool.clone().unwrap_or_else(|| "fake.echo".into()),
            options: self,
        })
    }
}

fn parse_resource<'a>(uri: &str, schema: &'a str) -> Result<Value<'a>, Refusal> {
    Value::parse(schema.as_bytes(), Limits::NONE)
        .map_err(|why| Refusal::bad_option(format!("Resource {}: {}", quoted(uri), why.message())))
}

/// [`Options`], checked and with the defaults filled in.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub(crate) limits: Limits,
    pub(crate) result_limits: Limits,
    pub(crate) schemas: SchemaOptions,
    pub(crate) reporting: Reporting,
    pub(crate) strict: bool,
    pub(crate) separator: String,
    pub(crate) prefixes: Option<Vec<String>>,
    pub(crate) example_tool: String,
    /// As they were given, for a snapshot.
    pub(crate) options: Options,
}
