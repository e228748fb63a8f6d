//! The small edits, made in place, that fit a schema to a provider's ordinary mode. None of them
//! changes the call that comes back.

use foldhash::HashSet;

use super::breaches::{has_bad_sibling, has_type};
use super::convert::Losses;
use super::notes::note_keywords;
use super::references::{References, reference_of, required_references};
use super::{Dialect, Recursion, add_within, as_count};
use crate::json::{Member, Value};
use crate::schema::for_each_subschema;

/// Returns whether some key is one that the dialect forbids, which no edit here can mend.
pub(super) fn adjust(root: &mut Value<'_>, dialect: &Dialect, losses: &mut Losses) -> bool {
    let mut adjuster =
        Adjuster { dialect, losses, has_bad_key: false, max_items: 0, has_references: false };
    let known_losses = adjuster.losses.keywords.len();
    adjuster.subschema(root, true);
    if adjuster.has_references && dialect.recursion == Recursion::Optional {
        let looping = References::of(root).looping(required_references);
        if !looping.is_empty() {
            adjuster.losses.add_keyword("required");
            break_loops(root, &looping, looping.contains("#"));
        }
    }
    let points_into_one_of = |schema| reference_of(schema).is_some_and(|to| to.contains("/oneOf/"));
    if adjuster.losses.keywords.len() > known_losses && !root.descendants().any(points_into_one_of)
    {
        let_branches_overlap(root);
    }
    adjuster.has_bad_key
}

/// Turns `oneOf` into `anyOf`. Once a keyword has gone into a description, a valid value may fit
/// several branches.
fn let_branches_overlap(schema: &mut Value<'_>) {
    if schema.get("anyOf").is_none()
        && let Some(branches) = schema.remove("oneOf")
    {
        schema.set("anyOf", branches);
    }
    for_each_subschema(schema, |_, inner| let_branches_overlap(inner));
}

/// Gives the root `properties`. An empty one alone would say that the tool takes no arguments.
pub(super) fn declare_properties(root: &mut Value<'_>) {
    if root.get("properties").is_none() {
        root.set("properties", Value::object([]));
        let says_more =
            ["additionalProperties", "unevaluatedProperties", "anyOf", "oneOf", "allOf", "if"];
        if says_more.iter().all(|keyword| root.get(keyword).is_none()) {
            root.set("additionalProperties", true.into());
        }
    }
}

struct Adjuster<'d> {
    dialect: &'d Dialect,
    losses: &'d mut Losses,
    has_bad_key: bool,
    max_items: usize,
    has_references: bool,
}

impl Adjuster<'_> {
    fn subschema(&mut self, schema: &mut Value<'_>, is_root: bool) {
        if has_type(schema, "array") {
            declare_items(schema);
        }
        let mut noted = self.take_rejected_keywords(schema);
        if noted.iter().any(|(keyword, _)| keyword == "patternProperties") {
            // Left behind, this would forbid the keys that match the patterns.
            noted.extend(
                schema
                    .remove("additionalProperties")
                    .map(|rest| ("additionalProperties".into(), rest)),
            );
        }
        noted.iter().for_each(|(keyword, _)| self.losses.add_keyword(keyword));
        note_keywords(schema, noted);
        if reference_of(schema).is_some() {
            self.has_references = true;
            if !is_root && has_bad_sibling(schema, self.dialect) {
                return self.set_reference_apart(schema);
            }
        }
        let keys = schema.get("properties").map(Value::members).unwrap_or_default();
        self.has_bad_key |= keys.iter().any(|(key, _)| !self.dialect.takes_key(key));
        for_each_subschema(schema, |_, inner| self.subschema(inner, false));
    }

    fn take_rejected_keywords<'a>(&mut self, schema: &mut Value<'a>) -> Vec<Member<'a>> {
        let Value::Object(members) = schema else {
            return Vec::new();
        };
        let is_rejected = |(keyword, value): &mut Member<'a>| match keyword.as_ref() {
            "maxItems" => {
                !add_within(&mut self.max_items, as_count(value), self.dialect.each.max_items)
            }
            keyword => !self.dialect.takes_value(keyword, value),
        };
        members.extract_if(.., is_rejected).collect()
    }

    /// Moves `$ref` into a union of one, beside which anything may stand.
    fn set_reference_apart(&mut self, schema: &mut Value<'_>) {
        let alone = Value::object([("$ref", schema.remove("$ref").unwrap_or_default())]);
        let keyword = if schema.get("anyOf").is_some() { "allOf" } else { "anyOf" };
        match schema.get_mut(keyword) {
            Some(Value::Array(all)) => all.push(alone),
            _ => schema.set(keyword, Value::Array(vec![alone])),
        }
        self.subschema(schema, false);
    }
}

/// Gives an array an object under `items`, which is the only form that every provider takes.
fn declare_items(schema: &mut Value<'_>) {
    match schema.get("items") {
        None | Some(Value::Bool(true)) => {}
        Some(Value::Bool(false)) => {
            let length = schema.get("prefixItems").map_or(0, |prefix| prefix.items().len());
            let most = schema.get("maxItems").map_or(length, |most| as_count(most).min(length));
            schema.set("maxItems", (most as i64).into());
        }
        Some(_) => return,
    }
    schema.set("items", Value::object([]));
}

/// Makes each key optional that leads into a loop of references, and says so in the description.
/// The root's keys are on no loop, unless the root itself is.
fn break_loops(schema: &mut Value<'_>, looping: &HashSet<String>, may_be_on_loop: bool) {
    let properties = schema.get("properties").filter(|_| may_be_on_loop);
    let loops = |property| required_references(property).iter().any(|to| looping.contains(*to));
    let on_loop: HashSet<_> = (properties.into_iter().flat_map(Value::members))
        .filter(|(_, property)| loops(property))
        .map(|(key, _)| key.to_string())
        .collect();
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        let is_on_loop =
            |key: &mut Value<'_>| key.as_str().is_some_and(|key| on_loop.contains(key));
        let moved: Vec<_> = required.extract_if(.., is_on_loop).collect();
        if !moved.is_empty() {
            note_keywords(schema, vec![("required".into(), Value::Array(moved))]);
        }
    }
    for_each_subschema(schema, |_, inner| break_loops(inner, looping, true));
}
