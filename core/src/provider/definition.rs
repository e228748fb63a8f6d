//! Each API's way of writing a definition. All are read into MCP's, and written from it.

use std::borrow::Cow;

use super::{APIS, Format, bedrock, gemini, openai};
use crate::json::{Member, Value};
use crate::text::unstyled;

/// How one API writes a definition.
pub(super) struct DefinitionSyntax {
    /// The keys that the input schema is read from. The first is the one that is written.
    pub(super) input_schema: &'static [&'static str],
    /// The same for the output schema, if the API has one.
    pub(super) output_schema: &'static [&'static str],
    /// The keys, beyond name, description and schemas, that are written if a definition has them.
    /// `None` writes all but those that belong to another API.
    pub(super) other_keys: Option<&'static [&'static str]>,
    /// Makes the definition of these members.
    pub(super) finish: for<'a> fn(Vec<Member<'a>>) -> Value<'a>,
}

/// A definition with MCP's keys, and whatever others it came with.
pub(crate) struct Normalized<'a> {
    pub(crate) fields: Value<'a>,
    /// Whether its schemas are known to be in Gemini's dialect.
    pub(crate) is_gemini: bool,
    /// The `type` of a tool that takes no JSON arguments, such as a provider's own web search.
    pub(crate) built_in: Option<String>,
    /// A key that two of its keys both stand for.
    pub(crate) doubled: Option<&'static str>,
}

impl<'a> Normalized<'a> {
    /// The key of what look like parameters, in a definition that has no input schema. To ignore
    /// them would make it a tool of no arguments.
    pub(crate) fn unread_parameters(&self) -> Option<&str> {
        self.fields.get("inputSchema").is_none().then_some(())?;
        self.fields.members().iter().find(|member| holds_parameters(member)).map(|(key, _)| &**key)
    }

    /// `is_declaration` says that it came in a Gemini tool's `functionDeclarations`.
    pub(crate) fn of(mut entry: Value<'a>, is_declaration: bool) -> Self {
        let kind = entry.remove("type");
        if matches!(entry.get(openai::WRAPPER), Some(Value::Object(_))) {
            let mut inner = entry.remove(openai::WRAPPER).unwrap_or_default();
            // Parameters that were put beside the wrapper still belong to the tool.
            if let Value::Object(members) = &mut inner
                && !members.iter().any(holds_parameters)
            {
                members.extend(
                    entry.members().iter().filter(|member| holds_parameters(member)).cloned(),
                );
            }
            entry = inner;
        } else if let Some(spec) = bedrock::take_tool_spec(&mut entry) {
            entry = spec;
        }
        let mut members = if let Value::Object(members) = entry { members } else { Vec::new() };
        // SDKs write every unset field as null.
        members.retain(|(_, value)| *value != Value::Null);
        let is_gemini =
            is_declaration && members.iter().any(|(key, _)| key == gemini::OPENAPI_INPUT);
        let syntaxes = || APIS.iter().map(|(_, api)| &api.definitions);
        for (key, value) in &mut members {
            *key = match key.as_ref() {
                "name" | "description" | "inputSchema" => continue,
                key if syntaxes().any(|syntax| syntax.input_schema.contains(&key)) => "inputSchema",
                key if syntaxes().any(|syntax| syntax.output_schema.contains(&key)) => {
                    "outputSchema"
                }
                gemini::OPENAPI_OUTPUT if is_declaration || value.get("type").is_some() => {
                    "outputSchema"
                }
                "meta" if matches!(value, Value::Object(_)) => "_meta",
                _ => continue,
            }
            .into();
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

/// Whether a member of a definition describes parameters, to judge by its key or by its form.
fn holds_parameters((key, value): &Member<'_>) -> bool {
    let letters = unstyled(key);
    let mentions = |words: &[&str]| {
        words.iter().any(|word| memchr::memmem::find(&letters, word.as_bytes()).is_some())
    };
    let is_schema =
        value.get("properties").is_some() || value.get("type") == Some(&"object".into());
    if key == "_meta" || mentions(&["output", "result", "return", "response"]) {
        return false;
    }
    if is_schema {
        return true;
    }
    let parts: Vec<_> =
        value.items().iter().chain(value.members().iter().map(|(_, part)| part)).collect();
    let is_json_text = value.as_str().is_some_and(|text| text.trim_start().starts_with(['{', '[']));
    let is_named_so = letters.starts_with(b"arg")
        || mentions(&[
            "args",
            "arguments",
            "param",
            "schema",
            "input",
            "properties",
            "fields",
            "required",
        ]);
    let is_parameter = |part: &&Value<'_>| {
        let kind = part.get("type").and_then(Value::as_str);
        kind.is_some_and(|kind| TYPE_NAMES.contains(&&*kind.to_ascii_lowercase()))
    };
    is_named_so && (is_json_text || !parts.is_empty()) || parts.iter().any(is_parameter)
}

/// The commonest types of parameters, as JSON Schema and Python name them.
const TYPE_NAMES: [&str; 10] =
    ["string", "str", "integer", "int", "number", "float", "boolean", "bool", "array", "list"];

/// The schema of a tool that was defined without one.
pub(crate) fn no_parameters<'a>() -> Value<'a> {
    Value::object([
        ("type", "object".into()),
        ("properties", Value::object([])),
        ("additionalProperties", false.into()),
    ])
}

impl Format {
    /// A definition that has MCP's keys, as this API writes it. `is_openapi` says that its input
    /// schema is in the dialect that Gemini takes under another key.
    pub(super) fn write<'a>(self, fields: Value<'a>, is_openapi: bool) -> Value<'a> {
        let syntax = &self.api().definitions;
        let members = if let Value::Object(members) = fields { members } else { Vec::new() };
        let key_for = |key: Cow<'a, str>| match &*key {
            "inputSchema" if is_openapi && self == Self::Gemini => {
                Some(gemini::OPENAPI_INPUT.into())
            }
            _ => syntax.key_for(key),
        };
        let renamed = members.into_iter().filter_map(|(key, value)| Some((key_for(key)?, value)));
        (syntax.finish)(renamed.collect())
    }
}

impl DefinitionSyntax {
    /// What one of MCP's keys is called here, if it belongs here.
    fn key_for<'k>(&self, key: Cow<'k, str>) -> Option<Cow<'k, str>> {
        let mut of_any_api = APIS.iter().filter_map(|(_, api)| api.definitions.other_keys);
        match (&*key, self.other_keys) {
            ("name" | "description", _) => Some(key),
            ("inputSchema", _) => self.input_schema.first().map(|&key| key.into()),
            ("outputSchema", _) => self.output_schema.first().map(|&key| key.into()),
            (other, Some(own)) => own.contains(&other).then_some(key),
            (other, None) => (!of_any_api.any(|keys| keys.contains(&other))).then_some(key),
        }
    }
}

/// The definition that has just these members.
pub(super) fn bare(members: Vec<Member<'_>>) -> Value<'_> {
    Value::Object(members)
}

/// The definition that has `"type": "function"` before these members.
pub(super) fn typed(mut members: Vec<Member<'_>>) -> Value<'_> {
    members.insert(0, ("type".into(), "function".into()));
    Value::Object(members)
}
