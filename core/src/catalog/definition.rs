//! One tool's definition, compiled. It keeps its text, and reads that again when it is listed.

use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use super::Diagnostic;
use crate::catalog::Settings;
use crate::check::SchemaText;
use crate::json::{Limits, Value};
use crate::names::{MAX_NAME_BYTES, breach_of_grammar, is_recommended};
use crate::provider::{Losses, Normalized, PROVIDERS, Provider, WayBack, no_parameters};
use crate::refusal::Reason;
use crate::schema::{PatternPool, Resources, Role, Schema, Unusable, check_root, read_leniently};
use crate::text::quoted;

/// Where a definition came from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// The server, or the OpenAI namespace, or both joined.
    pub(crate) server: Option<Box<str>>,
    /// The OpenAI namespace alone.
    pub(super) namespace: Option<Box<str>>,
    /// Whether it stood in a Gemini tool's `functionDeclarations`.
    pub(crate) is_declaration: bool,
}

impl Origin {
    /// The server whose catalog it stood in: `server` without the namespace.
    pub(crate) fn listed_by(&self, separator: &str) -> Option<&str> {
        let server = self.server.as_deref()?;
        let Some(namespace) = self.namespace.as_deref() else { return Some(server) };
        server.strip_suffix(namespace)?.strip_suffix(separator)
    }

    /// A definition's text as an entry of that catalog, so that it loads with this origin again.
    pub(crate) fn entry(&self, definition: &str) -> String {
        match self.namespace.as_deref().map(|name| Value::from(name).to_json()) {
            Some(name) => format!(r#"{{"type":"namespace","name":{name},"tools":[{definition}]}}"#),
            None if self.is_declaration => format!(r#"{{"functionDeclarations":[{definition}]}}"#),
            None => definition.into(),
        }
    }
}

/// The fields keep their order, so that `input`, which every call reads, comes first.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Definition {
    /// `Err` if the definition cannot be called; its diagnostics say why.
    pub(crate) input: Result<Schema, Reason>,
    /// `None` if there is no output schema, and `Some(None)` if it cannot be used.
    pub(crate) output: Option<Option<Box<Schema>>>,
    /// The whole name, server included. It is empty if there is none that a call could use.
    pub(crate) name: Box<str>,
    /// Where the tool's own name starts in `name`, after the server and the separator.
    pub(super) local_start: usize,
    pub(crate) origin: Origin,
    pub(crate) text: Box<str>,
    pub(crate) diagnostics: Box<[Diagnostic]>,
    /// Whether it was disabled only because its catalog's patterns had used up their memory. An update
    /// compiles it again, since there may be room then.
    pub(super) was_crowded_out: bool,
    fingerprint: OnceLock<[u8; 32]>,
    /// What its references may lead to, for a list that has to include it.
    pub(crate) resources: Resources,
    /// By provider. Each is made on the first call through a view for that provider.
    ways_back: OnceLock<Box<[OnceLock<Option<WayBack>>; PROVIDERS.len()]>>,
}

impl Definition {
    /// A definition that cannot be called.
    pub(super) fn disabled(
        text: &str,
        origin: Origin,
        name: &str,
        local_start: usize,
        reason: Reason,
        why: Diagnostic,
        settings: &Settings,
    ) -> Self {
        Self {
            input: Err(reason),
            output: None,
            name: name.into(),
            local_start,
            origin,
            text: text.into(),
            diagnostics: [why].into(),
            was_crowded_out: false,
            fingerprint: OnceLock::new(),
            resources: settings.schemas.resources.clone(),
            ways_back: OnceLock::new(),
        }
    }

    pub(super) fn compile(
        text: &str,
        origin: Origin,
        (name, local_start): (&str, usize),
        mut normalized: Normalized<'_>,
        settings: &Settings,
        patterns: &mut PatternPool,
    ) -> Self {
        if let Some((reason, why)) = why_disabled(name, &normalized, settings) {
            let name = if name.len() > MAX_NAME_BYTES { "" } else { name };
            return Self::disabled(
                text,
                origin,
                name,
                local_start.min(name.len()),
                reason,
                why,
                settings,
            );
        }
        let mut diagnostics = Vec::new();
        if !is_recommended(name) {
            let message = "MCP recommends at most 128 letters, digits, `_`, `-` and `.`, and some clients take no other name";
            diagnostics.push(Diagnostic::warning(Some(name), "unusual_name", "/name", message));
        }
        let mut compile = |role: Role, schema: &mut Value<'_>, code| {
            let place = |path: &str| format!("/{}{path}", role.key());
            for rewrite in read_leniently(schema, normalized.is_gemini) {
                diagnostics.push(Diagnostic::warning(
                    Some(name),
                    "rewritten_schema",
                    place(&rewrite.path),
                    rewrite.what,
                ));
            }
            let compiled = check_root(schema, role).and_then(|()| {
                Schema::compile(schema, text.len(), role, &settings.schemas, patterns)
            });
            let note = |Unusable { path, cause }| {
                diagnostics.push(Diagnostic::error(Some(name), code, place(&path), cause))
            };
            compiled.map_err(note).ok()
        };
        let mut input =
            normalized.fields.remove(Role::Arguments.key()).unwrap_or_else(no_parameters);
        let input = compile(Role::Arguments, &mut input, "bad_schema").ok_or(Reason::BadSchema);
        let output = normalized.fields.get_mut(Role::Result.key());
        let output =
            output.map(|schema| compile(Role::Result, schema, "bad_output_schema").map(Box::new));
        Self {
            was_crowded_out: patterns.is_full() && (input.is_err() || matches!(output, Some(None))),
            input,
            output,
            name: name.into(),
            local_start,
            origin,
            text: text.into(),
            diagnostics: diagnostics.into(),
            fingerprint: OnceLock::new(),
            resources: settings.schemas.resources.clone(),
            ways_back: OnceLock::new(),
        }
    }

    pub(super) fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.input.iter().chain(self.output.iter().flatten().map(|schema| &**schema))
    }

    /// The definition as it came, but with MCP's keys and its whole name.
    fn normalized(&self) -> Normalized<'_> {
        let entry = Value::parse(self.text.as_bytes(), Limits::NONE).unwrap_or_default();
        let mut normalized = Normalized::of(entry, self.origin.is_declaration);
        normalized.fields.set("name", self.name.as_ref().into());
        normalized
    }

    /// The definition in MCP's keys, with its schemas as they are read.
    pub(crate) fn fields(&self) -> Value<'_> {
        let Normalized { mut fields, is_gemini, .. } = self.normalized();
        if fields.get(Role::Arguments.key()).is_none() {
            fields.set(Role::Arguments.key(), no_parameters());
        }
        // Some clients refuse a whole list over one output schema that they cannot compile.
        if matches!(self.output, Some(None)) {
            fields.remove(Role::Result.key());
        }
        // Every rewrite has left a diagnostic.
        if !self.diagnostics.is_empty() {
            for role in [Role::Arguments, Role::Result] {
                fields.get_mut(role.key()).map(|schema| read_leniently(schema, is_gemini));
            }
        }
        fields
    }

    /// The input schema as it is read.
    pub(crate) fn input_schema(&self) -> Value<'_> {
        self.fields().remove(Role::Arguments.key()).unwrap_or_default()
    }

    /// How to convert a call that has the form which `provider`'s dialect lists. `None` if that is
    /// the tool's own form.
    #[cfg_attr(built_for_size, inline)]
    pub(super) fn way_back(&self, provider: Provider) -> Option<&WayBack> {
        let convert = || {
            provider.dialect()?.convert(
                &mut self.input_schema(),
                &self.resources,
                &mut Losses::default(),
            )
        };
        self.ways_back.get_or_init(Box::default)[provider as usize].get_or_init(convert).as_ref()
    }

    pub(crate) fn fingerprint(&self) -> &[u8; 32] {
        self.fingerprint.get_or_init(|| Sha256::digest(self.normalized().fields.canonical()).into())
    }
}

impl SchemaText for Definition {
    fn schema_text(&self, role: Role) -> String {
        self.fields().remove(role.key()).unwrap_or_default().to_json()
    }
}

/// Why a definition is disabled before its schemas are read, if it is.
fn why_disabled(
    name: &str,
    normalized: &Normalized<'_>,
    settings: &Settings,
) -> Option<(Reason, Diagnostic)> {
    let (reason, path, message) = if name.len() > MAX_NAME_BYTES {
        (
            Reason::BadName,
            "/name".into(),
            format!("the name is over the limit of {MAX_NAME_BYTES} bytes"),
        )
    } else if let Some(rule) = breach_of_grammar(
        name,
        settings.reporting.profile,
        &settings.separator,
        settings.prefixes.as_deref(),
    ) {
        (Reason::BadName, "/name".into(), rule)
    } else if let Some(kind) = &normalized.built_in {
        (
            Reason::BadSchema,
            "/type".into(),
            format!("a tool of type {} has no JSON Schema to check calls by", quoted(kind)),
        )
    } else if let Some(key) = normalized.unread_parameters() {
        let message = "this looks like the tool's parameters, which must be a JSON Schema under `inputSchema`".into();
        (Reason::BadSchema, crate::text::shown_step(key), message)
    } else {
        let key = normalized.doubled?;
        (
            Reason::BadSchema,
            format!("/{key}"),
            format!("the definition has `{key}` twice, under different keys"),
        )
    };
    Some((reason, Diagnostic::error(Some(name), reason.as_str(), path, message)))
}
