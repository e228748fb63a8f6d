//! The functions that judge a call. Each takes a registry and a name, and ends with the arguments:
//! JSON text, or the two arrays of a tape.

use toolvet::json::{Limits, Value};
use toolvet::{Change, Refusal, RepairKind, Repaired, Vetted};

use crate::answer::{Answer, Failure, Outcome, json, parts, rank, reference};
use crate::napi::{Arguments, Buffers};
use crate::tape::Tape;

pub(crate) fn resolve(given: &Arguments<'_>, [name, _]: &mut Buffers) -> Outcome {
    rank(given.registry(0)?.resolve(given.text(1, name)?)?)
}

pub(crate) fn has(given: &Arguments<'_>, [name, _]: &mut Buffers) -> Outcome {
    Ok(Answer::Number(given.registry(0)?.contains(given.text(1, name)?).into()))
}

#[inline(always)]
pub(crate) fn check(given: &Arguments<'_>, [name, text]: &mut Buffers) -> Outcome {
    let (registry, name) = (given.registry(0)?, given.text(1, name)?);
    rank(match given.has(3) {
        false => registry.check(name, given.text(2, text)?)?,
        true => registry.check_value(name, Tape::new(given.tape(2)?))?,
    })
}

pub(crate) fn check_result(given: &Arguments<'_>, [name, text]: &mut Buffers) -> Outcome {
    let (registry, name) = (given.registry(0)?, given.text(1, name)?);
    rank(match given.has(3) {
        false => registry.check_result_json(name, given.text(2, text)?)?,
        true => registry.check_result(name, Tape::new(given.tape(2)?))?,
    })
}

pub(crate) fn parse(given: &Arguments<'_>, [name, text]: &mut Buffers) -> Outcome {
    let (registry, name) = (given.registry(0)?, given.text(1, name)?);
    let call = match given.has(3) {
        false => registry.parse(name, given.text(2, text)?)?,
        true => registry.parse_value(name, Tape::new(given.tape(2)?))?,
    };
    json(Value::object([("tool", reference(call.tool)), ("arguments", call.arguments)]))
}

/// The kinds of repair come before the arguments.
pub(crate) fn repair(given: &Arguments<'_>, [name, text]: &mut Buffers) -> Outcome {
    let (registry, name) = (given.registry(0)?, given.text(1, name)?);
    let kinds = repair_kinds(&given.word(2)?)?;
    repaired(match given.has(4) {
        false => registry.repair(name, given.text(3, text)?, &kinds)?,
        true => registry.repair_value(name, Tape::new(given.tape(3)?), &kinds)?,
    })
}

pub(crate) fn vet(given: &Arguments<'_>, [_, call]: &mut Buffers) -> Outcome {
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
pub(crate) fn render(given: &Arguments<'_>, [snapshot, id]: &mut Buffers) -> Outcome {
    let refusal = Refusal::from_snapshot(given.text(0, snapshot)?).ok_or(NO_REFUSAL)?;
    let id = Value::parse(given.text(2, id)?, Limits::NONE)?;
    json(refusal.render(given.word(1)?.parse()?, id))
}

/// The refusal that this is the JSON of.
pub(crate) fn restore(given: &Arguments<'_>, [fields, _]: &mut Buffers) -> Outcome {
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
