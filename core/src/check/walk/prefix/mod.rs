//! Finds the faults that the start of a call's arguments already shows, whatever may follow.

mod cures;
mod cursor;

use std::cmp::Ordering;

use self::cures::Cures;
use self::cursor::Prefix;
use super::{SHALLOW, Verdict, Walk};
use crate::budget::Budget;
use crate::check::explain::{self, Counted, Expected, Finding, Problem};
use crate::check::{Check, Failure, Issue, MAX_ISSUES, RepairKind, issues};
use crate::json::{Scanner, Source, Value, read};
use crate::schema::{Applicator, Kinds, Node, Shape, Subschema, Undeclared, Violation};

/// How many findings are searched for one that is certain.
const MAX_FINDINGS: usize = 256;
/// From this many bytes on, a text is read into a value only if the walk leaves some doubt.
const LONG: usize = 4 << 10;
/// A fault in this many of a long text's last bytes may be left for the next check to find.
const TAIL: usize = 256;

/// How much of a call's arguments has come, if some continuation of it may pass.
pub(crate) struct Viable {
    /// Whether the text is a whole object, so that nothing which follows can improve it.
    pub(crate) is_whole: bool,
}

const OPEN: Result<Viable, Failure> = Ok(Viable { is_whole: false });

impl Check<'_> {
    /// Fails if no arguments that begin with `text` can pass, as they are or after `repairs`. Once
    /// `budget` is spent, it finds only faults of the JSON itself. `reword` is given if the
    /// arguments are in a provider's listed form, and are converted before they are checked.
    pub(crate) fn prefix(
        &self,
        text: &[u8],
        repairs: &[RepairKind],
        reword: Option<impl Fn(Issue, &Value<'_>) -> Issue>,
        budget: &Budget,
    ) -> Result<Viable, Failure> {
        if text.len() >= LONG && self.is_sound_up_to_tail(text, budget) {
            return OPEN;
        }
        let Some(mut cursor) = Prefix::new(text) else { return OPEN };
        let value = match read(&mut cursor, *self.limits) {
            Ok(value) => value,
            Err(error) if cures::may_cure_text(repairs, error.fault) => return OPEN,
            Err(error) => return Err(Failure::Unreadable(error)),
        };
        match &value {
            Value::Object(_) if cursor.open_values == 0 => return Ok(Viable { is_whole: true }),
            Value::Object(_) => {}
            // The advice for a string depends on all that it holds.
            Value::Array(_) if !cures::changes_values(repairs) => {
                let (kind, is_object_in_string) = (value.kind(), false);
                return Err(Failure::NotObject { kind, is_object_in_string });
            }
            _ => return OPEN,
        }
        let shape = &self.schema.shape;
        let mut findings = explain::find(shape, &value, MAX_FINDINGS, budget);
        let is_open = |finding: &Finding<'_, '_>| is_open(&value, cursor.open_values, finding);
        findings.retain(|finding| !is_open(finding) || outlasts_growth(shape, finding));
        let is_converted = reword.is_some();
        let may_change = is_converted || cures::changes_values(repairs);
        let cures = Cures { check: self, repairs, is_converted, root: &value, budget };
        if may_change || findings.is_empty() || !self.refutes(text, budget) {
            findings.retain(|finding| {
                is_unconditional(shape, &value, finding, may_change)
                    && !cures.may_cure(finding, is_open(finding))
            });
        }
        if findings.is_empty() || budget.spend(0).is_err() {
            return OPEN;
        }
        let shown =
            findings.iter().take(MAX_ISSUES + 1).map(|one| issues::issue(self, &value, one));
        Err(Failure::Invalid(match reword {
            Some(reword) => shown.map(|issue| reword(issue, &value)).collect(),
            None => shown.collect(),
        }))
    }

    /// Whether the walk gets to where `text` is cut off, and has nothing to object to on the way.
    fn is_sound_up_to_tail(&self, text: &[u8], budget: &Budget) -> bool {
        let shape = &self.schema.shape;
        // The walk counts items and keys only at a container's end.
        let limits_count = |node: &Node| node.array.length.max.min(node.object.size.max) < u64::MAX;
        if shape.nodes().any(limits_count) || budget.spend(0).is_err() {
            return false;
        }
        let (verdict, walk) = self.walk_on(text, budget);
        let has_doubt = walk.undecided || walk.notes.keys_in_doubt || walk.has_unusual_key;
        verdict == Verdict::NeedsFullRead && !has_doubt && text.len() - walk.source.mark() <= TAIL
    }

    /// Whether the walk stops at a fault before it reaches the end of `text`. It would take the
    /// same steps on any longer text.
    fn refutes(&self, text: &[u8], budget: &Budget) -> bool {
        // The `1` at the end of a text may become `15`.
        let settled = &text[..text.len()
            - text.iter().rev().take_while(|&&byte| cures::is_in_numeral(byte)).count()];
        self.walk_on(settled, budget).0 == Verdict::Refuted
    }

    /// The verdict on `text`, and the walk as it has stopped.
    fn walk_on<'t>(&self, text: &'t [u8], budget: &Budget) -> (Verdict, Walk<'_, Scanner<'t>>) {
        let mut walk = Walk::new(Scanner::new(text), &self.schema.shape, *self.limits, SHALLOW);
        let verdict = walk.run(self.role);
        _ = budget.spend(usize::try_from(walk.budget.spent()).unwrap_or(usize::MAX));
        (verdict, walk)
    }
}

/// Whether the finding is about one of the `open_values` that the text ends inside: the root, its
/// last member, that one's last, and so on.
fn is_open(root: &Value<'_>, open_values: usize, finding: &Finding<'_, '_>) -> bool {
    fn last<'v, 'a>(value: &&'v Value<'a>) -> Option<&'v Value<'a>> {
        value.items().last().or(value.members().last().map(|(_, member)| member))
    }
    let mut open = std::iter::successors(Some(root), last).take(open_values);
    open.any(|value| std::ptr::addr_eq(value, finding.value))
}

/// Whether a finding about an open value holds for all that the value can grow into.
fn outlasts_growth(shape: &Shape, finding: &Finding<'_, '_>) -> bool {
    if let (Problem::Choice(_, subschemas), Some(text)) = (&finding.problem, finding.value.as_str())
    {
        // Separators are not counted, since a repair may take them out.
        let letters = text.bytes().filter(u8::is_ascii_alphanumeric).count();
        return Expected::of(shape, subschemas).words().all(|word| word.len() < letters);
    }
    matches!(
        finding.problem,
        Problem::Type(_)
            | Problem::Unknown { .. }
            | Problem::Name(_)
            | Problem::Count(Counted::Items | Counted::Properties, _, Ordering::Greater)
            | Problem::Scalar(Violation::Length(_, Ordering::Greater))
    )
}

/// Whether just one subschema applies at each step to the finding, whatever the rest of the
/// arguments holds. If they `may_change`, a key that is not allowed may be renamed or dropped.
fn is_unconditional(
    shape: &Shape,
    root: &Value<'_>,
    finding: &Finding<'_, '_>,
    may_change: bool,
) -> bool {
    let is_about_key = matches!(finding.problem, Problem::Unknown { .. } | Problem::Name(_));
    // Such a key is refused only while the key that it resembles has not come.
    if is_about_key
        && shape.key_policy.as_ref().is_some_and(|policy| policy.undeclared == Undeclared::NearMiss)
    {
        return false;
    }
    let (mut subschema, mut value) = (shape.root, root);
    for (depth, step) in finding.path.iter().enumerate() {
        let Some(node) = sole_node(shape, subschema, value) else { return false };
        let object = &node.object;
        (subschema, value) = match step.key.map(|key| object.keys.get(key)) {
            None => (node.array.subschema(step.index), &value.items()[step.index]),
            Some(_) if !object.patterns.is_empty() => return false,
            Some(_) if is_about_key && depth + 1 == finding.path.len() => return shape.trusted,
            Some(_) if may_change && object.names != Subschema::ANY => return false,
            Some(None) if may_change && !object.keys.is_empty() => return false,
            Some(property) => (
                property.map_or(object.additional, |property| property.subschema),
                &value.members()[step.index].1,
            ),
        };
    }
    let is_wrong_type = matches!(finding.problem, Problem::Type(_) | Problem::Choice(..))
        && !shape.possible(subschema).meets(Kinds::of_kind(value.kind()));
    shape.trusted && (is_wrong_type || sole_node(shape, subschema, value).is_some())
}

/// The one node that has all that `subschema` asks of a value of this type, if there is one.
fn sole_node<'s>(
    shape: &'s Shape,
    mut subschema: Subschema,
    value: &Value<'_>,
) -> Option<&'s Node> {
    loop {
        let node = shape.node(subschema).unwrap_or(Node::any());
        let kinds = Kinds::of_kind(value.kind());
        (node.deferred.is_empty() && node.possible.meets(kinds)).then_some(())?;
        subschema = match &node.applicators[..] {
            [] => return Some(node),
            _ if !node.own_unchecked.contains(kinds) => return None,
            [Applicator::All(inner)] => *inner,
            [Applicator::Union(union)] => union.only[value.kind() as usize]?,
            _ => return None,
        };
    }
}
