//! Finds what differs between two definitions, in a form from which any mixture of the two can be
//! built. The order of keys, of listed values and of a union's branches does not count.

use std::slice::from_ref;

use foldhash::{HashMap, HashSet};

use super::branches::{Pair, paired};
use super::{Difference, DifferenceKind, wording};
use crate::json::Value;
use crate::schema::Role;
use crate::sort::Arrange;
use crate::text::push_shown_step;

/// The most differences that are listed for one tool. One more stands for all the rest.
const MAX_LISTED: usize = 500;

/// The keywords that give a schema its structure. One of them comes or goes together with others,
/// as when `type` and `properties` move behind a `$ref`.
const STRUCTURAL: [&str; 5] = ["$ref", "allOf", "anyOf", "oneOf", "if"];

/// Two versions of a value.
pub(super) enum Delta<'v> {
    /// The value of every mixture.
    Fixed(&'v Value<'v>),
    /// One or the other, as this edit is applied or not. `None` leaves the value out.
    Edit {
        edit: usize,
        old: Option<&'v Value<'v>>,
        new: Option<&'v Value<'v>>,
    },
    Object(Vec<(&'v str, Self)>),
    Array(Vec<Self>),
}

impl<'v> Delta<'v> {
    /// The old value with some of the edits applied.
    pub(super) fn build(&self, applied: &[bool]) -> Option<Value<'v>> {
        match self {
            Self::Fixed(value) => Some((*value).clone()),
            Self::Edit { edit, old, new } => if applied[*edit] { new } else { old }.cloned(),
            Self::Array(items) => {
                Some(items.iter().filter_map(|item| item.build(applied)).collect())
            }
            Self::Object(members) => Some(Value::object(
                members.iter().filter_map(|(key, member)| Some((*key, member.build(applied)?))),
            )),
        }
    }
}

/// How a difference bears on which calls pass.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// It is an annotation, or is outside the input schema.
    None,
    /// It is an entry of `$defs` that comes or goes, which matters only through a reference.
    Indirect,
    /// It is part of this edit.
    Edit(usize),
}

/// What a value in a definition stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Definition,
    Schema,
    /// An object of subschemas, as `properties` is.
    Schemas,
    /// `$defs`.
    Definitions,
    /// A list of subschemas whose order has no meaning, as `anyOf` is.
    Branches,
    /// A list of values whose order has no meaning, as `required` is. Under `dependencies` a
    /// subschema may stand in its place.
    Set,
    /// `type`, which is one name or a set of them.
    Types,
    /// An object of sets or subschemas, as `dependentRequired` is.
    Dependencies,
    Data,
}

/// What differs between two definitions of a tool.
pub(super) struct Changes<'v> {
    pub(super) listed: Vec<(Difference, Effect)>,
    /// How many edits the input schema has.
    pub(super) edits: usize,
    tool: &'v str,
    path: String,
    /// The steps of every `$ref`. A keyword among them may hold a subschema, or be indexed.
    pointed_through: HashSet<&'v str>,
    /// Whether what is being compared has no bearing on calls.
    is_inert: bool,
}

impl<'v> Changes<'v> {
    /// The changes from one definition to another, and the delta of their input schemas.
    pub(super) fn between(
        tool: &'v str,
        old: &'v Value<'v>,
        new: &'v Value<'v>,
    ) -> (Self, Delta<'v>) {
        let values = old.descendants().chain(new.descendants());
        let references = values.filter_map(|value| value.get("$ref")?.as_str());
        let mut changes = Self {
            listed: Vec::new(),
            edits: 0,
            tool,
            path: String::new(),
            pointed_through: references.flat_map(|reference| reference.split('/')).collect(),
            is_inert: false,
        };
        let mut members = changes.members(Form::Definition, old, new).into_iter();
        let input = members.find(|(key, _)| *key == Role::Arguments.key());
        (changes, input.map_or(Delta::Fixed(new), |(_, delta)| delta))
    }

    fn values(&mut self, form: Form, old: &'v Value<'v>, new: &'v Value<'v>) -> Delta<'v> {
        let names = |types: &'v Value<'v>| -> HashSet<_> {
            types.items().iter().chain(from_ref(types)).filter_map(Value::as_str).collect()
        };
        match (form, old, new) {
            (Form::Types, ..) if !names(old).is_empty() && names(old) == names(new) => {}
            (Form::Set, Value::Array(_), Value::Array(_)) => {
                return self.sets(old.items(), new.items());
            }
            (Form::Branches, Value::Array(old), Value::Array(new)) => {
                return self.subschemas(paired(old, new));
            }
            (Form::Schema, Value::Array(old), Value::Array(new)) => {
                let pairs = (0..old.len().max(new.len())).map(|at| (at, old.get(at), new.get(at)));
                return self.subschemas(pairs);
            }
            (_, Value::Object(_), Value::Object(_)) => {
                return Delta::Object(self.members(form, old, new));
            }
            _ if old.same(new) => {}
            _ => return self.edit(Some(old), Some(new), None),
        }
        Delta::Fixed(old)
    }

    fn members(
        &mut self,
        form: Form,
        old: &'v Value<'v>,
        new: &'v Value<'v>,
    ) -> Vec<(&'v str, Delta<'v>)> {
        let by_key = |object: &'v Value<'v>| -> HashMap<_, _> {
            object.members().iter().map(|(key, value)| (key.as_ref(), value)).collect()
        };
        let (before, after) = (by_key(old), by_key(new));
        let added = new.members().iter().filter(|(key, _)| !before.contains_key(key.as_ref()));
        let mut keys: Vec<&str> =
            old.members().iter().chain(added).map(|(key, _)| &**key).collect();
        let is_schema = form == Form::Schema;
        // `required` alone declares a key, and so would hide the removal of its property.
        keys.arrange_by_key(|&key| !(is_schema && key == "required"));
        let is_restructured = is_schema
            && STRUCTURAL.iter().any(|key| before.contains_key(key) != after.contains_key(key));
        let shared_edit = is_restructured.then(|| self.new_edit());
        let member = |key| {
            let (inner, is_inert) = self.form_under(form, key);
            let (old, new) = (before.get(key).copied(), after.get(key).copied());
            let delta = self.under(key, is_inert, |this| match (old, new, inner) {
                (Some(old), Some(new), _) => this.values(inner, old, new),
                (Some(one), None, _) | (None, Some(one), _) if form == Form::Definitions => {
                    this.list(Effect::Indirect, || wording::of_values(old, new));
                    Delta::Fixed(one)
                }
                // An absent keyword is like an empty one, whose members are told apart.
                (.., Form::Definitions) => this.values(inner, or_empty(old), or_empty(new)),
                _ if is_schema && key == "required" && is_empty_list(old.or(new)) => {
                    Delta::Fixed(&EMPTY_LIST)
                }
                _ => this.edit(old, new, shared_edit),
            });
            (key, delta)
        };
        keys.into_iter().map(member).collect()
    }

    /// The form of the value under `key`, and whether that has no bearing on calls.
    fn form_under(&self, parent: Form, key: &str) -> (Form, bool) {
        let is_pointed_through = self.pointed_through.contains(key);
        let form = match (parent, key) {
            (Form::Definition, "inputSchema") => Form::Schema,
            (Form::Definition, "outputSchema") => return (Form::Schema, true),
            (Form::Definition, _) => return (Form::Data, true),
            (Form::Schemas | Form::Definitions, _) => Form::Schema,
            (Form::Dependencies, _) => Form::Set,
            (Form::Schema | Form::Set, keyword) => match keyword {
                "type" => Form::Types,
                "required" | "enum" => Form::Set,
                "$defs" | "definitions" => Form::Definitions,
                "properties" | "patternProperties" | "dependentSchemas" => Form::Schemas,
                "dependencies" | "dependentRequired" => Form::Dependencies,
                "allOf" | "anyOf" | "oneOf" if !is_pointed_through => Form::Branches,
                "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => Form::Schema,
                "items" | "prefixItems" | "additionalItems" | "contains" => Form::Schema,
                "additionalProperties" | "propertyNames" => Form::Schema,
                "unevaluatedProperties" | "unevaluatedItems" => Form::Schema,
                _ => return (Form::Data, is_annotation(keyword) && !is_pointed_through),
            },
            _ => Form::Data,
        };
        (form, false)
    }

    /// All the members that a set gains are one edit, and all that it loses are another.
    fn sets(&mut self, old: &'v [Value<'v>], new: &'v [Value<'v>]) -> Delta<'v> {
        let split = |own: &'v [Value<'v>], other: &[Value<'_>]| -> (Vec<_>, Vec<_>) {
            let other: HashSet<_> = other.iter().map(Value::canonical).collect();
            own.iter().partition(|member| other.contains(&member.canonical()))
        };
        let ((kept, removed), (_, added)) = (split(old, new), split(new, old));
        let mut items: Vec<_> = kept.into_iter().map(Delta::Fixed).collect();
        for (kind, members) in [(DifferenceKind::Added, added), (DifferenceKind::Removed, removed)]
        {
            if !members.is_empty() && !self.note_inert(|| wording::of_members(kind, &members)) {
                let edit = self.list_edit(None, || wording::of_members(kind, &members));
                items.extend(members.into_iter().map(|member| match kind {
                    DifferenceKind::Added => Delta::Edit { edit, old: None, new: Some(member) },
                    _ => Delta::Edit { edit, old: Some(member), new: None },
                }));
            }
        }
        Delta::Array(items)
    }

    fn subschemas(&mut self, pairs: impl IntoIterator<Item = Pair<'v>>) -> Delta<'v> {
        let item = |(index, old, new): Pair<'v>| {
            self.under(&index.to_string(), false, |this| match (old, new) {
                (Some(old), Some(new)) => this.values(Form::Schema, old, new),
                _ => this.edit(old, new, None),
            })
        };
        Delta::Array(pairs.into_iter().map(item).collect())
    }

    fn under(
        &mut self,
        step: &str,
        is_inert: bool,
        compare: impl FnOnce(&mut Self) -> Delta<'v>,
    ) -> Delta<'v> {
        let (length, was_inert) = (self.path.len(), self.is_inert);
        push_shown_step(&mut self.path, step);
        self.is_inert |= is_inert;
        let delta = compare(self);
        self.path.truncate(length);
        self.is_inert = was_inert;
        delta
    }

    fn edit(
        &mut self,
        old: Option<&'v Value<'v>>,
        new: Option<&'v Value<'v>>,
        shared: Option<usize>,
    ) -> Delta<'v> {
        let describe = || wording::of_values(old, new);
        match old.or(new) {
            Some(either) if self.note_inert(describe) => Delta::Fixed(either),
            _ => Delta::Edit { edit: self.list_edit(shared, describe), old, new },
        }
    }

    /// Lists a difference if it has no bearing on calls, and returns whether it has none.
    fn note_inert(&mut self, describe: impl FnOnce() -> (DifferenceKind, String)) -> bool {
        self.is_inert.then(|| self.list(Effect::None, describe)).is_some()
    }

    /// Lists a difference as part of the `shared` edit or of a new one, and returns that edit.
    fn list_edit(
        &mut self,
        shared: Option<usize>,
        describe: impl FnOnce() -> (DifferenceKind, String),
    ) -> usize {
        let edit = match self.listed.get(MAX_LISTED) {
            Some(&(_, Effect::Edit(rest))) => rest,
            _ => shared.unwrap_or_else(|| self.new_edit()),
        };
        self.list(Effect::Edit(edit), describe);
        edit
    }

    fn new_edit(&mut self) -> usize {
        self.edits += 1;
        self.edits - 1
    }

    fn list(&mut self, effect: Effect, describe: impl FnOnce() -> (DifferenceKind, String)) {
        let is_full = self.listed.len() == MAX_LISTED;
        if let Some((_, rest)) = self.listed.get_mut(MAX_LISTED) {
            *rest = effect.max(*rest);
            return;
        }
        let ((kind, message), path) = match is_full {
            true => ((DifferenceKind::Changed, "More has changed than is listed.".into()), ""),
            false => (describe(), self.path.as_str()),
        };
        let (tool, path) = (self.tool.into(), path.into());
        self.listed.push((Difference { tool, path, kind, breaking: false, message }, effect));
    }
}

static EMPTY_LIST: Value<'static> = Value::Array(Vec::new());

fn or_empty<'v>(object: Option<&'v Value<'v>>) -> &'v Value<'v> {
    static EMPTY: Value<'static> = Value::Object(Vec::new());
    object.unwrap_or(&EMPTY)
}

fn is_empty_list(value: Option<&Value<'_>>) -> bool {
    value == Some(&EMPTY_LIST)
}

fn is_annotation(keyword: &str) -> bool {
    matches!(keyword, "title" | "description" | "$comment" | "default" | "examples")
        || matches!(keyword, "deprecated" | "readOnly" | "writeOnly")
        || keyword.starts_with("x-")
}
