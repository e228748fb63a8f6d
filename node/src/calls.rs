//! The functions that judge a call. Each takes a registry and a name, and ends with the arguments:
//! JSON text or, if they are on the tape, `null` and its held strings.

use toolvet::json::{Limits, Value};
use toolvet::{Refusal, RepairKind, Repaired, Vetted};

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

/// `check` on a string, and its outline. It answers -1 if `repair` must rewrite the text.
pub(crate) fn parse(given: &Arguments<'_>, scratch: &mut Scratch) -> Outcome {
    let (name, text) = (given.text(1, &mut scratch.name)?, given.text(2, &mut scratch.text)?);
    match given.registry(0)?.check_as_written(name, text)? {
        Some(tool) => outline::write(given, scratch, tool.rank()),
        None => Ok(Answer::Number(-1)),
    }
}

pub(crate) fn parse_value(given: &Arguments<'_>, Scratch { name, .. }: &mut Scratch) -> Outcome {
    let registry = given.registry(0)?;
    let call = registry.parse_value(given.text(1, name)?, Tape::new(given, 2))?;
    json(Value::object([("tool", reference(call.tool)), ("arguments", call.arguments)]))
}

/// The kinds of repair come before the arguments.
pub(crate) fn repair(given: &Arguments<'_>, Scratch { name, text, .. }: &mut Scratch) -> Outcome {
    let (registry, name) = (given.registry(0)?, given.text(1, name)?);
    let kinds = repair_kinds(&given.word(2)?)?;
    json(repaired(match given.has(4) {
        false => registry.repair(name, given.text(3, text)?, &kinds)?,
        true => registry.repair_value(name, Tape::new(given, 4), &kinds)?,
    }))
}

pub(crate) fn vet(given: &Arguments<'_>, Scratch { text: call, .. }: &mut Scratch) -> Outcome {
    let (format, kinds) = (given.word(1)?.parse()?, repair_kinds(&given.word(2)?)?);
    json(vetted(given.registry(0)?.vet(format, given.text(3, call)?, &kinds)?))
}

pub(crate) fn vet_all(given: &Arguments<'_>, Scratch { text, .. }: &mut Scratch) -> Outcome {
    let (format, kinds) = (given.word(1)?.parse()?, repair_kinds(&given.word(2)?)?);
    let registry = given.registry(0)?;
    let all = registry.vet_all(format, given.text(3, text)?, &kinds)?;
    json(all.into_iter().map(vetted).collect::<Value<'_>>())
}

fn vetted(vetted: Vetted<'_>) -> Value<'_> {
    match vetted {
        Vetted::Run(call) => repaired(call),
        Vetted::Refuse { refusal, reply, id, .. } => Value::object([
            ("id", id),
            ("error", parts(&refusal).into_iter().collect()),
            ("reply", reply),
        ]),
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

fn repaired<'a>(Repaired { tool, arguments, changes, id, .. }: Repaired<'a, 'a>) -> Value<'a> {
    let changes = changes.iter().map(|change| change.to_value().into_owned()).collect();
    Value::object([
        ("id", id),
        ("tool", reference(tool)),
        ("arguments", arguments),
        ("changes", changes),
    ])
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
