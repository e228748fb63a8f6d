//! Follows the references of a schema whose every `$ref` is a JSON Pointer into itself.

use foldhash::{HashMap, HashSet};

use crate::json::{Value, push_step};

/// What each `$ref` of one schema leads to.
#[derive(Default)]
pub(super) struct References<'v, 'a>(HashMap<&'v str, &'v Value<'a>>);

impl<'v, 'a> References<'v, 'a> {
    /// Finds every target in one pass, so that many references cost no more than one.
    pub(super) fn of(root: &'v Value<'a>) -> Self {
        let mut wanted = HashMap::<_, Vec<_>>::default();
        for reference in root.descendants().filter_map(reference_of) {
            let pointer = percent_encoding::percent_decode_str(reference).decode_utf8_lossy();
            wanted.entry(pointer).or_default().push(reference);
        }
        let mut targets = HashMap::default();
        if !wanted.is_empty() {
            for_each_value(root, &mut "#".into(), &mut |pointer, value| {
                let references = wanted.get(pointer).into_iter().flatten();
                targets.extend(references.map(|&reference| (reference, value)));
            });
        }
        Self(targets)
    }

    pub(super) fn target(&self, reference: &str) -> Option<&'v Value<'a>> {
        self.0.get(reference).copied()
    }

    /// The references that lead into a loop. `edges` gives those that a target itself leads to.
    pub(super) fn looping(&self, edges: fn(&'v Value<'a>) -> Vec<&'v str>) -> HashSet<String> {
        let (mut open_edges, mut users) = (HashMap::default(), HashMap::<_, Vec<_>>::default());
        for (&reference, &target) in &self.0 {
            let mut next = edges(target);
            next.retain(|next| self.0.contains_key(next));
            open_edges.insert(reference, next.len());
            next.into_iter().for_each(|next| users.entry(next).or_default().push(reference));
        }
        // Peel off each reference that leads nowhere. What is left cannot get out of a loop.
        let mut ends: Vec<_> = open_edges.extract_if(|_, edges| *edges == 0).collect();
        while let Some((end, _)) = ends.pop() {
            for &user in users.get(end).into_iter().flatten() {
                open_edges.entry(user).and_modify(|edges| *edges -= 1);
                if open_edges.get(user) == Some(&0) {
                    ends.extend(open_edges.remove_entry(user));
                }
            }
        }
        open_edges.into_keys().map(Into::into).collect()
    }
}

fn for_each_value<'v, 'a>(
    value: &'v Value<'a>,
    pointer: &mut String,
    visit: &mut dyn FnMut(&str, &'v Value<'a>),
) {
    visit(pointer, value);
    let length = pointer.len();
    let items =
        value.items().iter().enumerate().map(|(index, item)| (index.to_string().into(), item));
    for (step, inner) in
        items.chain(value.members().iter().map(|(key, inner)| (key.clone(), inner)))
    {
        push_step(pointer, &step);
        for_each_value(inner, pointer, visit);
        pointer.truncate(length);
    }
}

pub(super) fn reference_of<'v>(schema: &'v Value<'_>) -> Option<&'v str> {
    schema.get("$ref")?.as_str()
}

/// The references in a schema, outside the definitions that it only holds for others.
pub(super) fn all_references<'v>(schema: &'v Value<'_>) -> Vec<&'v str> {
    let used = schema.members().iter().filter(|(key, _)| key != "$defs" && key != "definitions");
    let inner = used.flat_map(|(_, value)| value.descendants());
    inner.chain([schema]).filter_map(reference_of).collect()
}

/// The references that a schema leads to without passing an optional key.
pub(super) fn required_references<'v>(schema: &'v Value<'_>) -> Vec<&'v str> {
    let (mut found, mut pending) = (Vec::new(), vec![schema]);
    while let Some(schema) = pending.pop() {
        found.extend(reference_of(schema));
        for (keyword, value) in schema.members() {
            match keyword.as_ref() {
                "items" => pending.push(value),
                "prefixItems" | "anyOf" | "oneOf" | "allOf" => pending.extend(value.items()),
                "properties" => {
                    let required = required_keys(schema);
                    let members =
                        value.members().iter().filter(|(key, _)| required.contains(&**key));
                    pending.extend(members.map(|(_, property)| property));
                }
                _ => {}
            }
        }
    }
    found
}

fn required_keys<'v>(schema: &'v Value<'_>) -> HashSet<&'v str> {
    schema.get("required").into_iter().flat_map(Value::items).filter_map(Value::as_str).collect()
}
