//! Keeps each reference leading to the same subschema when a rewrite moves that subschema.
//!
//! Reading `items: [A]` as `prefixItems: [A]` breaks `{"$ref": "#/items/0"}`. So the rewriter records
//! what it moves, and afterwards each JSON Pointer in a reference is updated from that record.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jsonschema::{Draft, Uri, uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::json::{Value, push_step, unescape_step};
use crate::schema::subschemas::{Location, for_each_under};

/// The characters that are percent-encoded in an updated pointer.
const NOT_IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'$').remove(b'_').remove(b'.').remove(b'-').remove(b'~');

/// The keywords that stay in place when `nullable` wraps a schema in an `anyOf`.
pub(super) const OUTSIDE_WRAPPER: [&str; 12] = [
    "$schema",
    "$vocabulary",
    "$id",
    "id",
    "$anchor",
    "$dynamicAnchor",
    "$recursiveAnchor",
    "$defs",
    "definitions",
    "title",
    "description",
    "default",
];

/// What has moved in one object or array of a document, and below it.
#[derive(Debug, Clone, Default)]
pub(super) struct Relocations {
    /// The new name of each key that was renamed, by its old name.
    pub(super) renamed: HashMap<String, String>,
    /// If the schema was wrapped, the pointer from the wrapper to its keywords, such as `/anyOf/0`.
    pub(super) wrapper_path: String,
    /// The schema's `$id`, if it has one.
    pub(super) id: Option<String>,
    /// By the exact keyword, key or index that leads there, after any renaming.
    children: HashMap<String, Arc<Relocations>>,
}

impl Relocations {
    pub(super) fn child(&mut self, step: impl Into<String>) -> &mut Self {
        Arc::make_mut(self.children.entry(step.into()).or_default())
    }

    /// Records what has moved in the subschema at `location`.
    pub(super) fn insert(&mut self, location: Location<'_>, inner: Self) {
        *location.steps().fold(self, Self::child) = inner;
    }

    /// The JSON Pointer to where the target of `pointer` is now.
    fn updated(&self, pointer: &str) -> String {
        let (mut here, mut updated) = (Some(self), String::new());
        for step in pointer.split('/').skip(1).map(unescape_step) {
            let mut key = &*step;
            if let Some(relocations) = here {
                key = relocations.renamed.get(key).map_or(key, String::as_str);
                if !OUTSIDE_WRAPPER.contains(&key) {
                    updated.push_str(&relocations.wrapper_path);
                }
                here = relocations.children.get(key).map(Arc::as_ref);
            }
            push_step(&mut updated, key);
        }
        updated
    }
}

/// What has moved in each schema resource, by its URI. A resource is a document or a subschema with
/// an `$id`, and the pointer in a reference starts at one.
#[derive(Debug, Default)]
pub(in crate::schema) struct RelocationIndex(HashMap<String, Arc<Relocations>>);

impl RelocationIndex {
    /// Indexes the document at `uri`, and the resources inside it.
    pub(super) fn of(uri: &Uri<String>, root: Relocations) -> Self {
        let root = Arc::new(root);
        let mut index = Self(HashMap::from_iter([(uri.to_string(), root.clone())]));
        index.add(uri, &root);
        index
    }

    fn add(&mut self, base: &Uri<String>, relocations: &Arc<Relocations>) {
        let own = relocations.id.as_deref().and_then(|id| resolve(base, id));
        self.0.extend(own.iter().map(|own| (own.to_string(), relocations.clone())));
        for child in relocations.children.values() {
            self.add(own.as_ref().unwrap_or(base), child);
        }
    }

    pub(in crate::schema) fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(in crate::schema) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Updates the references in the document at `uri`, except those into the resources in `skip`.
    pub(in crate::schema) fn update_references(
        &self,
        document: &mut Value<'_>,
        uri: &Uri<String>,
        skip: &HashSet<String>,
    ) {
        for_each_pointer(document, uri, |resource, pointer| {
            let relocations = self.0.get(resource).filter(|_| !skip.contains(resource))?;
            Some(relocations.updated(pointer)).filter(|updated| updated != pointer)
        });
    }
}

/// The URIs of the document at `uri` and of the resources inside it.
pub(in crate::schema) fn resource_uris(
    document: &mut Value<'_>,
    uri: &Uri<String>,
) -> HashSet<String> {
    let mut uris = HashSet::from_iter([uri.to_string()]);
    for_each_with_base(document, uri, draft_of(document, Draft::default()), &mut |base, _| {
        if !uris.contains(base.as_str()) {
            uris.insert(base.to_string());
        }
    });
    uris
}

/// Calls `visit` with the resource's URI and the decoded JSON Pointer of each reference that has a
/// pointer. If it returns another pointer, that replaces the reference's own.
pub(in crate::schema) fn for_each_pointer(
    document: &mut Value<'_>,
    uri: &Uri<String>,
    mut visit: impl FnMut(&str, &str) -> Option<String>,
) {
    let mut updated = |base: &Uri<String>, reference: &str| {
        let (resource, fragment) = reference.split_once('#')?;
        let pointer = percent_decode_str(fragment).decode_utf8().ok();
        let pointer = pointer.filter(|pointer| pointer.starts_with('/'))?;
        let pointer = match resource {
            "" => visit(base.as_str(), &pointer),
            _ => visit(resolve(base, resource)?.as_str(), &pointer),
        };
        Some(format!("{resource}#{}", utf8_percent_encode(&pointer?, NOT_IN_FRAGMENT)))
    };
    for_each_with_base(document, uri, draft_of(document, Draft::default()), &mut |base, schema| {
        for keyword in ["$ref", "$dynamicRef"] {
            if let Some(Value::String(reference)) = schema.get_mut(keyword)
                && let Some(updated) = updated(base, reference)
            {
                *reference = updated.into();
            }
        }
    });
}

/// Calls `visit` with each schema in `value` and its base URI. An object under an unknown keyword
/// counts as a schema, since a reference may point to it.
fn for_each_with_base(
    value: &mut Value<'_>,
    base: &Uri<String>,
    draft: Draft,
    visit: &mut dyn FnMut(&Uri<String>, &mut Value<'_>),
) {
    if let Value::Array(items) = value {
        items.iter_mut().for_each(|item| for_each_with_base(item, base, draft, visit));
    }
    if value.members().is_empty() {
        return;
    }
    let own = id_of(value, draft).and_then(|id| resolve(base, id));
    let base = own.as_ref().unwrap_or(base);
    visit(base, value);
    let Value::Object(members) = value else {
        return;
    };
    for (keyword, value) in members {
        let mut descend = |inner: &mut Value<'_>| for_each_with_base(inner, base, draft, visit);
        let is_data = matches!(&**keyword, "const" | "enum" | "default" | "examples" | "example");
        if !is_data && !for_each_under(keyword, value, |_, inner| descend(inner)) {
            descend(value);
        }
    }
}

/// The draft that `schema` names, or else the `inherited` one.
pub(in crate::schema) fn draft_of(schema: &Value<'_>, inherited: Draft) -> Draft {
    schema.get("$schema").and_then(Value::as_str).map_or(inherited, Draft::from_schema_uri)
}

/// The identifier that makes `schema` a resource, in a document of this draft.
pub(super) fn id_of<'v>(schema: &'v Value<'_>, draft: Draft) -> Option<&'v str> {
    let draft = draft_of(schema, draft);
    let id = schema.get(if draft == Draft::Draft4 { "id" } else { "$id" })?.as_str()?;
    // Up to draft 7, whatever stands beside `$ref` is ignored.
    let is_ignored = draft <= Draft::Draft7 && schema.get("$ref").is_some();
    (!is_ignored && !id.is_empty() && !id.starts_with('#')).then_some(id)
}

/// The absolute URI of `reference`, without its fragment.
fn resolve(base: &Uri<String>, reference: &str) -> Option<Uri<String>> {
    uri::resolve_against(&base.borrow(), reference.split('#').next()?).ok()
}
