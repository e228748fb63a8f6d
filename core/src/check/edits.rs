//! Edits to arguments. A repair makes them, and advice tries them to see what else would be wrong.

use crate::budget::Budget;
use crate::json::Value;
use crate::sort::Arrange;
use crate::text::push_shown_step;

pub(super) enum Edit {
    Replace(Value<'static>),
    /// Puts the value into an array of its own.
    Enlist,
    Rename(String),
    Drop,
    /// Puts an object's members in the place of the object.
    Unwrap,
    Move(Location),
}

/// An edit, and the index of each item or member on the way to the value that it is for.
pub(super) type RoutedEdit = (Vec<usize>, Edit);

/// The steps from the root to a value that may not exist yet.
#[derive(PartialEq, Eq)]
pub(super) struct Location(pub(super) Vec<Step>);

#[derive(PartialEq, Eq)]
pub(super) enum Step {
    Key(String),
    Index(usize),
    /// Whichever item of an array is meant.
    SomeItem,
}

impl Location {
    /// The location as a JSON Pointer, for a message.
    pub(super) fn pointer(&self) -> String {
        let mut pointer = String::new();
        for step in &self.0 {
            match step {
                Step::Key(key) => push_shown_step(&mut pointer, key),
                Step::Index(index) => pointer.extend(["/", itoa::Buffer::new().format(*index)]),
                Step::SomeItem => pointer.push_str("/<index>"),
            }
        }
        pointer
    }

    fn indexes(&self) -> impl Iterator<Item = usize> {
        self.0
            .iter()
            .filter_map(|step| if let Step::Index(index) = step { Some(*index) } else { None })
    }

    /// Whether the arguments have a value there. If the budget runs out, they are taken to.
    pub(super) fn is_taken(&self, root: &Value<'_>, budget: &Budget) -> bool {
        let found = self.0.iter().try_fold(root, |value, step| match step {
            _ if budget.spend(Budget::MEMO + Budget::STEP * value.members().len()).is_err() => {
                Some(value)
            }
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.items().get(*index),
            Step::SomeItem => None,
        });
        found.is_some()
    }
}

/// Makes the edits, the first for each value. `None` if a value cannot be moved, in which case the
/// arguments are spoilt. Renaming and unwrapping may repeat a key, which the caller must check.
pub(super) fn apply(root: &mut Value<'_>, edits: &mut [RoutedEdit], budget: &Budget) -> Option<()> {
    edits.arrange_by(|left, right| left.0.cmp(&right.0));
    let mut moved = Vec::new();
    edit_within(root, edits, 0, &mut moved);
    // Items are added to each array in the order of their indexes, and keys as they were sent.
    moved.arrange_by(|left, right| left.0.indexes().cmp(right.0.indexes()));
    moved.into_iter().try_for_each(|(location, value)| insert(root, location, value, budget))
}

/// Makes sorted edits, all of whose routes lead through `value` after `depth` steps.
fn edit_within<'a>(
    value: &mut Value<'a>,
    edits: &mut [RoutedEdit],
    depth: usize,
    moved: &mut Vec<(Location, Value<'a>)>,
) {
    let (own, inner) = edits.split_at_mut(edits.partition_point(|edit| edit.0.len() == depth));
    // The index of each member that leaves the object, and its edit.
    let mut leaving = Vec::new();
    for edits in inner.chunk_by_mut(|left, right| left.0[depth] == right.0[depth]) {
        let index = edits[0].0[depth];
        match value {
            Value::Array(items) => edit_within(&mut items[index], edits, depth + 1, moved),
            Value::Object(members) => {
                edit_within(&mut members[index].1, edits, depth + 1, moved);
                match &mut edits[0] {
                    (route, _) if route.len() > depth + 1 => {}
                    (_, Edit::Rename(key)) => members[index].0 = std::mem::take(key).into(),
                    (_, Edit::Replace(_) | Edit::Enlist) => {}
                    (_, edit) => leaving.push((index, std::mem::replace(edit, Edit::Drop))),
                }
            }
            _ => {}
        }
    }
    if let (Value::Object(members), false) = (&mut *value, leaving.is_empty()) {
        let mut leaving = leaving.into_iter().peekable();
        for (index, member) in std::mem::take(members).into_iter().enumerate() {
            match (leaving.next_if(|(at, _)| *at == index), member) {
                (None, member) => members.push(member),
                (Some((_, Edit::Unwrap)), (_, Value::Object(inner))) => members.extend(inner),
                (Some((_, Edit::Move(location))), (_, value)) => moved.push((location, value)),
                _ => {}
            }
        }
    }
    match own.first_mut() {
        Some((_, Edit::Replace(new))) => *value = std::mem::take(new),
        Some((_, Edit::Enlist)) => *value = Value::Array(vec![std::mem::take(value)]),
        _ => {}
    }
}

/// Puts `new` at a free location, and makes the containers on the way. An array gets no gaps.
fn insert<'a>(
    root: &mut Value<'a>,
    location: Location,
    new: Value<'a>,
    budget: &Budget,
) -> Option<()> {
    let (mut value, mut is_new) = (root, false);
    for step in location.0 {
        budget.spend(Budget::STEP * (1 + value.members().len())).ok()?;
        if is_new {
            let is_key = matches!(step, Step::Key(_));
            *value = if is_key { Value::Object(Vec::new()) } else { Value::Array(Vec::new()) };
        }
        value = match (value, step) {
            (Value::Object(members), Step::Key(key)) => {
                let index = members.iter().position(|(own, _)| *own == key);
                let index = index.unwrap_or(members.len());
                is_new = index == members.len();
                members.extend(is_new.then(|| (key.into(), Value::Null)));
                &mut members[index].1
            }
            (Value::Array(items), Step::Index(index)) => {
                is_new = index == items.len();
                items.extend(is_new.then_some(Value::Null));
                items.get_mut(index)?
            }
            _ => return None,
        };
    }
    is_new.then(|| *value = new)
}
