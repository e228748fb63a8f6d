//! Each API's way of writing a definition. All are read into MCP's, and written from it.

use std::borrow::Cow;
use std::str::FromStr;

use crate::Refusal;
use crate::json::{Member, Value};
use crate::schema::Role;

/// An API's shape for a list of tools.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// The `tools` of a `tools/list` reply.
    #[default]
    Mcp,
    /// OpenAI's Chat Completions.
    Openai,
    /// OpenAI's Responses.
    OpenaiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `functionDeclarations`.
    Gemini,
    /// The list of profile `platform`: `name`, `description` and `input_schema`.
    Http,
}

impl FromStr for Format {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let choices = [
            ("mcp", Self::Mcp),
            ("openai", Self::Openai),
            ("openai_responses", Self::OpenaiResponses),
            ("anthropic", Self::Anthropic),
            ("gemini", Self::Gemini),
            ("http", Self::Http),
        ];
        crate::options::choose("format", name, &choices)
    }
}

impl Role {
    /// The schema's key in MCP.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Arguments => "inputSchema",
            Self::Result => "outputSchema",
        }
    }
}

/// A definition with MCP's keys, and whatever others it came with.
pub(super) struct Neutral<'a> {
    pub(super) fields: Value<'a>,
    /// Whether its schemas are known to be in Gemini's dialect.
    pub(super) is_gemini: bool,
    /// The `type` of a tool that takes no JSON arguments, such as a provider's own web search.
    pub(super) built_in: Option<String>,
    /// A key that two of its keys both stand for.
    pub(super) doubled: Option<&'static str>,
}

impl<'a> Neutral<'a> {
    /// The key of what looks like an input schema, in a definition that has none.
    pub(super) fn stray_schema(&self) -> Option<&str> {
        let is_schema = |value: &Value<'_>| {
            value.get("properties").is_some() || value.get("type") == Some(&"object".into())
        };
        let mut members =
            self.fields.members().iter().filter(|_| self.fields.get("inputSchema").is_none());
        let stray = members.find(|(key, value)| {
            !matches!(key.as_ref(), "outputSchema" | "_meta") && is_schema(value)
        });
        stray.map(|(key, _)| key.as_ref())
    }

    /// `is_declaration` says that it came in a Gemini tool's `functionDeclarations`.
    pub(super) fn of(mut entry: Value<'a>, is_declaration: bool) -> Self {
        let kind = entry.remove("type");
        if matches!(entry.get("function"), Some(Value::Object(_))) {
            entry = entry.remove("function").unwrap_or_default();
        }
        let mut members = if let Value::Object(members) = entry { members } else { Vec::new() };
        // SDKs write every unset field as null.
        members.retain(|(_, value)| *value != Value::Null);
        let is_gemini = is_declaration && members.iter().any(|(key, _)| key == "parameters");
        for (key, value) in &mut members {
            *key = match key.as_ref() {
                "input_schema"
                | "parameters"
                | "parametersJsonSchema"
                | "parameters_json_schema" => "inputSchema".into(),
                "output_schema" | "responseJsonSchema" | "response_json_schema" => {
                    "outputSchema".into()
                }
                "response" if is_declaration || value.get("type").is_some() => {
                    "outputSchema".into()
                }
                "meta" if matches!(value, Value::Object(_)) => "_meta".into(),
                _ => continue,
            };
        }
        let count = |wanted: &str| members.iter().filter(|(key, _)| key == wanted).count();
        let kind = kind
            .as_ref()
            .and_then(Value::as_str)
            .filter(|&kind| kind != "function" && count("inputSchema") == 0);
        Self {
            is_gemini,
            built_in: kind.map(str::to_owned),
            doubled: ["inputSchema", "outputSchema", "_meta"]
                .into_iter()
                .find(|key| count(key) > 1),
            fields: Value::Object(members),
        }
    }
}

/// The schema of a tool that was defined without one.
pub(super) fn no_parameters<'a>() -> Value<'a> {
    Value::object([
        ("type", "object".into()),
        ("properties", Value::object([])),
        ("additionalProperties", false.into()),
    ])
}

impl Format {
    /// The keys, beyond name, description and schemas, that only this API knows.
    fn own_keys(self) -> &'static [&'static str] {
        match self {
            Self::Mcp | Self::Http => &[],
            Self::Openai => &["strict"],
            Self::OpenaiResponses => &["strict", "defer_loading"],
            Self::Anthropic => &[
                "strict",
                "defer_loading",
                "cache_control",
                "input_examples",
                "allowed_callers",
                "eager_input_streaming",
            ],
            Self::Gemini => &["behavior"],
        }
    }

    /// What a neutral key is called here, if it belongs here.
    fn key_for(self, key: Cow<'_, str>) -> Option<Cow<'_, str>> {
        let is_own = |format: &Self| format.own_keys().contains(&&*key);
        let renamed = match (self, &*key) {
            (Self::Mcp, _) => {
                return (![Self::Anthropic, Self::Gemini].iter().any(is_own)).then_some(key);
            }
            (_, "name" | "description") => return Some(key),
            (Self::Openai | Self::OpenaiResponses, "inputSchema") => "parameters",
            (Self::Anthropic | Self::Http, "inputSchema") => "input_schema",
            (Self::Gemini, "inputSchema") => "parametersJsonSchema",
            (Self::OpenaiResponses, "outputSchema") => "output_schema",
            (Self::Gemini, "outputSchema") => "responseJsonSchema",
            _ => return is_own(&self).then_some(key),
        };
        Some(renamed.into())
    }

    pub(super) fn write(self, mut fields: Value<'_>) -> Value<'_> {
        if let Some(schema) = fields.get_mut("inputSchema") {
            declare_object(schema);
        }
        let members = if let Value::Object(members) = fields { members } else { Vec::new() };
        let renamed =
            members.into_iter().filter_map(|(key, value)| Some((self.key_for(key)?, value)));
        let mut members: Vec<Member<'_>> = renamed.collect();
        let has =
            |members: &[Member<'_>], wanted: &str| members.iter().any(|(key, _)| key == wanted);
        match self {
            Self::Openai => {
                return Value::object([
                    ("type", "function".into()),
                    ("function", Value::Object(members)),
                ]);
            }
            Self::OpenaiResponses => {
                members.insert(0, ("type".into(), "function".into()));
                // Left out, it defaults to true, and the API then refuses most schemas.
                if !has(&members, "strict") {
                    members.push(("strict".into(), false.into()));
                }
            }
            Self::Http if !has(&members, "description") => {
                members.insert(1, ("description".into(), "".into()))
            }
            _ => {}
        }
        Value::Object(members)
    }
}

/// Every API wants `"type": "object"` at the root, and arguments can be nothing else.
fn declare_object(schema: &mut Value<'_>) {
    match schema {
        Value::Bool(true) => *schema = Value::object([]),
        Value::Bool(false) => *schema = Value::object([("not", Value::object([]))]),
        _ => {}
    }
    schema.set("type", "object".into());
}
