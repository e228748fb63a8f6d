//! Finds mistakes that silently turn a check off, such as `maxlength` for `maxLength`. JSON Schema
//! ignores a keyword that it does not know, so such a schema still loads.

use jsonschema::Draft;

use super::Role;
use super::subschemas::for_each_under;
use crate::budget::Budget;
use crate::json::Value;
use crate::text::{NearMisses, quoted, shown_step};

const MAX_FINDINGS: usize = 20;

/// The keywords that an unknown one is compared with.
const VALIDATION_KEYWORDS: &str = "type enum const properties required additionalProperties \
    patternProperties propertyNames minProperties maxProperties dependentRequired items prefixItems \
    minItems maxItems uniqueItems contains minLength maxLength pattern format minimum maximum \
    exclusiveMinimum exclusiveMaximum multipleOf allOf anyOf oneOf";

/// A JSON Pointer and a message for each such mistake in a tool's definition, given in MCP's form.
pub(crate) fn ignored_checks(definition: Value<'_>) -> Vec<(String, String)> {
    let mut linter = Linter { path: String::new(), found: Vec::new(), budget: Budget::new() };
    let roles = [Role::Arguments, Role::Result].map(Role::key);
    let Value::Object(fields) = definition else {
        return Vec::new();
    };
    for (key, mut value) in fields {
        linter.within(&shown_step(&key), |linter| {
            if roles.contains(&key.as_ref()) {
                linter.schema(&mut value, true);
            } else if matches!(key.as_ref(), "required" | "additionalProperties") {
                linter.report("this is ignored here, and belongs inside the schema".into());
            } else {
                linter.report_misspelling(&key, roles.into_iter(), "is ignored");
            }
        });
    }
    linter.found
}

struct Linter {
    path: String,
    found: Vec<(String, String)>,
    budget: Budget,
}

impl Linter {
    /// `declares_all_keys` is false inside an applicator such as `allOf`, where another subschema
    /// may declare more properties of the same object.
    fn schema(&mut self, schema: &mut Value<'_>, declares_all_keys: bool) {
        let combines = |key: &&str| schema.get(key).is_some();
        let declares_all_keys =
            declares_all_keys && !["$ref", "allOf", "anyOf", "oneOf", "if"].iter().any(combines);
        for at in 0..schema.members().len() {
            let Value::Object(members) = schema else {
                return;
            };
            let (keyword, value) = &mut members[at];
            let inner_declares_all_keys =
                matches!(keyword.as_ref(), "properties" | "items") && declares_all_keys;
            let has_subschemas = for_each_under(keyword, value, |location, inner| {
                self.within(&location.shown(), |this| this.schema(inner, inner_declares_all_keys));
            });
            let (keyword, value) = &schema.members()[at];
            if keyword == "required" && declares_all_keys {
                self.within("/required", |this| this.required(value, schema));
            } else if !has_subschemas
                && !Draft::default().is_known_keyword(keyword)
                && !keyword.starts_with("x-")
            {
                let known = VALIDATION_KEYWORDS.split_ascii_whitespace();
                self.within(&shown_step(keyword), |this| {
                    this.report_misspelling(keyword, known, "is no keyword, and is ignored");
                });
            }
        }
    }

    /// Reports each required key that is not declared, but is spelled nearly like one that is.
    fn required(&mut self, required: &Value<'_>, schema: &Value<'_>) {
        let declared = schema.get("properties").map(Value::members).unwrap_or_default();
        let declared = declared.iter().map(|(key, _)| key.as_ref());
        for key in required.items().iter().filter_map(Value::as_str) {
            let is_affordable = self.budget.spend(Budget::STEP * declared.len()).is_ok();
            if is_affordable && declared.clone().all(|other| other != key) {
                self.report_misspelling(key, declared.clone(), "is required, but not declared");
            }
        }
    }

    /// Reports `word` if it looks like a misspelling of one of `known`.
    fn report_misspelling<'k>(
        &mut self,
        word: &str,
        mut known: impl Iterator<Item = &'k str>,
        fault: &str,
    ) {
        let near_misses = NearMisses::of(word);
        if let Some(intended) =
            known.find(|known| near_misses.has(known, &self.budget).unwrap_or(false))
        {
            self.report(format!("{} {fault}. Did you mean {}?", quoted(word), quoted(intended)));
        }
    }

    fn report(&mut self, message: String) {
        if self.found.len() < MAX_FINDINGS {
            self.found.push((self.path.clone(), message));
        }
    }

    /// Runs `lint` with `steps` added to the path of its findings.
    fn within(&mut self, steps: &str, lint: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.push_str(steps);
        lint(self);
        self.path.truncate(length);
    }
}
