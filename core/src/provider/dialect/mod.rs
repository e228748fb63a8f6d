//! A dialect is the part of JSON Schema that one API accepts. Each API's file has its rules as a
//! [`Dialect`] table. All code here reads that table, so a change of rule is a change of row.
//!
//! `breaches` finds what a dialect rejects. `convert` removes it, by the small edits of `adjust` or
//! else by a `rewrite`, and `way_back` turns a call to a rewritten schema into the tool's own form.

mod adjust;
mod breaches;
mod convert;
mod list;
mod notes;
mod patterns;
mod references;
mod rewrite;
mod way_back;

pub(crate) use self::breaches::Breach;
pub(crate) use self::convert::Losses;
pub(crate) use self::list::Lister;
pub(super) use self::patterns::Feature;
pub(crate) use self::way_back::WayBack;
use super::NameRules;
use crate::json::Value;

/// The part of JSON Schema that one API accepts, in one of its modes.
pub(crate) struct Dialect {
    /// How a finding names it.
    pub(crate) title: &'static str,
    /// The keywords that a converted schema may have. `None` stands for all.
    pub(super) keywords: Option<&'static [&'static str]>,
    /// Further keywords that are accepted, though not by every host of the API, so that a converted
    /// schema does without them.
    pub(super) tolerated: &'static [&'static str],
    /// The values that `format` may have. `None` stands for all.
    pub(super) formats: Option<&'static [&'static str]>,
    /// What a `pattern` may not use.
    pub(super) bad_in_patterns: &'static [Feature],
    /// What the keys of `properties` must look like.
    pub(super) keys: Option<&'static NameRules>,
    pub(super) objects: Objects,
    /// Whether the root must have `properties`, and an array `items`.
    pub(super) needs_contents: bool,
    /// Whether `anyOf`, `oneOf`, `allOf`, `not`, `enum` and `const` may stand at the root.
    pub(super) takes_root_combinators: bool,
    /// Whether a list under `items`, or a boolean exclusive bound, is accepted.
    pub(super) takes_old_drafts: bool,
    /// The keywords that may stand beside `$ref`. `None` stands for all.
    pub(super) beside_reference: Option<&'static [&'static str]>,
    pub(super) recursion: Recursion,
    /// Whether it follows OpenAPI: one `type`, `nullable`, and only strings in an `enum`.
    pub(super) is_openapi: bool,
    /// Whether it has the provider hold the model to the schema, by `"strict": true`.
    pub(crate) is_strict: bool,
    pub(super) largest_min_items: usize,
    /// The most levels of objects and arrays.
    pub(super) deepest: usize,
    /// The most characters in an enum of over 250 values.
    pub(super) longest_large_enum: usize,
    /// The limits on one schema.
    pub(super) each: Counts,
    /// The limits on all the strict tools of one request together.
    pub(super) together: Counts,
    /// The most tools in one request.
    pub(crate) most_tools: usize,
}

/// What a dialect can say of an object's keys.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Objects {
    /// All that JSON Schema can.
    Open,
    /// It can only list them, and has no `additionalProperties`.
    Listed,
    /// It must list them, with `"additionalProperties": false`.
    Closed,
    /// As `Closed`, and every key must be required.
    AllRequired,
}

/// Which loops of references a dialect accepts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recursion {
    Any,
    /// Only those that pass through an optional key.
    Optional,
    None,
}

/// The things in schemas that providers put limits on.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub(super) tools: usize,
    pub(super) properties: usize,
    pub(super) optional_keys: usize,
    pub(super) unions: usize,
    pub(super) enum_values: usize,
    /// In keys, the names of definitions, and the strings of `enum` and `const`.
    pub(super) characters: usize,
    /// The sum of every `maxItems`.
    pub(super) max_items: usize,
}

impl Counts {
    pub(super) const UNLIMITED: Self = Self {
        tools: usize::MAX,
        properties: usize::MAX,
        optional_keys: usize::MAX,
        unions: usize::MAX,
        enum_values: usize::MAX,
        characters: usize::MAX,
        max_items: usize::MAX,
    };

    fn named(&mut self) -> [(&mut usize, &'static str); 7] {
        [
            (&mut self.tools, "strict tools"),
            (&mut self.properties, "properties"),
            (&mut self.optional_keys, "optional keys"),
            (&mut self.unions, "unions"),
            (&mut self.enum_values, "enum values"),
            (&mut self.characters, "characters in keys and enum values"),
            (&mut self.max_items, "items in all `maxItems` together"),
        ]
    }

    fn plus(mut self, mut other: Self) -> Self {
        for ((own, _), (more, _)) in self.named().into_iter().zip(other.named()) {
            *own = own.saturating_add(*more);
        }
        self
    }

    /// The first of `limits` that these counts are over, as in "20 strict tools".
    fn over(mut self, mut limits: Self) -> Option<String> {
        let mut pairs = self.named().into_iter().zip(limits.named());
        let (_, (limit, what)) = pairs.find(|((count, _), (limit, _))| count > limit)?;
        Some(format!("{limit} {what}"))
    }
}

impl Dialect {
    /// All of JSON Schema. Each provider's table starts from this one.
    pub(super) const ANY: Self = Self {
        title: "MCP",
        keywords: None,
        tolerated: &[],
        formats: None,
        bad_in_patterns: &[],
        keys: None,
        objects: Objects::Open,
        needs_contents: false,
        takes_root_combinators: true,
        takes_old_drafts: true,
        beside_reference: None,
        recursion: Recursion::Any,
        is_openapi: false,
        is_strict: false,
        largest_min_items: usize::MAX,
        deepest: usize::MAX,
        longest_large_enum: usize::MAX,
        each: Counts::UNLIMITED,
        together: Counts::UNLIMITED,
        most_tools: usize::MAX,
    };

    /// Whether it can describe any value as it is, so that nothing has to travel in a string.
    pub(crate) fn is_open(&self) -> bool {
        self.objects == Objects::Open
    }

    fn has_keyword(&self, keyword: &str) -> bool {
        self.keywords.is_none_or(|keywords| keywords.contains(&keyword))
    }

    /// Whether a keyword that the dialect has may take this value.
    fn takes_value(&self, keyword: &str, value: &Value<'_>) -> bool {
        match (keyword, value) {
            ("format", Value::String(name)) => {
                self.formats.is_none_or(|formats| formats.contains(&name.as_ref()))
            }
            ("pattern", Value::String(pattern)) => self.takes_pattern(pattern),
            ("patternProperties", Value::Object(members)) => {
                members.iter().all(|(pattern, _)| self.takes_pattern(pattern))
            }
            ("minItems", count) => as_count(count) <= self.largest_min_items,
            ("const", value) => self.takes_choice(value),
            ("enum", Value::Array(values)) => {
                values.iter().all(|value| self.takes_choice(value))
                    && (values.len() <= 250 || characters(values) <= self.longest_large_enum)
            }
            _ => true,
        }
    }

    fn takes_pattern(&self, pattern: &str) -> bool {
        self.bad_in_patterns.is_empty()
            || !Feature::all_in(pattern).any(|used| self.bad_in_patterns.contains(&used))
    }

    fn takes_choice(&self, value: &Value<'_>) -> bool {
        match value {
            Value::String(_) => true,
            Value::Array(_) | Value::Object(_) => self.is_open(),
            _ => !self.is_openapi,
        }
    }

    fn takes_key(&self, key: &str) -> bool {
        self.keys.is_none_or(|rules| !key.is_empty() && rules.accepts(key))
    }
}

/// Adds `amount` to `count`, unless that would take it over `limit`. Returns whether it did.
fn add_within(count: &mut usize, amount: usize, limit: usize) -> bool {
    let total = count.saturating_add(amount);
    if total <= limit {
        *count = total;
    }
    total <= limit
}

/// The value of a keyword such as `maxItems`.
fn as_count(value: &Value<'_>) -> usize {
    if let Value::Number(number) = value { number.to_f64() as usize } else { 0 }
}

/// The length of the strings among `values`. Bytes are counted, which errs on the safe side.
fn characters(values: &[Value<'_>]) -> usize {
    values.iter().filter_map(Value::as_str).map(str::len).sum()
}
