//! Finds the mistakes that a definition still loads with: a check that is silently off, such as
//! `maxlength` for `maxLength`, a subschema that nothing satisfies, and text that nobody can see.

use foldhash::HashMap;
use jsonschema::Draft;

use super::subschemas::for_each_under;
use super::{Kinds, Role};
use crate::budget::Budget;
use crate::json::Value;
use crate::text::{NearMisses, is_invisible, quoted, shown_step};

const MAX_FINDINGS: usize = 20;

/// The keywords that an unknown one is compared with.
const VALIDATION_KEYWORDS: &str = "type enum const properties required additionalProperties \
    patternProperties propertyNames minProperties maxProperties dependentRequired items prefixItems \
    minItems maxItems uniqueItems contains minLength maxLength pattern format minimum maximum \
    exclusiveMinimum exclusiveMaximum multipleOf allOf anyOf oneOf";

/// A code, a JSON Pointer and a message for each such mistake in a tool's definition, given in MCP's form.
pub(crate) fn find_mistakes(definition: Value<'_>) -> Vec<(&'static str, String, String)> {
    let mut linter = Linter { path: String::new(), found: Vec::new(), budget: Budget::new() };
    let roles = [Role::Arguments, Role::Result].map(Role::key);
    let Value::Object(fields) = definition else {
        return Vec::new();
    };
    for (key, mut value) in fields {
        linter.within(&shown_step(&key), |linter| {
            linter.invisible_text(&value);
            if roles.contains(&key.as_ref()) {
                linter.schema(&mut value, true);
            } else if matches!(key.as_ref(), "required" | "additionalProperties") {
                linter.report("slip", "this is ignored here, and belongs inside the schema".into());
            } else {
                linter.report_misspelling(&key, roles.into_iter(), "is ignored");
            }
        });
    }
    linter.found
}

struct Linter {
    path: String,
    found: Vec<(&'static str, String, String)>,
    budget: Budget,
}

impl Linter {
    /// `declares_all_keys` is false inside an applicator such as `allOf`, where another subschema
    /// may declare more properties of the same object.
    fn schema(&mut self, schema: &mut Value<'_>, declares_all_keys: bool) {
        if let Some(cause) = contradiction(schema) {
            self.report("unsatisfiable", format!("no value can satisfy this: {cause}"));
        }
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

    /// Reports each string that has a character which a model reads and a reviewer does not see.
    fn invisible_text(&mut self, value: &Value<'_>) {
        if let Some(hidden) = value.as_str().and_then(first_invisible) {
            let message =
                format!("the text has the invisible character U+{:04X}", u32::from(hidden));
            self.report("invisible_text", message);
        }
        for (index, item) in value.items().iter().enumerate() {
            self.within(&format!("/{index}"), |this| this.invisible_text(item));
        }
        // A pattern may name such characters in order to forbid them.
        for (key, inner) in value
            .members()
            .iter()
            .filter(|(key, inner)| key != "pattern" || inner.as_str().is_none())
        {
            self.within(&shown_step(key), |this| this.invisible_text(inner));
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
            self.report(
                "slip",
                format!("{} {fault}. Did you mean {}?", quoted(word), quoted(intended)),
            );
        }
    }

    fn report(&mut self, code: &'static str, message: String) {
        if self.found.len() < MAX_FINDINGS {
            self.found.push((code, self.path.clone(), message));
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

/// Emoji and some scripts need a joiner or a variation selector after a visible character, so one of
/// those there is passed over. A run of them can carry a message.
fn first_invisible(text: &str) -> Option<char> {
    let mut previous = ' ';
    text.chars().find(|&character| {
        let before = std::mem::replace(&mut previous, character);
        let is_joiner = matches!(character, '\u{200C}' | '\u{200D}' | '\u{FE0E}' | '\u{FE0F}');
        let follows_visible = !before.is_ascii() && !is_invisible(before);
        let is_needed = is_joiner && follows_visible
            || matches!(
                (before, character),
                ('\u{FE0F}', '\u{200D}') | ('0'..='9' | '#' | '*', '\u{FE0F}')
            );
        !is_needed
            && !character.is_whitespace()
            && (character.is_control() || is_invisible(character))
    })
}

/// Which of a subschema's own keywords rule out every value, if some do.
fn contradiction(schema: &Value<'_>) -> Option<String> {
    let parts = schema.get("allOf").map(Value::items).unwrap_or_default().iter().chain([schema]);
    let kinds = parts.filter_map(|part| part.get("type").map(Kinds::allowed_by));
    let kinds = kinds.fold(Kinds::ALL, |all, one| all & one);
    if kinds == Kinds::NONE {
        return Some("the types in `allOf` have nothing in common".into());
    }
    let choices =
        schema.get("const").map(std::slice::from_ref).or(schema.get("enum").map(Value::items));
    if choices.is_some_and(|choices| !choices.iter().any(|choice| kinds.meets(Kinds::of(choice)))) {
        return Some("none of its listed values has its `type`".into());
    }
    let bounds = [
        (Kinds::NUMBER, "minimum", "maximum"),
        (Kinds::NUMBER, "exclusiveMinimum", "maximum"),
        (Kinds::NUMBER, "minimum", "exclusiveMaximum"),
        (Kinds::NUMBER, "exclusiveMinimum", "exclusiveMaximum"),
        (Kinds::STRING, "minLength", "maxLength"),
        (Kinds::ARRAY, "minItems", "maxItems"),
        (Kinds::OBJECT, "minProperties", "maxProperties"),
    ];
    for (about, lower, upper) in bounds {
        if let (Some(Value::Number(least)), Some(Value::Number(most))) =
            (schema.get(lower), schema.get(upper))
        {
            let is_exclusive = lower.starts_with("exclusive") || upper.starts_with("exclusive");
            let order = least.compare(most);
            if kinds.meets(about) && (order.is_gt() || order.is_eq() && is_exclusive) {
                return Some(format!("`{lower}` and `{upper}` leave no room"));
            }
        }
    }
    let required = schema.get("required").map(Value::items).unwrap_or_default();
    let declared: HashMap<_, _> = schema
        .get("properties")
        .into_iter()
        .flat_map(Value::members)
        .map(|(key, property)| (key.as_ref(), property))
        .collect();
    let others =
        schema.get("additionalProperties").filter(|_| schema.get("patternProperties").is_none());
    let is_forbidden = |key: &&str| declared.get(key).copied().or(others) == Some(&false.into());
    let forbidden = required.iter().filter_map(Value::as_str).find(is_forbidden)?;
    Some(format!("{} is required, but not allowed", quoted(forbidden)))
}
