//! Holds a schema, as it stands, to a dialect's rules.

use super::references::{References, all_references, required_references};
use super::{Counts, Dialect, Objects, Recursion, as_count, characters};
use crate::json::Value;
use crate::schema::for_each_subschema;
use crate::text::quoted;

/// The keywords that most providers reject at the root.
const ROOT_COMBINATORS: [&str; 6] = ["anyOf", "oneOf", "allOf", "not", "enum", "const"];

/// More would bury the findings about other tools.
const MOST_BREACHES: usize = 8;

/// Something in a schema that a provider rejects.
pub(crate) struct Breach {
    /// A JSON Pointer into the schema, to the first place that has it.
    pub(crate) path: String,
    /// What it is, as in "an array without `items`".
    pub(crate) what: String,
}

/// The breaches in one schema, and how much it has of what the provider limits.
pub(super) struct Audit<'d> {
    dialect: &'d Dialect,
    pub(super) breaches: Vec<Breach>,
    pub(super) counts: Counts,
    has_references: bool,
}

impl Dialect {
    /// What the provider would reject in an input schema that is sent as it stands.
    pub(crate) fn breaches(&self, schema: &mut Value<'_>) -> Vec<Breach> {
        Audit::of(schema, self).breaches
    }
}

impl<'d> Audit<'d> {
    pub(super) fn of(root: &mut Value<'_>, dialect: &'d Dialect) -> Self {
        let counts = Counts { tools: 1, ..Counts::default() };
        let mut audit = Self { dialect, breaches: Vec::new(), counts, has_references: false };
        if dialect.needs_contents && root.get("properties").is_none() {
            audit.report("a root without `properties`");
        }
        if let Some(keyword) = root_combinator(root).filter(|_| !dialect.takes_root_combinators) {
            audit.report(&format!("`{keyword}` at the root"));
        }
        audit.subschema(root, 0);
        if audit.has_references {
            audit.loops(root);
        }
        if let Some(limit) = audit.counts.over(dialect.each) {
            audit.report(&format!("more than {limit}"));
        }
        audit
    }

    fn report(&mut self, what: &str) {
        let is_new = self.breaches.iter().all(|breach| breach.what != what);
        if is_new && self.breaches.len() < MOST_BREACHES {
            self.breaches.push(Breach { path: String::new(), what: what.into() });
        }
    }

    fn loops(&mut self, root: &Value<'_>) {
        let looping = |edges| !References::of(root).looping(edges).is_empty();
        match self.dialect.recursion {
            Recursion::Optional if looping(required_references) => {
                self.report("recursion through required keys")
            }
            Recursion::None if looping(all_references) => self.report("recursion"),
            _ => {}
        }
    }

    /// `depth` is the number of objects and arrays around the value that `schema` describes.
    fn subschema(&mut self, schema: &mut Value<'_>, depth: usize) {
        let (is_object, is_array) = (has_type(schema, "object"), has_type(schema, "array"));
        let depth = depth + usize::from(is_object || is_array);
        if depth > self.dialect.deepest {
            self.report(&format!("more than {} levels", self.dialect.deepest));
        }
        for (keyword, value) in schema.members() {
            self.keyword(keyword, value, schema);
        }
        if is_array
            && self.dialect.needs_contents
            && !matches!(schema.get("items"), Some(Value::Object(_) | Value::Array(_)))
        {
            self.report("an array without `items`");
        }
        if !self.dialect.is_open() {
            self.closed(schema, is_object, depth);
        }
        for_each_subschema(schema, |location, inner| {
            let known = self.breaches.len();
            let is_definition = matches!(location.keyword(), "$defs" | "definitions");
            self.subschema(inner, if is_definition { 0 } else { depth });
            for breach in &mut self.breaches[known..] {
                breach.path.insert_str(0, &location.shown());
            }
        });
    }

    fn keyword(&mut self, keyword: &str, value: &Value<'_>, schema: &Value<'_>) {
        let (dialect, counts) = (self.dialect, &mut self.counts);
        match (keyword, value) {
            ("enum" | "const", _) => {
                let values =
                    if keyword == "enum" { value.items() } else { std::slice::from_ref(value) };
                counts.enum_values += values.len();
                counts.characters += characters(values);
            }
            ("anyOf", _) => counts.unions += 1,
            ("type", Value::Array(_)) if dialect.is_openapi => self.report("a list under `type`"),
            ("type", Value::Array(_)) => counts.unions += 1,
            ("maxItems", _) => counts.max_items = counts.max_items.saturating_add(as_count(value)),
            ("properties" | "$defs" | "definitions", Value::Object(members)) => {
                counts.characters += members.iter().map(|(key, _)| key.len()).sum::<usize>();
            }
            ("items", Value::Array(_)) if !dialect.takes_old_drafts => {
                self.report("a list under `items`");
            }
            ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_))
                if !dialect.takes_old_drafts =>
            {
                self.report("a boolean exclusive bound");
            }
            ("$ref", Value::String(reference)) => self.reference(reference, schema),
            _ => {}
        }
        if keyword == "properties" {
            self.counts.properties += value.members().len();
            if let Some((key, _)) = value.members().iter().find(|(key, _)| !dialect.takes_key(key))
            {
                self.report(&format!("the key {}", quoted(key)));
            }
        }
        if !dialect.has_keyword(keyword) && !dialect.tolerated.contains(&keyword) {
            self.report(&format!("the keyword {}", quoted(keyword)));
        } else if !dialect.takes_value(keyword, value) {
            self.report(&format!("this `{keyword}`"));
        }
    }

    fn reference(&mut self, reference: &str, schema: &Value<'_>) {
        self.has_references = true;
        let definition =
            ["#/$defs/", "#/definitions/"].iter().find_map(|start| reference.strip_prefix(start));
        let is_plain = reference == "#" || definition.is_some_and(|name| !name.contains('/'));
        if !is_plain && !self.dialect.is_open() {
            self.report("a `$ref` to anything but the root or one of its definitions");
        }
        if has_bad_sibling(schema, self.dialect) {
            self.report("other keywords beside `$ref`");
        }
    }

    /// The rules of the dialects in which every value has a type, and every object lists its keys.
    fn closed(&mut self, schema: &Value<'_>, is_object: bool, depth: usize) {
        let count =
            |keyword| schema.get(keyword).map_or(0, |all| all.members().len() + all.items().len());
        if ["type", "anyOf", "$ref", "enum", "const"]
            .iter()
            .all(|keyword| schema.get(keyword).is_none())
        {
            self.report("a value without a `type`");
        }
        if schema.get("anyOf").is_some()
            && schema.get("type").or(schema.get("properties")).is_some()
        {
            self.report("`anyOf` beside `type` or `properties`");
        }
        if !is_object && schema.get("properties").is_none() {
            return;
        }
        let optional_keys = count("properties").saturating_sub(count("required"));
        self.counts.optional_keys += optional_keys;
        if self.dialect.objects == Objects::Listed {
            if count("properties") == 0 && depth > 1 {
                self.report("an object without `properties`");
            }
        } else if schema.get("additionalProperties") != Some(&false.into()) {
            self.report("an object without `\"additionalProperties\": false`");
        }
        if self.dialect.objects == Objects::AllRequired && !requires_just_its_properties(schema) {
            self.report("an optional key");
        }
    }
}

fn requires_just_its_properties(schema: &Value<'_>) -> bool {
    let declared = schema.get("properties").map(Value::members).unwrap_or_default();
    let required = schema.get("required").map(Value::items).unwrap_or_default();
    let declared = declared.iter().map(|(key, _)| Some(key.as_ref()));
    let required = required.iter().map(Value::as_str);
    declared.clone().eq(required.clone())
        || declared.collect::<foldhash::HashSet<_>>() == required.collect()
}

pub(super) fn root_combinator(root: &Value<'_>) -> Option<&'static str> {
    ROOT_COMBINATORS.into_iter().find(|keyword| root.get(keyword).is_some())
}

pub(super) fn has_bad_sibling(schema: &Value<'_>, dialect: &Dialect) -> bool {
    dialect.beside_reference.is_some_and(|allowed| {
        schema.members().iter().any(|(key, _)| key != "$ref" && !allowed.contains(&key.as_ref()))
    })
}

pub(super) fn has_type(schema: &Value<'_>, name: &str) -> bool {
    let is_it = |value: &Value<'_>| value.as_str() == Some(name);
    schema.get("type").is_some_and(|types| is_it(types) || types.items().iter().any(is_it))
}
