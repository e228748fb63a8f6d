//! Mends arguments where exactly one reading makes sense, and only where `check` refuses them.

use super::explain::{self, Expected, Finding, Problem, is_droppable, unquote, unquoted};
use super::{Check, Failure, Verdict};
use crate::budget::Budget;
use crate::json::{Limits, Source, Tree, Value};
use crate::text::{is_words, quoted, same_but_for_style, shown_step};

/// One change can uncover the next, as when JSON in a string holds a quoted number.
const MAX_ROUNDS: usize = 16;

/// What [`Registry::repair`](crate::Registry::repair) may change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RepairKind {
    /// Blanks, a chat-template token, a known prefix, a dropped server, case and separators.
    Name,
    /// JSON inside a string; a quoted number or boolean.
    Type,
    /// A key in the wrong case or separator style. One of `ignore_keys` that the schema forbids.
    Key,
    /// An enum value made of words, in the wrong case or separator style.
    Enum,
    /// Leaves out an optional key sent as `null` or `""`.
    DropEmpty,
}

impl RepairKind {
    /// Every kind, in the order in which they are tried: dropping a key is the last resort.
    pub const ALL: &[Self] = &[Self::Name, Self::Type, Self::Key, Self::Enum, Self::DropEmpty];

    /// All but [`DropEmpty`](Self::DropEmpty), since dropping a filter can widen an action.
    pub const DEFAULT: &[Self] = &[Self::Name, Self::Type, Self::Key, Self::Enum];

    /// The kind's name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Type => "type",
            Self::Key => "key",
            Self::Enum => "enum",
            Self::DropEmpty => "drop_empty",
        }
    }
}

/// One change that a repair made.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What was changed.
    pub kind: RepairKind,
    /// A JSON Pointer to where the change was made; `None` for the name.
    pub path: Option<String>,
    /// The change in words, without the value.
    pub message: String,
}

impl Change {
    /// `{"kind", "path", "message"}`.
    pub fn to_value(&self) -> Value<'_> {
        Value::object([
            ("kind", self.kind.as_str().into()),
            ("path", self.path.as_deref().into()),
            ("message", self.message.as_str().into()),
        ])
    }
}

enum Edit {
    Replace(Value<'static>),
    Rename(String),
    Drop,
}

/// An edit, and the indexes that lead to the value it is for.
struct Fix {
    route: Vec<usize>,
    edit: Edit,
    change: Change,
}

/// The arguments in `source`, changed so that they pass `check`. If they cannot be mended, the
/// failure is that of the arguments as they came.
pub(crate) fn mend<'a>(
    check: &Check<'_>,
    source: impl Source<'a> + Clone,
    kinds: &[RepairKind],
    changes: &mut Vec<Change>,
) -> Result<Value<'a>, Failure> {
    let (mut arguments, verdict) = check.read_and_walk(source)?;
    let Err(failure) = check.decide(&arguments, verdict) else {
        return check.normalize_integers(arguments, verdict);
    };
    let (budget, limits) = (Budget::new(), *check.limits);
    for _ in 0..MAX_ROUNDS {
        let fixes = match unquote(&arguments, limits) {
            _ if matches!(arguments, Value::Object(_)) => fixes(check, &arguments, kinds, &budget),
            Some(inner @ Value::Object(_)) if kinds.contains(&RepairKind::Type) => {
                vec![Fix {
                    route: Vec::new(),
                    edit: Edit::Replace(inner),
                    change: decoded(String::new()),
                }]
            }
            _ => Vec::new(),
        };
        if fixes.is_empty() {
            break;
        }
        changes.extend(fixes.iter().map(|fix| fix.change.clone()));
        apply(&mut arguments, &fixes.iter().collect::<Vec<_>>(), 0);
        // Decoding may have taken the arguments past a limit, and renaming may have doubled a key.
        if check.read(Tree::new(&arguments)).is_err() {
            break;
        }
        if check.fits(&arguments, Verdict::NeedsFullRead).unwrap_or(false) {
            return check.normalize_integers(arguments, Verdict::NeedsFullRead);
        }
    }
    Err(failure)
}

/// At most one fix for each value, in the order of the document.
fn fixes(
    check: &Check<'_>,
    arguments: &Value<'_>,
    kinds: &[RepairKind],
    budget: &Budget,
) -> Vec<Fix> {
    let (shape, mut limits) = (&check.schema.shape, *check.limits);
    let mut fixes = Vec::new();
    for finding in explain::find(shape, arguments, usize::MAX, budget) {
        if finding.is_guess {
            continue;
        }
        let fix = (RepairKind::ALL.iter().copied().filter(|kind| kinds.contains(kind)))
            .find_map(|kind| fix(kind, check, &finding, limits, budget));
        if let Some(Fix { edit: Edit::Replace(value), .. }) = &fix {
            // Many strings may each hold nearly `max_values` values.
            limits.max_values = limits.max_values.saturating_sub(value.descendants().count() - 1);
        }
        fixes.extend(fix);
    }
    fixes.sort_by(|left, right| left.route.cmp(&right.route));
    fixes.dedup_by(|later, earlier| later.route == earlier.route);
    fixes
}

fn fix(
    kind: RepairKind,
    check: &Check<'_>,
    finding: &Finding<'_, '_>,
    limits: Limits,
    budget: &Budget,
) -> Option<Fix> {
    let change = |message| Change { kind, path: Some(finding.pointer()), message };
    let (shape, mut route) = (&check.schema.shape, finding.route());
    let root_key =
        finding.path.first().filter(|_| finding.path.len() == 1).and_then(|step| step.key);
    let wraps_arguments = root_key == Some("") && !finding.value.members().is_empty();
    let is_ignored =
        root_key.is_some_and(|key| check.options.key_policy.ignores(key)) && !wraps_arguments;
    let restyled = |sent: &str, candidates: &mut dyn Iterator<Item = &str>| {
        let fits = |candidate: &&str| same_but_for_style(candidate, sent);
        let mut found = candidates
            .take_while(|word| budget.spend(Budget::STEP + word.len()).is_ok())
            .filter(fits);
        let first = found.next()?.to_owned();
        (found.all(|other| other == first) && budget.spend(0).is_ok() && first != sent)
            .then_some(first)
    };
    let (edit, change) = match (kind, &finding.problem) {
        (RepairKind::Type, _) => {
            (Edit::Replace(unquoted(shape, finding, limits)?), decoded(finding.pointer()))
        }
        (RepairKind::Enum, Problem::Choice(_, subschemas)) => {
            let sent = finding.value.as_str().filter(|sent| is_words(sent))?;
            let intended = restyled(sent, &mut Expected::of(shape, subschemas).words())?;
            is_words(&intended).then_some(())?;
            (
                Edit::Replace(intended.into()),
                change("Respelt the value as the schema lists it.".into()),
            )
        }
        (RepairKind::Key, Problem::Unknown { .. } | Problem::Name(_)) if is_ignored => {
            (Edit::Drop, change("Left out a key that the client adds by itself.".into()))
        }
        (RepairKind::Key, Problem::Unknown { objects, .. }) => {
            let declared = objects.iter().flat_map(|object| object.keys.iter());
            let intended = restyled(finding.path.last()?.key?, &mut declared.map(|(key, _)| key))?;
            let change = change(format!("Renamed the key to {}.", quoted(&intended)));
            (Edit::Rename(intended), change)
        }
        (RepairKind::Key, Problem::Missing { key, object, .. }) if !object.is_open => {
            let members = finding.value.members();
            let sent = restyled(key, &mut members.iter().map(|(key, _)| key.as_ref()))?;
            restyled(&sent, &mut object.keys.iter().map(|(key, _)| key))?;
            route.push(members.iter().position(|(key, _)| *key == sent)?);
            let mut change = change(format!("Renamed the key to {}.", quoted(key)));
            change.path = change.path.map(|path| path + &shown_step(&sent));
            (Edit::Rename((*key).to_owned()), change)
        }
        (RepairKind::DropEmpty, Problem::Type(_) | Problem::Choice(..) | Problem::Scalar(_))
            if is_droppable(finding) =>
        {
            (Edit::Drop, change("Left out an optional key that was empty.".into()))
        }
        _ => return None,
    };
    Some(Fix { route, edit, change })
}

fn decoded(path: String) -> Change {
    Change {
        kind: RepairKind::Type,
        path: Some(path),
        message: "Read the string as the JSON value that it holds.".into(),
    }
}

/// Applies sorted fixes, all of whose routes lead through `value` after `depth` steps.
fn apply(value: &mut Value<'_>, fixes: &[&Fix], depth: usize) {
    let (own, inner) = fixes.split_at(usize::from(fixes[0].route.len() == depth));
    let mut dropped = Vec::new();
    for fixes in inner.chunk_by(|left, right| left.route[depth] == right.route[depth]) {
        let index = fixes[0].route[depth];
        match (&mut *value, &fixes[0].edit, fixes[0].route.len() == depth + 1) {
            (Value::Object(members), Edit::Rename(key), true) => {
                members[index].0 = key.clone().into()
            }
            (_, Edit::Drop, true) => dropped.push(index),
            _ => {}
        }
        match value {
            Value::Object(members) => apply(&mut members[index].1, fixes, depth + 1),
            Value::Array(items) => apply(&mut items[index], fixes, depth + 1),
            _ => {}
        }
    }
    if let Value::Object(members) = value {
        let mut indexes = 0..;
        members
            .retain(|_| indexes.next().is_some_and(|index| dropped.binary_search(&index).is_err()));
    }
    if let [Fix { edit: Edit::Replace(new), .. }] = own {
        *value = new.clone();
    }
}
