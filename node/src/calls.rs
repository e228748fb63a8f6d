//! The functions that judge a call. Most take a registry and a name, and end with the call's
//! arguments: either JSON text, or `null` and the referenced strings of a recorded value.

use toolvet::json::{Limits, Value};
use toolvet::{Refusal, RepairKind, Repaired, Tool, Vetted};

use crate::State;
use crate::answer::{Answer, Failure, Outcome, json, parts};
use crate::boundary::{Arguments, Buffer};

pub(crate) fn resolve(args: &Arguments<'_>, State { name, .. }: &mut State) -> Outcome {
    rank(args.registry(0)?.resolve(args.text(1, name)?)?)
}

pub(crate) fn has(args: &Arguments<'_>, State { name, .. }: &mut State) -> Outcome {
    Ok(Answer::Number(args.registry(0)?.contains(args.text(1, name)?).into()))
}

#[inline(always)]
pub(crate) fn check(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (registry, name) = (args.registry(0)?, args.text(1, &mut state.name)?);
    rank(match args.len() {
        3 => registry.check(name, args.text(2, &mut state.text)?)?,
        _ => registry.check_value(name, state.recording.source(args, 3))?,
    })
}

pub(crate) fn check_result(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (registry, name) = (args.registry(0)?, args.text(1, &mut state.name)?);
    rank(match args.len() {
        3 => registry.check_result_json(name, args.text(2, &mut state.text)?)?,
        _ => registry.check_result(name, state.recording.source(args, 3))?,
    })
}

/// Checks a string and tokenizes it. The answer is -1 if `repair` must rewrite the text first.
pub(crate) fn parse(
    args: &Arguments<'_>,
    State { name, text, tokenizer, .. }: &mut State,
) -> Outcome {
    match args.registry(0)?.check_as_written(args.text(1, name)?, args.text(2, text)?)? {
        Some(tool) => tokenizer.write(text, tool.rank()),
        None => Ok(Answer::Number(-1)),
    }
}

pub(crate) fn parse_value(
    args: &Arguments<'_>,
    State { name, recording, .. }: &mut State,
) -> Outcome {
    let registry = args.registry(0)?;
    let call = registry.parse_value(args.text(1, name)?, recording.source(args, 2))?;
    json(Value::object([("tool", reference(call.tool)), ("arguments", call.arguments)]))
}

/// The kinds of repair come before the call's arguments.
pub(crate) fn repair(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (registry, name) = (args.registry(0)?, args.text(1, &mut state.name)?);
    let kinds = repair_kinds(args, &mut state.text)?;
    json(repaired(match args.len() {
        4 => registry.repair(name, args.text(3, &mut state.text)?, &kinds)?,
        _ => registry.repair_value(name, state.recording.source(args, 4), &kinds)?,
    }))
}

/// Takes a registry, a format, the kinds of repair, and a provider's call as JSON text.
pub(crate) fn vet(args: &Arguments<'_>, State { text, .. }: &mut State) -> Outcome {
    let (format, kinds) = (args.string(1, text)?.parse()?, repair_kinds(args, text)?);
    json(vetted(args.registry(0)?.vet(format, args.text(3, text)?, &kinds)?))
}

pub(crate) fn vet_all(args: &Arguments<'_>, State { text, .. }: &mut State) -> Outcome {
    let (format, kinds) = (args.string(1, text)?.parse()?, repair_kinds(args, text)?);
    let registry = args.registry(0)?;
    json(registry.vet_all(format, args.text(3, text)?, &kinds)?.into_iter().map(vetted).collect())
}

/// A tool's rank is its index in the catalog, under which JavaScript keeps its `Tool` object.
#[inline(always)]
fn rank(tool: &Tool) -> Outcome {
    Ok(Answer::Number(tool.rank() as i32))
}

/// The rank that finds a tool's object, and the name that makes it on first use.
fn reference(tool: &Tool) -> Value<'_> {
    Value::Array(vec![(tool.rank() as i64).into(), tool.listed_name().into()])
}

fn vetted(vetted: Vetted<'_>) -> Value<'_> {
    match vetted {
        Vetted::Run(call) => repaired(call),
        Vetted::Refuse { refusal, reply, id, .. } => Value::object([
            ("id", id),
            ("error", parts(&refusal.into()).into_iter().collect()),
            ("reply", reply),
        ]),
    }
}

fn repaired<'a>(Repaired { tool, arguments, changes, id, .. }: Repaired<'a, 'a>) -> Value<'a> {
    let changes = changes.iter().map(|change| change.to_value().into_owned()).collect();
    Value::object([
        ("id", id),
        ("tool", reference(tool)),
        ("arguments", arguments),
        ("changes", changes),
    ])
}

/// Reads the third argument: a JSON list of strings, or `null` for the default kinds.
fn repair_kinds(args: &Arguments<'_>, buffer: &mut Buffer) -> Result<Vec<RepairKind>, Failure> {
    let kind = |kind: &Value<'_>| kind.as_str().unwrap_or_default().parse();
    Ok(match Value::parse(args.text(2, buffer)?, Limits::NONE)? {
        Value::Null => RepairKind::DEFAULT.into(),
        kinds => kinds.items().iter().map(kind).collect::<Result<_, Refusal>>()?,
    })
}
