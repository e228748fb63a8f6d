//! Turns the sure readings of what the explanation finds into edits.

use foldhash::HashSet;
use smallvec::smallvec;

use super::{Change, RepairKind};
use crate::budget::Budget;
use crate::check::Check;
use crate::check::edits::Edit;
use crate::check::explain::{self, Finding, PathStep, Problem};
use crate::check::readings::{KeyReading, Misplaced, Reading, is_droppable, unquote};
use crate::json::{Limits, Value};
use crate::schema::{Object, Subschema};
use crate::sort::Arrange;
use crate::text::{escaped_up_to, quoted};

pub(super) struct Fix {
    /// The index of each item or member on the way to the value.
    pub(super) route: Vec<usize>,
    pub(super) edit: Edit,
    pub(super) change: Change,
}

impl Fix {
    /// A round makes only the fixes of its earliest stage. A key is moved once the objects around
    /// it are mended, and it is dropped only when nothing else can help.
    fn stage(&self) -> u8 {
        match (&self.edit, self.change.kind) {
            (_, RepairKind::DropUnknown) => 3,
            (Edit::Move(_), _) => 2,
            (Edit::Unwrap, _) => 1,
            _ => 0,
        }
    }
}

/// A kind of repair, its edit, and the edit in words.
type Remedy = (RepairKind, Edit, String);

pub(super) struct Fixer<'c> {
    check: &'c Check<'c>,
    kinds: &'c [RepairKind],
    budget: &'c Budget,
    /// What is left for the values in strings, each of which could hold nearly `max_values`.
    limits: Limits,
}

impl<'c> Fixer<'c> {
    pub(super) fn new(check: &'c Check<'c>, kinds: &'c [RepairKind], budget: &'c Budget) -> Self {
        Self { check, kinds, budget, limits: *check.limits }
    }

    /// One round's fixes: at most one for each value, in the order of the document.
    pub(super) fn fixes(mut self, arguments: &Value<'_>) -> Vec<Fix> {
        if self.kinds.iter().all(|kind| matches!(kind, RepairKind::Name | RepairKind::Syntax)) {
            return Vec::new();
        }
        if !matches!(arguments, Value::Object(_)) {
            let remedy = self.not_object(arguments);
            return Vec::from_iter(remedy.and_then(|remedy| self.fix(remedy, None)));
        }
        let findings = explain::find(&self.check.schema.shape, arguments, usize::MAX, self.budget);
        let mut fixes = Vec::new();
        for finding in findings.iter().filter(|finding| !finding.is_guess) {
            let remedy = self.remedy(arguments, finding);
            fixes.extend(remedy.and_then(|remedy| self.fix(remedy, Some(finding))));
        }
        let is_about_key = |own: &Finding<'_, '_>| matches!(own.problem, Problem::Unknown { .. });
        if fixes.is_empty() && !findings.iter().any(is_about_key) {
            fixes = self.supply_missing_keys(arguments, &findings);
        }
        let stage = fixes.iter().map(Fix::stage).min();
        fixes.retain(|fix| Some(fix.stage()) == stage && self.budget.spend(0).is_ok());
        fixes.arrange_by(|left, right| left.route.cmp(&right.route));
        fixes.dedup_by(|later, earlier| later.route == earlier.route);
        fixes
    }

    /// The fix, if its kind is asked for. With no finding, it is for the arguments as a whole.
    fn fix(&mut self, remedy: Remedy, finding: Option<&Finding<'_, '_>>) -> Option<Fix> {
        let (kind, edit, message) = remedy;
        if let Edit::Replace(value @ (Value::Array(_) | Value::Object(_))) = &edit {
            let added = value.descendants().count() - 1;
            self.limits.max_values = self.limits.max_values.saturating_sub(added);
        }
        self.kinds.contains(&kind).then(|| Fix {
            route: finding.map(Finding::route).unwrap_or_default(),
            edit,
            change: Change {
                kind,
                path: Some(finding.map(Finding::pointer).unwrap_or_default()),
                message,
            },
        })
    }

    fn not_object(&self, arguments: &Value<'_>) -> Option<Remedy> {
        if *arguments == Value::Null || *arguments == Value::Array(Vec::new()) {
            let edit = Edit::Replace(Value::Object(Vec::new()));
            return Some((RepairKind::Shape, edit, "Read it as no arguments.".into()));
        }
        unquote(arguments, self.limits)
            .filter(|inner| matches!(inner, Value::Object(_)))
            .map(decode)
    }

    fn remedy(&self, root: &Value<'_>, finding: &Finding<'_, '_>) -> Option<Remedy> {
        let root_key = finding.key().filter(|_| finding.path.len() == 1);
        let wraps_arguments = root_key == Some("") && !finding.value.members().is_empty();
        let is_ignored = root_key.is_some_and(|key| self.check.options.key_policy.ignores(key));
        match &finding.problem {
            Problem::Unknown { .. } | Problem::Name(_) if is_ignored && !wraps_arguments => {
                let kind = self.either(RepairKind::Key, RepairKind::DropUnknown);
                Some((kind, Edit::Drop, "Left out a key that the client adds by itself.".into()))
            }
            Problem::Unknown { objects, siblings, .. } => {
                self.unknown_key(root, finding, objects, siblings)
            }
            Problem::Type(_) | Problem::Choice(..) | Problem::Scalar(_)
                if is_droppable(&self.check.schema.shape, finding) =>
            {
                let kind = match finding.value {
                    Value::Null => self.either(RepairKind::DropNull, RepairKind::DropEmpty),
                    _ => RepairKind::DropEmpty,
                };
                Some((kind, Edit::Drop, "Left out an optional key that was empty.".into()))
            }
            _ => self.wrong_value(finding),
        }
    }

    /// The one of two kinds that is asked for, where both would make the same edit.
    fn either(&self, first: RepairKind, second: RepairKind) -> RepairKind {
        if self.kinds.contains(&first) { first } else { second }
    }

    fn wrong_value(&self, finding: &Finding<'_, '_>) -> Option<Remedy> {
        Some(match Reading::of(&self.check.schema.shape, finding, self.limits, self.budget)? {
            Reading::Quoted(inner) => decode(inner),
            Reading::Digits => (
                RepairKind::Type,
                Edit::Replace(finding.value.to_json().into()),
                "Wrote the integer as a string.".into(),
            ),
            Reading::Restyled(word) => (
                RepairKind::Enum,
                Edit::Replace(word.to_owned().into()),
                "Respelt the value as the schema lists it.".into(),
            ),
            Reading::Item => (RepairKind::Shape, Edit::Enlist, "Put the item in an array.".into()),
            Reading::SelfWrapped => unwrap(),
        })
    }

    fn unknown_key(
        &self,
        root: &Value<'_>,
        finding: &Finding<'_, '_>,
        objects: &[&Object],
        siblings: &Value<'_>,
    ) -> Option<Remedy> {
        let uses_keys = [RepairKind::Key, RepairKind::Shape, RepairKind::DropUnknown];
        self.kinds.iter().find(|kind| uses_keys.contains(kind))?;
        let key = match KeyReading::of(self.check, root, finding, objects, siblings, self.budget) {
            Ok(KeyReading::Restyled { declared, is_sure: true }) => {
                let message = format!("Renamed the key to {}.", quoted(declared));
                return Some((RepairKind::Key, Edit::Rename(declared.into()), message));
            }
            Ok(KeyReading::Unknown(key)) => key,
            _ => return None,
        };
        if key.is_surplus {
            let message = "Left out a key that the schema does not declare.".into();
            return Some((RepairKind::DropUnknown, Edit::Drop, message));
        }
        let location = match key.misplaced.filter(|_| key.is_sure)? {
            Misplaced::Flattened { location, .. } => location,
            Misplaced::Elsewhere { mut homes, .. } => homes.pop()?,
            _ => return Some(unquote(finding.value, self.limits).map_or_else(unwrap, decode)),
        };
        let message = format!("Moved the value to {}.", escaped_up_to(&location.pointer(), 400));
        Some((RepairKind::Shape, Edit::Move(location), message))
    }

    /// Where the option `undeclared` lets a key pass, only the absence of a required one shows that
    /// it is misnamed or misplaced. The undeclared keys of such an object are then read too.
    fn supply_missing_keys(&mut self, root: &Value<'_>, findings: &[Finding<'_, '_>]) -> Vec<Fix> {
        let (mut fixes, mut seen) = (Vec::new(), HashSet::default());
        for finding in findings.iter().filter(|finding| !finding.is_guess) {
            let Problem::Missing { object, .. } = finding.problem else { continue };
            let siblings = finding.value;
            if object.is_open || !seen.insert(std::ptr::from_ref(siblings)) {
                continue;
            }
            for (index, (key, value)) in siblings.members().iter().enumerate() {
                if object.keys.get(key).is_some() || self.budget.spend(Budget::MEMO).is_err() {
                    continue;
                }
                let mut path = finding.path.clone();
                path.push(PathStep::key(index, key, Subschema::ANY));
                let objects = smallvec![object];
                let problem = Problem::Unknown { keyword: "undeclared", objects, siblings };
                let stray = Finding { path, value, problem, is_guess: false };
                let remedy = self.unknown_key(root, &stray, &[object], siblings);
                let remedy = remedy.filter(|(kind, ..)| *kind != RepairKind::DropUnknown);
                fixes.extend(remedy.and_then(|remedy| self.fix(remedy, Some(&stray))));
            }
        }
        fixes
    }
}

fn decode(inner: Value<'static>) -> Remedy {
    let message = "Read the string as the JSON value that it holds.".into();
    (RepairKind::Type, Edit::Replace(inner), message)
}

fn unwrap() -> Remedy {
    (RepairKind::Shape, Edit::Unwrap, "Took the keys out of their wrapper.".into())
}
