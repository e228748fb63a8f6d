//! The functions that judge a call. Most take a registry and a name, and end with the call's
//! arguments: either JSON text, or `null` and the strings of a recorded value.

use std::cell::RefCell;

use toolvet::json::{Limits, Value};
use toolvet::{Format, Refusal, RepairKind, Repaired, Tool, Vetted};

use crate::State;
use crate::answer::{Answer, DONE, Failure, Held, NOT_PLAIN, Outcome, json, parts};
use crate::boundary::{Arguments, Buffer, Type};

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

/// Checks a string and tokenizes it. The answer is -1 if the arguments differ from the text,
/// and must come from [`parse_value`].
pub(crate) fn parse(
    args: &Arguments<'_>,
    State { name, text, tokenizer, .. }: &mut State,
) -> Outcome {
    let (registry, name) = (args.registry(0)?, args.text(1, name)?);
    let (text, is_ascii) = args.text_and_is_ascii(2, text)?;
    match registry.check_as_written(name, text)? {
        Some(tool) => tokenizer.write(args, text, is_ascii, tool.rank()),
        None => NOT_PLAIN,
    }
}

/// Takes a registry, a name and the strings of a recorded value. The answer is the tool's rank if the
/// value passes as it is, and otherwise -1, whether or not [`parse_value`] would refuse it.
pub(crate) fn check_as_recorded(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (registry, name) = (args.registry(0)?, args.text(1, &mut state.name)?);
    registry.check_value_as_written(name, state.recording.source(args, 2)).map_or(NOT_PLAIN, rank)
}

/// Answers with the arguments as the core has read them.
pub(crate) fn parse_value(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (registry, name) = (args.registry(0)?, args.text(1, &mut state.name)?);
    let call = match args.len() {
        3 => registry.parse(name, args.text(2, &mut state.text)?)?,
        _ => registry.parse_value(name, state.recording.source(args, 3))?,
    };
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
    let (format, kinds) = vet_settings(args, text)?;
    json(vetted(args.registry(0)?.vet(format, args.text(3, text)?, &kinds)?))
}

pub(crate) fn vet_all(args: &Arguments<'_>, State { text, .. }: &mut State) -> Outcome {
    let (format, kinds) = vet_settings(args, text)?;
    let registry = args.registry(0)?;
    json(registry.vet_all(format, args.text(3, text)?, &kinds)?.into_iter().map(vetted).collect())
}

/// Takes a registry, a format and the kinds of repair.
pub(crate) fn stream(args: &Arguments<'_>, State { text, .. }: &mut State) -> Outcome {
    const TYPICAL_BYTES: usize = 4 << 10;
    let (format, kinds) = vet_settings(args, text)?;
    let stream = RefCell::new(args.registry(0)?.stream(format, &kinds)?);
    Ok(Answer::Handle(Held::Stream(stream.into()), TYPICAL_BYTES))
}

/// Takes a stream and an event as JSON text. Most events refuse nothing, and their answer is 0.
pub(crate) fn feed(args: &Arguments<'_>, State { text, .. }: &mut State) -> Outcome {
    let refused = args.stream(0)?.borrow_mut().feed(args.text(1, text)?)?;
    if refused.is_empty() { DONE } else { json(refused.into_iter().map(vetted).collect()) }
}

pub(crate) fn lose_event(args: &Arguments<'_>, _: &mut State) -> Outcome {
    args.stream(0)?.borrow_mut().lose_event();
    DONE
}

pub(crate) fn finish(args: &Arguments<'_>, _: &mut State) -> Outcome {
    json(args.stream(0)?.borrow_mut().finish()?.into_iter().map(vetted).collect())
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

/// Reads the second and the third argument: a format, and the kinds of repair or `null` for none.
pub(crate) fn vet_settings(
    args: &Arguments<'_>,
    buffer: &mut Buffer,
) -> Result<(Format, Vec<RepairKind>), Failure> {
    let format = args.string(1, buffer)?.parse()?;
    Ok((
        format,
        if args.type_of(2) == Type::Absent { Vec::new() } else { repair_kinds(args, buffer)? },
    ))
}

/// Reads the third argument: a JSON list of strings, or `null` for the default kinds.
fn repair_kinds(args: &Arguments<'_>, buffer: &mut Buffer) -> Result<Vec<RepairKind>, Failure> {
    let kind = |kind: &Value<'_>| kind.as_str().unwrap_or_default().parse();
    Ok(match Value::parse(args.text(2, buffer)?, Limits::NONE)? {
        Value::Null => RepairKind::DEFAULT.into(),
        kinds => kinds.items().iter().map(kind).collect::<Result<_, Refusal>>()?,
    })
}
