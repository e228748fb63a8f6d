//! The functions that judge a call. Each takes a registry and a name, and ends with the arguments:
//! JSON text or, if they are on the tape, `null` and its held strings.

use toolvet::json::{Limits, Value};
use toolvet::{Change, Refusal, RepairKind, Repaired, Vetted};

use crate::answer::{Answer, Failure, Outcome, json, parts, rank, reference};
use crate::napi::{Arguments, Scratch};
use crate::outline;
use crate::tape::Tape;

pub(crate) fn resolve(given: &Arguments<'_>, Scratch { name, .. }: &mut Scratch) -> Outcome {
    rank(given.registry(0)?.resolve(given.text(1, name)?)?)
}

pub(crate) fn has(given: &Arguments<'_>, Scratch { name, .. }: &mut Scratch) -> Outcome {
    Ok(Answer::Number(given.registry(0)?.contains(given.text(1, name)?).into()))
}

#[inline(always)]
pub(crate) fn check(given: &Arguments<'_>, Scratch { name, text, .. }: &mut Scratch) -> Outcome {
    let (registry, name) = (given.registry(0)?, given.text(1, name)?);
    rank(match given.has(3) {
        false => registry.check(name, given.text(2, text)?)?,
        true => registry.check_value(name, Tape::new(given, 3))?,
    })
}

pub(crate) fn check_result(
    given: &Arguments<'_>,
    Scratch { name, text, .. }: &mut Scratch,
) -> Outcome {
    let (registry, name) = (given.registry(0)?, given.text(1, name)?);
    rank(match given.has(3) {
        false => registry.check_result_json(name, given.text(2, text)?)?,
        true => registry.check_result(name, Tape::new(given, 3))?,
    })
}

/// `check` on a string, and its outline.
pub(crate) fn parse(given: &Arguments<'_>, scratch: &mut Scratch) -> Outcome {
    let (name, text) = (given.text(1, &mut scratch.name)?, given.text(2, &mut scratch.text)?);
    let rank = given.registry(0)?.check(name, text)?.rank();
    outline::write(given, scratch, rank)
}

pub(crate) fn parse_value(given: &Arguments<'_>, Scratch { name, .. }: &mut Scratch) -> Outcome {
    let call = given.registry(0)?.parse_value(given.text(1, name)?, Tape::new(given, 2))?;
    json(Value::object([("tool", reference(call.tool)), ("arguments", call.arguments)]))
}

/// The kinds of repair come before the arguments.
pub(crate) fn repair(given: &Arguments<'_>, Scratch { name, text, .. }: &mut Scratch) -> Outcome {
    let (registry, name) = (given.registry(0)?, given.text(1, name)?);
    let kinds = repair_kinds(&given.word(2)?)?;
    repaired(match given.has(4) {
        false => registry.repair(name, given.text(3, text)?, &kinds)?,
        true => registry.repair_value(name, Tape::new(given, 4), &kinds)?,
    })
}

pub(crate) fn vet(given: &Arguments<'_>, Scratch { text: call, .. }: &mut Scratch) -> Outcome {
    let (format, kinds) = (given.word(1)?.parse()?, repair_kinds(&given.word(2)?)?);
    match given.registry(0)?.vet(format, given.text(3, call)?, &kinds)? {
        Vetted::Run(call) => repaired(call),
        Vetted::Refuse { refusal, reply } => json(Value::object([
            ("error", parts(&refusal).into_iter().collect()),
            ("reply", reply),
        ])),
    }
}

/// Takes a refusal's snapshot, a format, and an id as JSON.
pub(crate) fn render(
    given: &Arguments<'_>,
    Scratch { name: snapshot, text: id, .. }: &mut Scratch,
) -> Outcome {
    let refusal = Refusal::from_snapshot(given.text(0, snapshot)?).ok_or(NO_REFUSAL)?;
    let id = Value::parse(given.text(2, id)?, Limits::NONE)?;
    json(refusal.render(given.word(1)?.parse()?, id))
}

/// The refusal that this is the JSON of.
pub(crate) fn restore(
    given: &Arguments<'_>,
    Scratch { name: fields, .. }: &mut Scratch,
) -> Outcome {
    Err(Refusal::from_json(given.text(0, fields)?).ok_or(NO_REFUSAL)?.into())
}

const NO_REFUSAL: Failure =
    Failure::Type(c"These are not the fields of one of toolvet's refusals.");

fn repaired(Repaired { tool, arguments, changes, .. }: Repaired<'_, '_>) -> Outcome {
    let changes = changes.iter().map(Change::to_value).collect();
    json(Value::object([("tool", reference(tool)), ("arguments", arguments), ("changes", changes)]))
}

/// From a JSON list of strings, or `null` for the default ones.
fn repair_kinds(json: &str) -> Result<Vec<RepairKind>, Refusal> {
    match Value::parse(json.as_bytes(), Limits::NONE)? {
        Value::Null => Ok(RepairKind::DEFAULT.into()),
        kinds => {
            kinds.items().iter().map(|kind| kind.as_str().unwrap_or_default().parse()).collect()
        }
    }
}
