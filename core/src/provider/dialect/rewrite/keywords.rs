//! Carries a subschema's keywords over to the converted one, or into its description.

use foldhash::HashSet;

use super::super::notes::{LONGEST_NOTE, describe, with_json};
use super::super::references::{all_references, reference_of};
use super::super::{add_within, as_count};
use super::Writer;
use super::variants::{Place, Variant};
use crate::json::{Member, Value};
use crate::schema::{Kinds, for_each_subschema};

/// What becomes of a keyword that constrains one kind of value.
#[derive(PartialEq, Eq)]
enum Carried {
    /// It stays, if the dialect has it.
    AsKeyword,
    /// It holds subschemas or counts keys, and would not mean the same in the converted schema.
    AsNote,
}

/// `None` for a keyword that is about other kinds of value, asserts nothing, or is written anew.
fn carried(keyword: &str, kinds: Kinds) -> Option<Carried> {
    let (about, carried) = match keyword {
        "format" => (Kinds::STRING | Kinds::NUMBER, Carried::AsKeyword),
        "minLength" | "maxLength" | "pattern" | "contentEncoding" | "contentMediaType" => {
            (Kinds::STRING, Carried::AsKeyword)
        }
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            (Kinds::NUMBER, Carried::AsKeyword)
        }
        "minItems" | "maxItems" | "uniqueItems" => (Kinds::ARRAY, Carried::AsKeyword),
        "prefixItems" | "contains" | "minContains" | "maxContains" | "unevaluatedItems" => {
            (Kinds::ARRAY, Carried::AsNote)
        }
        "minProperties" | "maxProperties" | "dependentRequired" | "dependentSchemas"
        | "dependencies" | "enum" | "const" => (Kinds::OBJECT, Carried::AsNote),
        "not" | "if" | "then" | "else" => (Kinds::ALL, Carried::AsNote),
        _ => return None,
    };
    about.meets(kinds).then_some(carried)
}

/// Whether a variant has a rule about which of an object's keys are sent.
pub(super) fn has_conditions(variant: &Variant<'_, '_>) -> bool {
    let mut keywords = variant.parts.iter().flat_map(|part| part.members());
    !variant.unions.is_empty()
        || keywords.any(|(keyword, _)| carried(keyword, Kinds::OBJECT).is_some())
}

impl<'v, 'a> Writer<'_, 'v, 'a> {
    pub(super) fn scalar(
        &mut self,
        variant: &Variant<'v, 'a>,
        site: Option<&'v Value<'a>>,
        name: &'static str,
        kinds: Kinds,
    ) -> Value<'a> {
        let mut members = Vec::with_capacity(4);
        members.push(("type".into(), name.into()));
        let mut schema = Value::Object(members);
        if let Some(choices) = variant.choices {
            let choices = choices.iter().filter(|choice| kinds.contains(Kinds::type_of(choice)));
            let choices = Value::Array(choices.filter_map(|choice| self.copy(choice)).collect());
            let count = choices.items().len();
            let is_kept = self.resolver.can_afford(0)
                && self.dialect.takes_value("enum", &choices)
                && add_within(&mut self.counts.enum_values, count, self.dialect.each.enum_values);
            if is_kept {
                schema.set("enum", choices);
            } else {
                self.note(&mut schema, vec![("enum".into(), choices)]);
            }
        }
        self.add_keywords(&mut schema, &[variant], site, kinds);
        schema
    }

    /// Adds what the variants say of this kind of value, beyond its type and what is inside it. The
    /// description of `site` is left for the whole place.
    pub(super) fn add_keywords(
        &mut self,
        schema: &mut Value<'a>,
        variants: &[&Variant<'v, 'a>],
        site: Option<&'v Value<'a>>,
        kinds: Kinds,
    ) {
        let [variant] = variants else {
            let alternatives = self.alternatives(variants);
            return self.note(schema, vec![("anyOf".into(), alternatives)]);
        };
        let mut noted = Vec::new();
        for &part in &variant.parts {
            for (keyword, value) in part.members() {
                let Some(carried) = carried(keyword, kinds) else {
                    continue;
                };
                let Some(value) =
                    self.copy(value).filter(|value| schema.get(keyword) != Some(value))
                else {
                    continue;
                };
                let is_kept = carried == Carried::AsKeyword
                    && schema.get(keyword).is_none()
                    && self.can_keep(keyword, &value);
                match schema {
                    Value::Object(members) if is_kept => members.push((keyword.clone(), value)),
                    _ => noted.push((keyword.clone(), value)),
                }
            }
        }
        let unions = variant.unions.iter();
        noted.extend(
            unions.filter_map(|(keyword, branches)| Some((keyword.clone(), self.copy(branches)?))),
        );
        self.note(schema, noted);
        for &part in variant.parts.iter().rev() {
            if site.is_none_or(|site| !std::ptr::eq(site, part)) {
                self.add_description(schema, part);
            }
        }
    }

    /// What each of several variants asks for, as the branches of a union.
    fn alternatives(&self, variants: &[&Variant<'v, 'a>]) -> Value<'a> {
        let branch = |variant: &&Variant<'v, 'a>| {
            let unions = variant.unions.iter().filter_map(|(keyword, branches)| {
                Some(Value::Object(vec![(keyword.clone(), self.copy(branches)?)]))
            });
            let mut parts: Vec<_> =
                variant.parts.iter().filter_map(|part| self.copy(part)).collect();
            for part in &mut parts {
                remove_annotations(part);
                remove_all(part, &["type", "$ref", "allOf", "anyOf", "oneOf"]);
                remove_all(part, &OF_DOCUMENT);
            }
            parts.retain(|part| !part.members().is_empty());
            parts.extend(unions);
            combined("allOf", parts)
        };
        let mut branches: Value<'a> = variants.iter().map(branch).collect();
        // It matters most which keys go together, and the note would be cut before its last branch.
        if branches.to_json().len() > LONGEST_NOTE
            && let Value::Array(branches) = &mut branches
        {
            branches.iter_mut().for_each(keep_only_keys_and_tags);
        }
        branches
    }

    fn can_keep(&mut self, keyword: &str, value: &Value<'_>) -> bool {
        let dialect = self.dialect;
        dialect.has_keyword(keyword)
            && dialect.takes_value(keyword, value)
            && (keyword != "maxItems"
                || add_within(&mut self.counts.max_items, as_count(value), dialect.each.max_items))
    }

    /// Says in the description that these keywords apply too.
    pub(super) fn note(&mut self, schema: &mut Value<'a>, keywords: Vec<Member<'a>>) {
        if keywords.is_empty() {
            return;
        }
        keywords.iter().for_each(|(keyword, _)| self.losses.add_keyword(keyword));
        let mut keywords = self.with_definitions(Value::Object(keywords));
        remove_annotations(&mut keywords);
        describe(schema, &with_json("Also: ", &keywords));
    }

    /// Gives a place the title, the default and the description that its author wrote there.
    pub(super) fn annotate(&self, schema: &mut Value<'a>, site: &'v Value<'a>) {
        let default = site.get("default").filter(|default| **default != Value::Null);
        let title = site.get("title");
        let is_union = |target: &&Value<'_>| target.get("anyOf").or(target.get("oneOf")).is_some();
        // A union's branches have their own descriptions, so the union's would be lost.
        let union =
            reference_of(site).and_then(|to| self.resolver.references.target(to)).filter(is_union);
        let descriptions = [union, Some(site)]
            .map(|source| source.filter(|source| source.get("description").is_some()));
        if reference_of(schema).is_some()
            && (default.or(title).is_some() || descriptions != [None; 2])
        {
            // Nothing may stand beside `$ref`.
            *schema = Value::object([("anyOf", Value::Array(vec![std::mem::take(schema)]))]);
        }
        if let Some(title) = title.and_then(|title| self.copy(title)) {
            schema.set("title", title);
        }
        match default.and_then(|default| self.copy(default)) {
            Some(default)
                if self.dialect.has_keyword("default")
                    && !matches!(default, Value::Object(_) | Value::Array(_)) =>
            {
                schema.set("default", default);
            }
            Some(default) => describe(schema, &with_json("Default: ", &default)),
            None => {}
        }
        descriptions.into_iter().flatten().for_each(|source| self.add_description(schema, source));
    }

    /// Puts the description of `source` before what the schema's own says so far.
    pub(super) fn add_description(&self, schema: &mut Value<'a>, source: &Value<'a>) {
        let description = source
            .get("description")
            .filter(|text| text.as_str().is_some_and(|text| !text.is_empty()));
        let Some(description) = description.and_then(|description| self.copy(description)) else {
            return;
        };
        let later =
            schema.get_mut("description").map(std::mem::take).filter(|later| *later != description);
        schema.set("description", description);
        later.as_ref().and_then(Value::as_str).inspect(|later| describe(schema, later));
    }

    /// `start`, and then the JSON Schema of a place.
    pub(super) fn quote_place(&self, start: &str, place: &Place<'v, 'a>) -> String {
        let mut alternatives: Vec<_> =
            place.alternatives.iter().map(|parts| self.conjunction(parts)).collect();
        if let Some(first) = alternatives.first_mut() {
            first.remove("description");
            first.remove("title");
        }
        let mut schema = self.with_definitions(combined("anyOf", alternatives));
        if schema.to_json().len() > LONGEST_NOTE {
            remove_annotations(&mut schema);
        }
        with_json(start, &schema)
    }

    /// One schema that says what all of `parts` do.
    fn conjunction(&self, parts: &[&'v Value<'a>]) -> Value<'a> {
        let mut parts: Vec<_> = parts.iter().filter_map(|part| self.copy(part)).collect();
        parts.iter_mut().for_each(|part| remove_all(part, &OF_DOCUMENT));
        combined("allOf", parts)
    }

    /// Adds what the schema refers to, which the model would otherwise not see, as far as a note can hold it.
    fn with_definitions(&self, mut schema: Value<'a>) -> Value<'a> {
        let mut pending: Vec<_> = all_references(&schema).into_iter().map(str::to_owned).collect();
        let (mut definitions, mut seen, mut values) = (Vec::new(), HashSet::default(), 0);
        while let Some(reference) = pending.pop().filter(|_| values < LONGEST_NOTE / 2) {
            if let Some(target) = self.resolver.references.target(&reference)
                && seen.insert(reference.clone())
            {
                let target = self.conjunction(&[target]);
                values += target.descendants().count();
                pending.extend(all_references(&target).into_iter().map(str::to_owned));
                definitions.push((
                    reference.rsplit('/').next().unwrap_or_default().to_owned().into(),
                    target,
                ));
            }
        }
        if !definitions.is_empty() {
            schema.set("$defs", Value::Object(definitions));
        }
        schema
    }
}

/// The keywords that belong to a whole document, and not to the subschema at its root.
const OF_DOCUMENT: [&str; 3] = ["$defs", "definitions", "$schema"];

/// `schemas` under `allOf` or `anyOf`, if there are several.
fn combined<'a>(keyword: &'a str, mut schemas: Vec<Value<'a>>) -> Value<'a> {
    match &mut schemas[..] {
        [] => Value::object([]),
        [only] => std::mem::take(only),
        _ => Value::object([(keyword, Value::Array(schemas))]),
    }
}

fn remove_all(schema: &mut Value<'_>, keywords: &[&str]) {
    if let Value::Object(members) = schema {
        members.retain(|(keyword, _)| !keywords.contains(&keyword.as_ref()));
    }
}

fn remove_annotations(schema: &mut Value<'_>) {
    remove_all(schema, &["description", "title", "examples"]);
    for_each_subschema(schema, |_, inner| remove_annotations(inner));
}

fn keep_only_keys_and_tags(branch: &mut Value<'_>) {
    for_each_subschema(branch, |location, inner| match inner {
        Value::Object(members) if location.keyword() == "properties" => {
            members.retain(|(keyword, value)| {
                keyword == "const" || keyword == "enum" && value.items().len() == 1
            })
        }
        _ => keep_only_keys_and_tags(inner),
    });
}
