//! The operations of `toolvet-host`, all through one function.

use std::rc::Rc;

use toolvet::Registry;
use toolvet::json::Value;
use toolvet_host::{Operand, VALUE_LIMITS};

use crate::State;
use crate::answer::{Answer, Failure, Held, Outcome, json};
use crate::boundary::{Arguments, Type};

/// Takes the name of an operation, and then its operands.
pub(crate) fn perform(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let registry = |index| (args.type_of(index) == Type::Handle).then(|| args.registry(index));
    let registries: Vec<_> =
        (1..args.len()).map(|index| registry(index).transpose()).collect::<Result<_, _>>()?;
    let operands: Vec<_> = (1..)
        .zip(&registries)
        .map(|(index, registry)| operand(args, index, registry, state))
        .collect::<Result<_, _>>()?;
    let operation = args.string(0, &mut state.name)?;
    match toolvet_host::perform(&operation, &operands)? {
        toolvet_host::Answer::Json(value) => json(value),
        toolvet_host::Answer::Registry(registry) => {
            let bytes = estimated_bytes(&registry, operation == "view", &operands);
            Ok(Answer::Handle(Held::Registry(registry.into()), bytes))
        }
    }
}

/// An array stands for the value that was recorded last, and holds its strings.
fn operand<'a>(
    args: &Arguments<'_>,
    index: usize,
    registry: &'a Option<Rc<Registry>>,
    State { text, recording, .. }: &mut State,
) -> Result<Operand<'a>, Failure> {
    if let Some(registry) = registry {
        return Ok(Operand::Registry(registry));
    }
    Ok(match args.type_of(index) {
        Type::Absent => Operand::Absent,
        Type::Array => Operand::Value(Value::read(recording.source(args, index), VALUE_LIMITS)),
        Type::Handle | Type::Other => Operand::Text(args.text(index, text)?.to_vec().into()),
    })
}

/// The estimate for a catalog errs on the high side, since schemas may be compiled on first use.
fn estimated_bytes(registry: &Registry, is_view: bool, operands: &[Operand<'_>]) -> usize {
    let length =
        |operand: &Operand<'_>| if let Operand::Text(text) = operand { text.len() } else { 0 };
    let text: usize = operands.iter().map(length).sum();
    match is_view {
        true => 1024 + 8 * text + registry.ranks(),
        false => 4 * text + (16 << 10) * (registry.ranks() + 4),
    }
}

/// Whether two registries can hand out the same `Tool` objects.
pub(crate) fn shares_tools(args: &Arguments<'_>, _: &mut State) -> Outcome {
    Ok(Answer::Number(args.registry(0)?.shares_tools_with(&*args.registry(1)?).into()))
}
