//! Keeps a schema's patterns away from jsonschema's regex engines, which read another dialect and
//! take no budget.
//!
//! jsonschema lets us supply the keyword `pattern`, but matches `patternProperties` itself. So we
//! match each key first, and show it to jsonschema behind a tag that lists the patterns it matches:
//! `x-id` may become `\u{e000},0,2,;x-id`. In the schema, a stand-in for each pattern reads the tag.
//! A key that the schema names must stay as it is, so the stand-ins list the names that they match.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value};

use super::{Pattern, PatternPool};
use crate::budget::{Budget, Exhausted};
use crate::json::unescape_step;
use crate::schema::Unusable;
use crate::text::shown_step;

const ENCODED: &str = "encoded:";
/// About what jsonschema's regex engine holds for each byte of a stand-in.
const COMPILED_BYTES: usize = 32;
const MAX_BYTES: usize = 16 << 20;
/// The work that matching a schema's own names may take, for each byte that it counts as.
const WORK_PER_BYTE: usize = 2;

#[derive(Debug, Default)]
pub(in crate::schema) struct StandIns {
    /// The stand-in for each key of a `patternProperties`.
    by_source: BTreeMap<String, String>,
    patterns: Vec<Arc<Pattern>>,
    names: BTreeSet<String>,
    /// The first character of a tag. None of the names begins with it.
    marker: char,
}

impl StandIns {
    /// The stand-ins for a schema and the resources that it refers to. `names` are further keys that
    /// a subschema names, since the meta-schemas are not among the documents.
    pub(in crate::schema) fn new(
        documents: &mut [Value],
        names: impl Iterator<Item = String>,
        pool: &mut PatternPool,
    ) -> Result<Self, Unusable> {
        let (mut this, mut uses) = (Self::default(), BTreeMap::<String, usize>::new());
        let mut refers_to_data = false;
        for document in &mut *documents {
            for_each_subschema(document, Position::Schema, &mut |schema| {
                this.names.extend(names_in(schema).cloned());
                refers_to_data |= rename_key_patterns(schema, &mut |source| {
                    *uses.entry(source.into()).or_default() += 1;
                    source.into()
                });
            });
        }
        let mentions_any = |document: &Value| document.to_string().contains("patternProperties");
        if refers_to_data && documents.iter().any(mentions_any) {
            return Err(Unusable::new(
                "beside `patternProperties`, a `$ref` points to something that is not a subschema",
            ));
        }
        this.names.extend(names);
        let is_free = |marker: &char| {
            let next_name = this.names.range(marker.to_string()..).next();
            next_name.is_none_or(|name| !name.starts_with(*marker))
        };
        this.marker = ('\u{e000}'..=char::MAX).find(is_free).ok_or_else(too_costly)?;
        // A load may spend only a part of what a call may.
        let budget = Budget::with_room_for(MAX_BYTES * WORK_PER_BYTE);
        let withheld = budget.spent();
        let added = uses.into_iter().try_for_each(|(source, count)| {
            let stand_in = match pool.get(&source) {
                Ok(pattern) => this.stand_in(pattern, &budget)?,
                Err(_) => unusable(&source),
            };
            budget
                .spend(stand_in.len().saturating_mul(WORK_PER_BYTE * (COMPILED_BYTES + count)))?;
            this.by_source.insert(source, stand_in);
            Ok(())
        });
        pool.bytes += (budget.spent().min(Budget::LIMIT) - withheld) as usize / WORK_PER_BYTE;
        added.map_err(|Exhausted| too_costly())?;
        Ok(this)
    }

    /// Stand-ins for a schema that is only held to its meta-schema.
    pub(in crate::schema) fn inert(document: &mut Value) -> Self {
        let mut by_source = BTreeMap::new();
        for_each_subschema(document, Position::Schema, &mut |schema| {
            by_source.extend(
                keys_of(schema, "patternProperties").map(|key| (key.clone(), unusable(key))),
            );
        });
        Self { by_source, ..Self::default() }
    }

    fn stand_in(&mut self, pattern: Arc<Pattern>, budget: &Budget) -> Result<String, Exhausted> {
        let mut stand_in = format!("^(?:{}[0-9,]*,{},", self.marker, self.patterns.len());
        for name in &self.names {
            if pattern.is_match_at_load(name, budget)? {
                stand_in.push('|');
                stand_in.extend(name.chars().map(|next| super::parse::spelled(next.into())));
                stand_in.push('$');
            }
        }
        self.patterns.push(pattern);
        Ok(stand_in + ")")
    }

    /// Puts the stand-ins into a document. A `pattern` is encoded, so that the meta-schema, which
    /// knows only strict ECMA-262, finds no fault in it.
    pub(in crate::schema) fn put_into(&self, document: &mut Value) {
        for_each_subschema(document, Position::Schema, &mut |schema| {
            if let Some(Value::String(source)) = schema.get_mut("pattern") {
                *source = encoded(source);
            }
            rename_key_patterns(schema, &mut |source| {
                self.by_source.get(source).map_or(source, String::as_str).into()
            });
        });
    }

    /// The source of a `pattern` in a document that has its stand-ins.
    pub(in crate::schema) fn decoded(pattern: &str) -> Cow<'_, str> {
        let encoded = pattern.strip_prefix(ENCODED);
        encoded.map_or(pattern.into(), |encoded| percent_decode_str(encoded).decode_utf8_lossy())
    }

    /// A JSON Pointer into a document that has its stand-ins, as one into the document as written.
    pub(in crate::schema) fn original_path(&self, path: &str) -> String {
        let original = |key: Cow<'_, str>| {
            let found = self.by_source.iter().find(|(_, stand_in)| **stand_in == key);
            shown_step(found.map_or(&*key, |(source, _)| source))
        };
        path.split('/').skip(1).map(unescape_step).map(original).collect()
    }

    /// An argument's key as jsonschema must see it.
    pub(in crate::schema) fn tagged<'k>(
        &self,
        key: &'k str,
        budget: &Budget,
    ) -> Result<Cow<'k, str>, Exhausted> {
        if self.patterns.is_empty() || self.names.contains(key) {
            return budget.spend(Budget::STEP * self.patterns.len()).map(|()| key.into());
        }
        let mut tagged = format!("{},", self.marker);
        for (index, pattern) in self.patterns.iter().enumerate() {
            if pattern.is_match(key, budget)? {
                tagged.extend([itoa::Buffer::new().format(index), ","]);
            }
        }
        // Each stand-in reads the tag.
        budget.spend((tagged.len() + 4 * Budget::STEP) * (self.patterns.len() + 1))?;
        Ok((tagged + ";" + key).into())
    }
}

fn too_costly() -> Unusable {
    let limit = MAX_BYTES >> 20;
    Unusable::new(format!(
        "`patternProperties`, with the declared keys that it matches, is over the limit of {limit} MiB"
    ))
}

fn encoded(source: &str) -> String {
    format!("{ENCODED}{}", utf8_percent_encode(source, NON_ALPHANUMERIC))
}

/// A valid pattern that jsonschema's engine cannot compile, so that any use of it fails the load.
fn unusable(source: &str) -> String {
    format!(r"({})\1", encoded(source))
}

/// What a value in a document is. Under an unknown keyword it counts as a subschema, since a
/// reference may point to it.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Schema,
    SchemasByName,
    SchemasByPattern,
    Data,
}

impl Position {
    fn under(self, key: &str) -> Self {
        match (self, key) {
            (Self::Data, _) | (Self::Schema, "const" | "enum" | "default" | "examples") => {
                Self::Data
            }
            (Self::Schema, "patternProperties") => Self::SchemasByPattern,
            (Self::Schema, "properties" | "$defs" | "definitions" | "schemas")
            | (Self::Schema, "dependencies" | "dependentSchemas" | "dependentRequired") => {
                Self::SchemasByName
            }
            _ => Self::Schema,
        }
    }
}

type Schema = Map<String, Value>;

fn for_each_subschema(value: &mut Value, position: Position, visit: &mut dyn FnMut(&mut Schema)) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| for_each_subschema(item, position, visit));
        }
        Value::Object(members) => {
            if position == Position::Schema {
                visit(members);
            }
            for (key, member) in members {
                for_each_subschema(member, position.under(key), visit);
            }
        }
        _ => {}
    }
}

fn keys_of<'s>(schema: &'s Schema, keyword: &str) -> impl Iterator<Item = &'s String> + use<'s> {
    schema.get(keyword).and_then(Value::as_object).into_iter().flat_map(Map::keys)
}

/// The keys of an argument that a subschema names.
fn names_in(schema: &Schema) -> impl Iterator<Item = &String> {
    let keywords = ["properties", "dependencies", "dependentSchemas", "dependentRequired"];
    let maps = keywords.into_iter().filter_map(|keyword| schema.get(keyword)?.as_object());
    let lists = maps.clone().flat_map(Map::values).chain(schema.get("required"));
    let listed = lists.filter_map(Value::as_array).flatten().filter_map(|name| match name {
        Value::String(name) => Some(name),
        _ => None,
    });
    maps.flat_map(Map::keys).chain(listed)
}

/// Renames the keys of a subschema's `patternProperties`, and those that its references pass
/// through. Says whether a reference ends at something that is not taken for a subschema.
fn rename_key_patterns(schema: &mut Schema, rename: &mut dyn FnMut(&str) -> String) -> bool {
    if let Some(Value::Object(patterns)) = schema.get_mut("patternProperties") {
        let renamed = std::mem::take(patterns).into_iter().map(|(key, rule)| (rename(&key), rule));
        *patterns = renamed.collect();
    }
    let mut refers_to_data = false;
    for keyword in ["$ref", "$dynamicRef"] {
        if let Some(Value::String(reference)) = schema.get_mut(keyword)
            && let Some((resource, fragment)) = reference.split_once('#')
            && let Some(pointer) =
                percent_decode_str(fragment).decode_utf8_lossy().strip_prefix('/')
        {
            let (mut position, mut renamed) = (Position::Schema, format!("{resource}#"));
            for key in pointer.split('/').map(unescape_step) {
                let is_pattern = position == Position::SchemasByPattern;
                position = position.under(&key);
                let key = if is_pattern { rename(&key).into() } else { key };
                let step = key.replace('~', "~0").replace('/', "~1");
                renamed.push('/');
                renamed.extend(utf8_percent_encode(&step, NON_ALPHANUMERIC));
            }
            refers_to_data |= position != Position::Schema;
            if pointer.contains("patternProperties/") {
                *reference = renamed;
            }
        }
    }
    refers_to_data
}
