//! Converts a tool's input schema to a dialect, by the smallest change that will do.

use super::Dialect;
use super::adjust::{adjust, declare_properties};
use super::breaches::root_combinator;
use super::references::reference_of;
use super::rewrite::rewrite;
use super::way_back::WayBack;
use crate::json::Value;
use crate::schema::{Resources, for_each_subschema, read_leniently};
use crate::stack::with_load_stack;

/// What a converted schema no longer says in keywords. The tool's own schema still enforces it.
#[derive(Default)]
pub(crate) struct Losses {
    /// The keywords that have gone into descriptions, each once.
    pub(crate) keywords: Vec<String>,
    /// Whether some value travels as JSON in a string.
    pub(crate) has_json_strings: bool,
}

impl Losses {
    pub(super) fn add_keyword(&mut self, keyword: &str) {
        if self.keywords.iter().all(|known| known != keyword) {
            self.keywords.push(keyword.into());
        }
    }
}

impl Dialect {
    /// Converts `schema` in place. Returns the way back, if calls have to be converted too.
    pub(crate) fn convert(
        &self,
        schema: &mut Value<'_>,
        resources: &Resources,
        losses: &mut Losses,
    ) -> Option<WayBack> {
        let traits = Traits::of(schema);
        if traits.needs_bundling() {
            resources.bundle(schema);
        }
        if traits.has_old_forms {
            upgrade(schema);
        }
        declare_object(schema, resources);
        if self.is_open() {
            let has_bad_key = adjust(schema, self, losses);
            let has_bad_root = reference_of(schema).is_some()
                || !self.takes_root_combinators && root_combinator(schema).is_some();
            if !has_bad_key && !has_bad_root {
                declare_properties(schema);
                return None;
            }
        }
        let way_back;
        (*schema, way_back) =
            with_load_stack(|| rewrite(schema, self, traits.has_references, losses));
        if self.is_open() {
            // A subschema that is now written twice counts twice towards a limit.
            adjust(schema, self, losses);
        }
        way_back
    }
}

/// Rewrites the tuples and the bounds of a schema that names an older draft as 2020-12 has them.
fn upgrade(root: &mut Value<'_>) {
    fn remove_ignored(schema: &mut Value<'_>, keywords: &[&str]) {
        keywords.iter().for_each(|keyword| _ = schema.remove(keyword));
        for_each_subschema(schema, |_, inner| remove_ignored(inner, keywords));
    }
    let draft = draft_uri(root);
    // The schema's own draft ignores these, and 2020-12 would not.
    let ignored: &[&str] = match draft {
        _ if draft.contains("2019-09") => &["prefixItems"],
        _ if draft.contains("draft-0") => &[
            "prefixItems",
            "unevaluatedItems",
            "unevaluatedProperties",
            "dependentRequired",
            "dependentSchemas",
            "minContains",
            "maxContains",
        ],
        _ => return,
    };
    if draft.contains("draft-04") || draft.contains("draft-06") {
        remove_ignored(root, &["if", "then", "else"]);
    }
    root.remove("$schema");
    remove_ignored(root, ignored);
    // That is how a schema which names no draft is read.
    read_leniently(root, false);
}

/// The URI of the draft that a schema names, or an empty one.
fn draft_uri<'v>(root: &'v Value<'_>) -> &'v str {
    root.get("$schema").and_then(Value::as_str).unwrap_or_default()
}

/// The keywords of the drafts up to 7 that give a value its keys, its items or its alternatives.
const STRUCTURE: [&str; 9] =
    ["properties", "required", "items", "allOf", "anyOf", "oneOf", "not", "if", "dependencies"];

/// What a schema has, anywhere in it, that calls for more than the usual work.
#[derive(Default)]
struct Traits {
    has_references: bool,
    refers_to_root: bool,
    /// An `$id`, an anchor, or a reference that is no JSON Pointer into the schema itself.
    has_uris: bool,
    /// A tuple or an exclusive bound as the drafts before 2020-12 write them.
    has_old_forms: bool,
    /// Subschemas or required keys beside a `$ref`, in a draft that ignores them there. A converted
    /// schema would bring them to life, and list keys that the tool does not have.
    has_ignored_structure: bool,
}

impl Traits {
    fn of(root: &Value<'_>) -> Self {
        let mut traits = Self::default();
        traits.add(root, true);
        traits.has_ignored_structure &= draft_uri(root).contains("draft-0");
        traits
    }

    fn needs_bundling(&self) -> bool {
        self.has_references && self.has_uris || self.has_ignored_structure
    }

    fn add(&mut self, value: &Value<'_>, is_root: bool) {
        for (key, inner) in value.members() {
            match (key.as_ref(), inner) {
                ("$ref", Value::String(reference)) => {
                    self.has_references = true;
                    self.has_ignored_structure |=
                        STRUCTURE.iter().any(|keyword| value.get(keyword).is_some());
                    self.refers_to_root |= reference == "#";
                    self.has_uris |= reference != "#" && !reference.starts_with("#/");
                }
                ("$dynamicRef" | "$recursiveRef", Value::String(_)) => {
                    (self.has_references, self.has_uris) = (true, true)
                }
                ("$id", Value::String(_)) => self.has_uris |= !is_root,
                ("$anchor" | "$dynamicAnchor", Value::String(_)) => self.has_uris = true,
                ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => {
                    self.has_old_forms = true
                }
                (_, Value::Object(_)) => self.add(inner, false),
                (_, Value::Array(items)) => {
                    self.has_old_forms |= key == "items";
                    items.iter().for_each(|item| self.add(item, false));
                }
                _ => {}
            }
        }
    }
}

/// Every API wants `"type": "object"` at the root, and arguments can be nothing else.
pub(super) fn declare_object(schema: &mut Value<'_>, resources: &Resources) {
    match schema {
        Value::Bool(true) => *schema = Value::object([]),
        Value::Bool(false) => *schema = Value::object([("not", Value::object([]))]),
        _ if schema.get("type") == Some(&"object".into()) => return,
        _ => {}
    }
    // Where the schema refers to its own root, a value may still be what the root allowed, such as `null`.
    let traits = Traits::of(schema);
    if traits.needs_bundling() {
        resources.bundle(schema);
    } else if traits.refers_to_root {
        define_root(schema);
    }
    schema.set("type", "object".into());
}

/// Copies the root into `$defs`, and has every reference to the root lead there.
fn define_root(root: &mut Value<'_>) {
    fn redirect(schema: &mut Value<'_>, pointer: &str) {
        if reference_of(schema) == Some("#") {
            schema.set("$ref", pointer.to_owned().into());
        }
        for_each_subschema(schema, |_, inner| redirect(inner, pointer));
    }
    let mut name = String::from("root");
    while root.get("$defs").is_some_and(|definitions| definitions.get(&name).is_some()) {
        name.push('_');
    }
    redirect(root, &format!("#/$defs/{name}"));
    let mut copy = root.clone();
    for keyword in ["$schema", "$id", "id", "$defs", "definitions"] {
        copy.remove(keyword);
    }
    match root.get_mut("$defs") {
        Some(Value::Object(definitions)) => definitions.push((name.into(), copy)),
        _ => root.set("$defs", Value::Object(vec![(name.into(), copy)])),
    }
}
