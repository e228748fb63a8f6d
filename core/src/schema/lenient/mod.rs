//! The lenient readings: where a document is not valid JSON Schema but has one clear meaning, such
//! as OpenAPI's `nullable`, it is rewritten into JSON Schema before it is compiled.

mod generators;
mod python_types;
mod relocations;

use std::borrow::Cow;

use foldhash::HashSet;
use jsonschema::{Draft, Uri};

use self::generators::{has_repeat, names_json_types, takes_object};
use self::relocations::{OUTSIDE_WRAPPER, Relocations, id_of};
pub(super) use self::relocations::{RelocationIndex, draft_of, for_each_pointer, resource_uris};
use super::pattern::respell;
use super::references::{check_ids, default_base};
use super::subschemas::{Location, for_each_subschema};
use super::{Kinds, MAX_SCHEMA_BYTES};
use crate::json::{Limits, Number, Value};

/// The warning for one kind of rewrite, with a JSON Pointer to the first subschema that needed it.
#[derive(Debug, Clone)]
pub(crate) struct Rewrite {
    pub(crate) path: String,
    pub(crate) what: &'static str,
}

/// Rewrites `schema` in place. `is_gemini` says that it is known to be in Gemini's dialect.
pub(crate) fn read_leniently(schema: &mut Value<'_>, is_gemini: bool) -> Vec<Rewrite> {
    let Rewriter { rewrites, relocations, .. } = Rewriter::run(schema, is_gemini);
    // A schema over a limit is refused next, and resolving its references could take long.
    if let Some(relocations) = relocations
        && schema.to_json().len() <= MAX_SCHEMA_BYTES
        && check_ids(schema).is_ok()
    {
        let uri = default_base();
        let index = RelocationIndex::of(&uri, *relocations);
        index.update_references(schema, &uri, &HashSet::default());
    }
    rewrites
}

/// Rewrites the document that the host supplies for `uri`. Returns what has moved in it, for the
/// references that other documents have to it.
pub(super) fn read_resource(document: &mut Value<'_>, uri: &Uri<String>) -> RelocationIndex {
    let Some(relocations) = Rewriter::run(document, false).relocations else {
        return RelocationIndex::default();
    };
    let index = RelocationIndex::of(uri, *relocations);
    index.update_references(document, uri, &HashSet::default());
    index
}

const GEMINI: &str = "Gemini's dialect is read as JSON Schema";

/// JSON Schema's name for a keyword that Gemini or its Python SDK spells differently.
fn standard_spelling(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "any_of" => "anyOf",
        "additional_properties" => "additionalProperties",
        "min_items" => "minItems",
        "max_items" => "maxItems",
        "min_length" => "minLength",
        "max_length" => "maxLength",
        "min_properties" => "minProperties",
        "max_properties" => "maxProperties",
        "ref" => "$ref",
        "defs" => "$defs",
        _ => return None,
    })
}

fn is_gemini_type(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && (name == "TYPE_UNSPECIFIED"
            || name == name.to_ascii_uppercase()
                && Kinds::named(&name.to_ascii_lowercase()).is_some())
}

/// Whether a keyword may need rewriting. Most subschemas have none that does.
fn may_need_rewriting(keyword: &str, value: &Value<'_>) -> bool {
    match (keyword, value) {
        ("type", Value::String(name)) => Kinds::named(name).is_none(),
        ("type", _) => !names_json_types(value) || has_repeat(value.items()),
        ("default" | "const", _) | ("description", Value::String(_)) => false,
        ("required", Value::Array(keys)) => has_repeat(keys),
        (_, Value::Null)
        | ("nullable" | "pattern" | "patternProperties" | "required", _)
        | ("dependencies" | "dependentRequired", _)
        | ("items", Value::Array(_))
        | ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => true,
        (_, Value::Array(_)) if takes_object(keyword) => true,
        _ => standard_spelling(keyword).is_some(),
    }
}

/// Whether a subschema has nothing to rewrite and nothing below it, like most: `{"type": "string"}`.
#[inline]
fn is_plain_leaf(schema: &Value<'_>) -> bool {
    schema.members().iter().all(|(keyword, value)| match (keyword.as_ref(), value) {
        ("type", Value::String(name)) => Kinds::named(name).is_some(),
        ("description" | "title", Value::String(_)) | ("default", _) => true,
        ("enum", Value::Array(_)) => true,
        _ => false,
    })
}

struct Rewriter {
    rewrites: Vec<Rewrite>,
    /// What has moved so far in the subschema that is being rewritten.
    relocations: Option<Box<Relocations>>,
    /// The root has no `$schema`, so the spellings of older drafts and of Gemini may be read.
    names_no_draft: bool,
    draft: Draft,
    is_gemini: bool,
}

impl Rewriter {
    /// Rewrites a whole document, but for its references.
    fn run(schema: &mut Value<'_>, is_gemini: bool) -> Self {
        let mut this = Self {
            rewrites: Vec::new(),
            relocations: None,
            names_no_draft: true,
            draft: Draft::default(),
            is_gemini,
        };
        if let Value::String(text) = schema
            && let Ok(inner @ Value::Object(_)) = Value::parse(text.as_bytes(), Limits::NONE)
        {
            *schema = inner.into_owned();
            this.warn("the schema was sent as a JSON string, and is read as the JSON inside it");
        }
        if schema.get("$schema").is_some() {
            (this.names_no_draft, this.draft) = (false, draft_of(schema, this.draft));
        }
        this.is_gemini |= schema.get("type").and_then(Value::as_str).is_some_and(is_gemini_type);
        this.rewrite(schema);
        this
    }

    /// Records a warning about the current subschema, unless the document already has the same one.
    fn warn(&mut self, what: &'static str) {
        if self.rewrites.iter().all(|rewrite| rewrite.what != what) {
            let path = String::new();
            self.rewrites.push(Rewrite { path, what });
        }
    }

    /// Rewrites a subschema. Paths are built on the way back up, and only if something has changed.
    fn rewrite_subschema(&mut self, location: Location<'_>, schema: &mut Value<'_>) {
        if !self.is_gemini && is_plain_leaf(schema) {
            return;
        }
        let (known, outer) = (self.rewrites.len(), self.relocations.take());
        self.rewrite(schema);
        for rewrite in &mut self.rewrites[known..] {
            rewrite.path.insert_str(0, &location.shown());
        }
        if let Some(inner) = std::mem::replace(&mut self.relocations, outer) {
            self.relocations.get_or_insert_default().insert(location, *inner);
        }
    }

    fn rename(&mut self, keyword: &mut Cow<'_, str>, new: &'static str) {
        let old = std::mem::replace(keyword, new.into()).into_owned();
        self.relocations.get_or_insert_default().renamed.insert(old, new.into());
    }

    fn rewrite(&mut self, schema: &mut Value<'_>) {
        let may_need_rewriting = self.is_gemini
            || schema.members().iter().any(|(key, value)| may_need_rewriting(key, value));
        if may_need_rewriting {
            self.gemini_spellings(schema);
            self.empty_collections(schema);
            self.python_type(schema);
            self.repeats(schema);
            self.old_drafts(schema);
            self.patterns(schema);
        }
        self.required_flags(schema);
        for_each_subschema(schema, |location, inner| self.rewrite_subschema(location, inner));
        if may_need_rewriting {
            self.nullable(schema);
        }
        if let Some(relocations) = &mut self.relocations {
            relocations.id = id_of(schema, self.draft).map(Into::into);
        }
    }

    /// Drops the keywords that Gemini writes for unset fields, and respells its keywords and types.
    fn gemini_spellings(&mut self, schema: &mut Value<'_>) {
        let Value::Object(members) = schema else {
            return;
        };
        let before = members.len();
        members.retain(|(keyword, value)| match (keyword.as_ref(), value) {
            ("default" | "const", _) => true,
            ("title" | "description" | "required", Value::Null) => false,
            (_, Value::Null) => !self.is_gemini,
            (keyword, value) => (keyword, value.as_str()) != ("type", Some("TYPE_UNSPECIFIED")),
        });
        if members.len() < before {
            self.warn("a keyword that is null or unspecified is read as absent");
        }
        for at in 0..members.len() {
            let (keyword, value) = &members[at];
            let target = value.as_str().and_then(|reference| reference.strip_prefix("#/defs/"));
            let spelling = standard_spelling(keyword).filter(|&standard| {
                let fits = match standard {
                    "$ref" => self.is_gemini && value.as_str().is_some() || target.is_some(),
                    "$defs" => matches!(value, Value::Object(_)),
                    _ => true,
                };
                fits && self.names_no_draft && members.iter().all(|(other, _)| other != standard)
            });
            if let Some(standard) = spelling {
                if let ("$ref", Some(target)) = (standard, target) {
                    members[at].1 = format!("#/$defs/{target}").into();
                }
                self.rename(&mut members[at].0, standard);
                self.warn(GEMINI);
            }
        }
        if let Some(Value::String(name)) = schema.get_mut("type")
            && is_gemini_type(name)
        {
            name.to_mut().make_ascii_lowercase();
            self.warn(GEMINI);
        }
        if self.is_gemini {
            self.gemini_numbers(schema);
        }
    }

    /// Gemini writes counts, and the members of a numeric enum, as strings.
    fn gemini_numbers(&mut self, schema: &mut Value<'_>) {
        let is_numeric =
            matches!(schema.get("type").and_then(Value::as_str), Some("integer" | "number"));
        let Value::Object(members) = schema else {
            return;
        };
        for (keyword, value) in members {
            let quoted = match value {
                Value::Array(members) if keyword == "enum" && is_numeric => members,
                _ if keyword.starts_with("min") || keyword.starts_with("max") => {
                    std::slice::from_mut(value)
                }
                _ => continue,
            };
            for value in quoted {
                if let Some(number) = value.as_str().and_then(Number::from_numeral) {
                    *value = Value::Number(number);
                    self.warn(GEMINI);
                }
            }
        }
    }

    /// Reads draft 4's boolean bounds and draft 7's tuples in a document that names no draft.
    fn old_drafts(&mut self, schema: &mut Value<'_>) {
        if !self.names_no_draft {
            return;
        }
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            match (schema.get(flag), schema.get(bound)) {
                (Some(Value::Bool(false)), _) => drop(schema.remove(flag)),
                (Some(Value::Bool(true)), Some(Value::Number(_))) => {
                    let limit = schema.remove(bound).unwrap_or_default();
                    schema.set(flag, limit);
                }
                _ => continue,
            }
            self.warn("a boolean exclusive bound is read as in draft 4");
        }
        if matches!(schema.get("items"), Some(Value::Array(_)))
            && schema.get("prefixItems").is_none()
            && let Value::Object(members) = schema
        {
            for (keyword, _) in members {
                match keyword.as_ref() {
                    "items" => self.rename(keyword, "prefixItems"),
                    "additionalItems" => self.rename(keyword, "items"),
                    _ => {}
                }
            }
            self.warn("a list under `items` is read as a tuple, as in draft 7");
        }
    }

    /// Respells `pattern` and the keys of `patternProperties` in standard ECMA-262.
    fn patterns(&mut self, schema: &mut Value<'_>) {
        const RESPELLED: &str =
            "a loose or foreign spelling in a pattern is read as standard ECMA-262";
        if let Some(Value::String(pattern)) = schema.get_mut("pattern")
            && let Some(standard) = respell(pattern)
        {
            *pattern = standard.into();
            self.warn(RESPELLED);
        }
        let Some(Value::Object(members)) = schema.get_mut("patternProperties") else {
            return;
        };
        let mut taken: HashSet<_> = members.iter().map(|(key, _)| key.to_string()).collect();
        let mut clashes = 0;
        for (key, _) in members {
            let Some(standard) = respell(key) else {
                continue;
            };
            // Two spellings of one pattern must stay two keys. A pattern may match any part of a
            // text, so an optional number at its end does not change which texts it matches.
            let mut unique = standard.clone();
            while !taken.insert(unique.clone()) {
                clashes += 1;
                unique = format!("{standard}(?:{clashes})?");
            }
            let old = std::mem::replace(key, unique.clone().into()).into_owned();
            let keys = self.relocations.get_or_insert_default().child("patternProperties");
            keys.renamed.insert(old, unique);
            self.warn(RESPELLED);
        }
    }

    /// Moves `required: true` from each property to the list that JSON Schema has for it.
    fn required_flags(&mut self, schema: &mut Value<'_>) {
        let mut flagged = Vec::new();
        let mut found = false;
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            for (key, property) in properties {
                if let Some(&Value::Bool(flag)) = property.get("required") {
                    property.remove("required");
                    flagged.extend(flag.then(|| Value::String(key.clone())));
                    found = true;
                }
            }
        }
        if !found {
            return;
        }
        self.warn("a boolean `required` on a property is read as in draft 3");
        match schema.get_mut("required") {
            Some(Value::Array(listed)) => {
                let known: HashSet<_> = listed.iter().filter_map(Value::as_str).collect();
                flagged.retain(|key| key.as_str().is_some_and(|key| !known.contains(key)));
                listed.extend(flagged);
            }
            None if !flagged.is_empty() => schema.set("required", Value::Array(flagged)),
            _ => {}
        }
    }

    /// Reads OpenAPI's `nullable: true`, by adding `null` to each keyword that would refuse it.
    fn nullable(&mut self, schema: &mut Value<'_>) {
        if schema.get("nullable") != Some(&Value::Bool(true)) {
            return;
        }
        self.warn("OpenAPI's `nullable` is read as allowing null");
        schema.remove("nullable");
        let may_refuse_null =
            ["$ref", "$dynamicRef", "$recursiveRef", "allOf", "oneOf", "not", "if", "const"];
        if may_refuse_null.iter().any(|keyword| schema.get(keyword).is_some()) {
            return self.wrap(schema);
        }
        for (keyword, null) in
            [("type", "null".into()), ("enum", Value::Null), ("anyOf", null_schema())]
        {
            match schema.get_mut(keyword) {
                Some(Value::Array(listed)) if !listed.contains(&null) => listed.push(null),
                Some(single @ Value::String(_)) if keyword == "type" && *single != null => {
                    *single = Value::Array(vec![std::mem::take(single), null]);
                }
                _ => {}
            }
        }
    }

    /// Turns `{...}` into `{"anyOf": [{...}, {"type": "null"}]}`.
    ///
    /// If the schema had an `anyOf`, the new one goes inside an `allOf` or a `oneOf` that it did not
    /// have. An old pointer such as `anyOf/0` that cannot be updated then fails to resolve, and does
    /// not reach the wrong branch. For a schema that had all three, see [`reuses_any_of`].
    fn wrap(&mut self, schema: &mut Value<'_>) {
        let outer = unused_combinator(schema).unwrap_or("anyOf");
        let Value::Object(members) = schema else {
            return;
        };
        let moved =
            members.extract_if(.., |(keyword, _)| !OUTSIDE_WRAPPER.contains(&keyword.as_ref()));
        let mut branches = vec![Value::Object(moved.collect()), null_schema()];
        let mut path = format!("/{outer}/0");
        if outer != "anyOf" {
            branches = vec![Value::object([("anyOf", Value::Array(branches))])];
            path += "/anyOf/0";
        }
        schema.set(outer, Value::Array(branches));
        self.relocations.get_or_insert_default().wrapper_path = path;
    }
}

/// Whether the value of `type` is a string that names a type, in JSON Schema's words or in Python's.
pub(super) fn names_type(value: &Value<'_>) -> bool {
    value.as_str().is_some() && python_types::PythonType::read(value).is_some()
}

fn unused_combinator(schema: &Value<'_>) -> Option<&'static str> {
    ["anyOf", "allOf", "oneOf"].into_iter().find(|keyword| schema.get(keyword).is_none())
}

/// Whether `nullable` may have wrapped a schema in an `anyOf` that took the place of its own. An old
/// pointer through that `anyOf` would now reach another subschema.
pub(super) fn reuses_any_of(document: &Value<'_>) -> bool {
    document.descendants().filter_map(|value| value.get("anyOf")).any(|branches| {
        matches!(branches.items(), [inner, null] if unused_combinator(inner).is_none() && *null == null_schema())
    })
}

fn null_schema() -> Value<'static> {
    Value::object([("type", "null".into())])
}
