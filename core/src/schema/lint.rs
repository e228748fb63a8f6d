//! Finds the slips in a definition that JSON Schema ignores, each of which turns a check off.

use jsonschema::Draft;

use super::Role;
use super::subschemas::for_each_under;
use crate::budget::Budget;
use crate::json::Value;
use crate::text::{NearMisses, quoted, shown_step};

const MAX_FINDINGS: usize = 20;

const CHECKING_KEYWORDS: &str = "type enum const properties required additionalProperties \
    patternProperties propertyNames minProperties maxProperties dependentRequired items prefixItems \
    minItems maxItems uniqueItems contains minLength maxLength pattern format minimum maximum \
    exclusiveMinimum exclusiveMaximum multipleOf allOf anyOf oneOf";

/// The pointer to each slip in a definition with MCP's keys, and what is wrong there.
pub(crate) fn ignored_checks(definition: Value<'_>) -> Vec<(String, String)> {
    let mut search = Search { path: String::new(), found: Vec::new(), budget: Budget::new() };
    let roles = [Role::Arguments, Role::Result].map(Role::key);
    let Value::Object(fields) = definition else {
        return Vec::new();
    };
    for (key, mut value) in fields {
        search.within(&shown_step(&key), |search| {
            if roles.contains(&key.as_ref()) {
                search.schema(&mut value, true);
            } else if matches!(key.as_ref(), "required" | "additionalProperties") {
                search.report("this is ignored here, and belongs inside the schema".into());
            } else {
                search.near_miss(&key, roles.into_iter(), "is ignored");
            }
        });
    }
    search.found
}

struct Search {
    path: String,
    found: Vec<(String, String)>,
    budget: Budget,
}

impl Search {
    /// `is_whole` is false for a branch, whose keys another subschema may declare.
    fn schema(&mut self, schema: &mut Value<'_>, is_whole: bool) {
        let combines = |key: &&str| schema.get(key).is_some();
        let is_whole = is_whole && !["$ref", "allOf", "anyOf", "oneOf", "if"].iter().any(combines);
        for at in 0..schema.members().len() {
            let Value::Object(members) = schema else {
                return;
            };
            let (keyword, value) = &mut members[at];
            let holds_whole = matches!(keyword.as_ref(), "properties" | "items") && is_whole;
            let has_subschemas = for_each_under(keyword, value, |location, inner| {
                self.within(&location.shown(), |this| this.schema(inner, holds_whole));
            });
            let (keyword, value) = &schema.members()[at];
            if keyword == "required" && is_whole {
                self.within("/required", |this| this.required(value, schema));
            } else if !has_subschemas
                && !Draft::default().is_known_keyword(keyword)
                && !keyword.starts_with("x-")
            {
                let known = CHECKING_KEYWORDS.split_ascii_whitespace();
                self.within(&shown_step(keyword), |this| {
                    this.near_miss(keyword, known, "is no keyword, and is ignored");
                });
            }
        }
    }

    fn required(&mut self, required: &Value<'_>, schema: &Value<'_>) {
        let declared = schema.get("properties").map(Value::members).unwrap_or_default();
        let declared = declared.iter().map(|(key, _)| key.as_ref());
        for key in required.items().iter().filter_map(Value::as_str) {
            let is_affordable = self.budget.spend(Budget::STEP * declared.len()).is_ok();
            if is_affordable && declared.clone().all(|other| other != key) {
                self.near_miss(key, declared.clone(), "is required, but not declared");
            }
        }
    }

    fn near_miss<'k>(&mut self, word: &str, mut known: impl Iterator<Item = &'k str>, fault: &str) {
        let near_misses = NearMisses::of(word);
        if let Some(meant) =
            known.find(|known| near_misses.has(known, &self.budget).unwrap_or(false))
        {
            self.report(format!("{} {fault}. Did you mean {}?", quoted(word), quoted(meant)));
        }
    }

    fn report(&mut self, message: String) {
        if self.found.len() < MAX_FINDINGS {
            self.found.push((self.path.clone(), message));
        }
    }

    fn within(&mut self, steps: &str, search: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.push_str(steps);
        search(self);
        self.path.truncate(length);
    }
}
