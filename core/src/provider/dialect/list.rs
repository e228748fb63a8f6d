//! Writes the definitions of one request, so that its API accepts each and all of them together.

use super::breaches::{Audit, has_type};
use super::convert::{Losses, declare_object};
use super::references::reference_of;
use super::{Counts, Dialect};
use crate::json::Value;
use crate::provider::{Format, Provider};
use crate::schema::{Resources, follow};

/// One list of tools, as it is written.
pub(crate) struct Lister {
    format: Format,
    /// What the strict tools so far have used of a request's limits.
    used: Counts,
}

impl Lister {
    pub(crate) fn new(format: Format) -> Self {
        Self { format, used: Counts::default() }
    }

    /// Takes a definition with MCP's keys. `provider` is that of the view.
    pub(crate) fn write<'a>(
        &mut self,
        mut fields: Value<'a>,
        provider: Option<Provider>,
        resources: &Resources,
    ) -> Value<'a> {
        let (ordinary, strict) = (self.format.api().dialect, self.format.api().strict_dialect);
        let chosen = provider.and_then(Provider::dialect);
        let wants_strict = chosen.is_some_and(|dialect| dialect.is_strict)
            || fields.get("strict") == Some(&true.into());
        let Some(schema) = fields.get_mut("inputSchema") else {
            return fields;
        };
        let losses = &mut Losses::default();
        let way_back = chosen.and_then(|dialect| dialect.convert(schema, resources, losses));
        let is_openapi = chosen.is_some_and(|dialect| dialect.is_openapi);
        let is_in_own_mode =
            chosen.zip(strict).is_some_and(|(chosen, own)| chosen.title == own.title)
                || is_openapi && self.format == Format::Gemini;
        match ordinary {
            // Keys are renamed only in a view, which has the way back.
            Some(dialect) if !is_in_own_mode => {
                Dialect { keys: None, ..*dialect }.convert(schema, resources, losses);
            }
            _ => declare_object(schema, resources),
        }
        spell_out_properties(schema);
        if let Some(dialect) = strict.filter(|_| wants_strict) {
            let is_strict = self.admit(schema, dialect).is_ok();
            fields.set("strict", is_strict.into());
        }
        if way_back.is_some() {
            // The examples are in the tool's own form.
            fields.remove("input_examples");
        }
        let takes_any_result = self.format == Format::Gemini;
        let has_usable_output =
            |schema: &mut Value<'_>| takes_any_result || describes_object(schema);
        if is_openapi || !fields.get_mut("outputSchema").is_some_and(has_usable_output) {
            fields.remove("outputSchema");
        }
        self.format.write(fields, is_openapi)
    }

    /// Counts a tool among the request's strict ones, or says what keeps it from being one.
    pub(crate) fn admit(
        &mut self,
        schema: &mut Value<'_>,
        dialect: &Dialect,
    ) -> Result<(), String> {
        let audit = Audit::of(schema, dialect);
        if let Some(breach) = audit.breaches.first() {
            return Err(format!("{} rejects {}", dialect.title, breach.what));
        }
        let used = self.used.plus(audit.counts);
        if let Some(limit) = used.over(dialect.together) {
            return Err(format!("{} takes at most {limit} in a request", dialect.title));
        }
        self.used = used;
        Ok(())
    }
}

/// Some clients take only objects under the root's `properties`, and not `true` or `false`.
fn spell_out_properties(root: &mut Value<'_>) {
    if let Some(Value::Object(properties)) = root.get_mut("properties") {
        for (_, property) in properties {
            if let Value::Bool(takes_all) = *property {
                *property = Value::object((!takes_all).then(|| ("not", Value::object([]))));
            }
        }
    }
}

/// Whether an output schema is that of an object, which it is then made to say. Many MCP clients
/// refuse a whole list over any other.
fn describes_object(schema: &mut Value<'_>) -> bool {
    let is_object = match schema.get("type") {
        Some(types) => has_type(schema, "object") && types.items().len() <= 1,
        None => only_takes_objects(schema, schema, &mut 64),
    };
    if is_object {
        schema.set("type", "object".into());
        spell_out_properties(schema);
    }
    is_object
}

/// Whether a schema without a `type` is plainly meant for objects. It looks at `steps` subschemas at most.
fn only_takes_objects(schema: &Value<'_>, root: &Value<'_>, steps: &mut usize) -> bool {
    if let Some(types) = schema.get("type") {
        return *types == "object".into();
    }
    let Some(left) = steps.checked_sub(1) else {
        return false;
    };
    *steps = left;
    let target = reference_of(schema).and_then(|to| Some(follow(root, to)?.0));
    let mut is_object = |inner: &Value<'_>| only_takes_objects(inner, root, steps);
    let branches = |keyword| schema.get(keyword).map(Value::items).unwrap_or_default();
    schema.get("properties").is_some()
        || target.into_iter().chain(branches("allOf")).any(&mut is_object)
        || [branches("anyOf"), branches("oneOf")]
            .iter()
            .any(|all| !all.is_empty() && all.iter().all(&mut is_object))
}
