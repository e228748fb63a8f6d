//! Which faults a kind of repair might cure. Each answer errs towards yes, so that a call is never
//! given up on too early. A new kind that is unsure of a finding must answer yes too.

use crate::budget::Budget;
use crate::check::explain::{Counted, Expected, Finding, Problem};
use crate::check::readings::{KeyReading, NULL_WORDS, spellings};
use crate::check::{Check, RepairKind};
use crate::json::{Fault, Member, Syntax, Value};
use crate::schema::{Kinds, Object};
use crate::text::same_key_but_for_style;

/// No string that is longer than this is taken for the name of a tool.
const LONGEST_NAME: usize = 256;

/// The repairs that may yet be tried on arguments of which `root` has come.
pub(super) struct Cures<'c> {
    pub(super) check: &'c Check<'c>,
    pub(super) repairs: &'c [RepairKind],
    /// Whether the arguments are converted from a provider's listed form first.
    pub(super) is_converted: bool,
    pub(super) root: &'c Value<'c>,
    pub(super) budget: &'c Budget,
}

/// Whether some repair changes values or keys, and not only the name or the spelling of the text.
pub(super) fn changes_values(repairs: &[RepairKind]) -> bool {
    repairs.iter().any(|kind| !matches!(kind, RepairKind::Name | RepairKind::Syntax))
}

/// Whether some repair might read a text that has this fault.
pub(super) fn may_cure_text(repairs: &[RepairKind], fault: Fault) -> bool {
    use Syntax::{Comment, ExpectedColon, ExpectedComma, ExpectedKey, NotUtf8, Number};
    let Fault::Syntax(syntax) = fault else { return false };
    repairs.contains(&RepairKind::Syntax)
        && !matches!(
            syntax,
            Comment | ExpectedColon | ExpectedComma | ExpectedKey | NotUtf8 | Number
        )
}

impl Cures<'_> {
    /// Whether some repair might remove the finding. `is_open` says that its value is not whole.
    pub(super) fn may_cure(&self, finding: &Finding<'_, '_>, is_open: bool) -> bool {
        use RepairKind::{DropEmpty, DropNull, DropUnknown, Enum, Key, Name, Shape, Syntax, Type};
        let (shape, value) = (&self.check.schema.shape, finding.value);
        let (possible, text) = (finding.possible(shape), value.as_str());
        let is_container = matches!(value, Value::Array(_) | Value::Object(_));
        if self.is_converted && may_be_listed_form(finding, possible, is_open) {
            return true;
        }
        self.repairs.iter().any(|kind| match (kind, &finding.problem) {
            (Name | Syntax, _) => false,
            // A change to any part of a value can cure these.
            (_, Problem::Repeat(_) | Problem::Count(Counted::Properties, ..)) => true,
            (_, Problem::Choice(..)) if is_container => true,
            (Type, Problem::Unknown { .. } | Problem::Name(_)) => false,
            (Type, _) => match text {
                Some(text) => {
                    possible.without(Kinds::STRING) != Kinds::NONE && may_hold_value(text, is_open)
                }
                None => matches!(value, Value::Number(_)) && possible.meets(Kinds::STRING),
            },
            (Key, Problem::Unknown { objects, .. }) => finding.key().is_none_or(|key| {
                let mut declared = objects.iter().flat_map(|object| object.keys.iter());
                self.check.options.key_policy.ignores(key)
                    || declared.any(|(declared, _)| same_key_but_for_style(declared, key))
            }),
            (Key, problem) => matches!(problem, Problem::Missing { .. } | Problem::Name(_)),
            (Enum, Problem::Type(subschemas) | Problem::Choice(_, subschemas))
                if matches!(value, Value::Bool(_)) =>
            {
                let expected = Expected::of(shape, subschemas);
                spellings(*value == Value::Bool(true), &expected).next().is_some()
            }
            (Enum, Problem::Choice(_, subschemas)) => text.is_some_and(|text| {
                Expected::of(shape, subschemas)
                    .words()
                    .any(|word| same_key_but_for_style(word, text))
            }),
            (Enum, _) => false,
            (Shape, _) if self.may_be_copy_of_call() => true,
            (Shape, Problem::Unknown { objects, .. }) => {
                may_wrap(value, is_open) || self.may_belong_elsewhere(finding, objects)
            }
            (Shape, Problem::Type(_) | Problem::Choice(..)) => {
                possible.meets(Kinds::ARRAY) || matches!(value, Value::Object(_))
            }
            (Shape, Problem::Scalar(_)) => false,
            (Shape, Problem::Count(_, _, place)) => place.is_lt(),
            (Shape, _) => true,
            (DropNull, _) => *value == Value::Null,
            (DropEmpty, _) => {
                let begins_null = |text| NULL_WORDS.iter().any(|word| word.starts_with(text));
                *value == Value::Null || text.is_some_and(begins_null)
            }
            (DropUnknown, problem) => matches!(problem, Problem::Unknown { .. } | Problem::Name(_)),
        })
    }

    /// Whether the schema has a place for the unknown key, even one that is taken for now.
    fn may_belong_elsewhere(&self, finding: &Finding<'_, '_>, objects: &[&Object]) -> bool {
        let nothing = Value::Object(Vec::new());
        match KeyReading::of(self.check, &nothing, finding, objects, &nothing, self.budget) {
            Ok(KeyReading::Unknown(key)) => key.misplaced.is_some(),
            Ok(_) => false,
            Err(_) => true,
        }
    }

    /// Whether the arguments may turn out to be `{"name": TOOL, "arguments": ...}` or the like.
    fn may_be_copy_of_call(&self) -> bool {
        let is_name =
            |(_, value): &Member<'_>| value.as_str().is_some_and(|name| name.len() <= LONGEST_NAME);
        let is_arguments =
            |(key, value): &Member<'_>| may_wrap(value, true) && !self.check.declares(key);
        match self.root.members() {
            [] => true,
            [only] => is_name(only) || is_arguments(only),
            [first, second] => {
                is_name(first) && is_arguments(second) || is_arguments(first) && is_name(second)
            }
            _ => false,
        }
    }
}

/// Whether a dialect might have asked for what the tool's own schema refuses: another key, `null` for
/// no value, an object that stands for `null`, or JSON in a string.
fn may_be_listed_form(finding: &Finding<'_, '_>, possible: Kinds, is_open: bool) -> bool {
    match (&finding.problem, finding.value) {
        (Problem::Count(Counted::Items, ..), _) => false,
        (Problem::Type(_) | Problem::Choice(..) | Problem::Scalar(_), value) => match value {
            Value::Bool(_) | Value::Number(_) => false,
            Value::String(text) => {
                possible.meets(Kinds::OBJECT | Kinds::ARRAY)
                    || text.trim_start().starts_with('"')
                    || may_hold_value(text, is_open)
            }
            _ => true,
        },
        _ => true,
    }
}

/// Whether a value might be an object around arguments, or a string that holds one.
fn may_wrap(value: &Value<'_>, is_open: bool) -> bool {
    let text = value.as_str().map(str::trim_start);
    matches!(value, Value::Object(_))
        || text.is_some_and(|text| text.starts_with('{') || is_open && text.is_empty())
}

/// Whether a string, or one that begins so, might be read as a value of another type.
fn may_hold_value(text: &str, is_open: bool) -> bool {
    let text = text.trim();
    let is_word = |word: &&str| match word.get(..text.len()) {
        Some(start) => start.eq_ignore_ascii_case(text) && (is_open || text.len() == word.len()),
        None => false,
    };
    text.starts_with(['{', '[', '('])
        || text.bytes().all(is_in_numeral)
        || ["true", "false", "null", "none"].iter().any(is_word)
}

pub(super) fn is_in_numeral(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E')
}
