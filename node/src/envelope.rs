//! Finds the calls in an envelope that `lib/envelope.js` has written, with their arguments held aside.
//!
//! Each function takes what `vet` does. It tokenizes a list of each call's id, its name and the index
//! of its arguments. The answer is -1 unless every call is plainly sound apart from its name and its
//! arguments, and JavaScript then passes the whole to `vet`.

use std::borrow::Cow;

use toolvet::json::Value;
use toolvet::{Call, Registry};

use crate::State;
use crate::answer::{NOT_PLAIN, Outcome};
use crate::boundary::Arguments;
use crate::calls::vet_settings;

pub(crate) fn find_call(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (registry, (format, _)) = (args.registry(0)?, vet_settings(args, &mut state.text)?);
    let call = Call::one(format, args.text(3, &mut state.text)?);
    match call.as_ref().ok().and_then(|call| parts(&registry, call)) {
        Some(parts) => state.tokenizer.write_list(args, parts),
        None => NOT_PLAIN,
    }
}

pub(crate) fn find_calls(args: &Arguments<'_>, state: &mut State) -> Outcome {
    let (registry, (format, _)) = (args.registry(0)?, vet_settings(args, &mut state.text)?);
    let Ok(calls) = Call::all_in(format, args.text(3, &mut state.text)?) else { return NOT_PLAIN };
    match calls.iter().map(|call| parts(&registry, call)).collect::<Option<Vec<_>>>() {
        Some(parts) => state.tokenizer.write_list(args, parts.into_iter().flatten()),
        None => NOT_PLAIN,
    }
}

fn parts<'a>(registry: &Registry, call: &'a Call<'_>) -> Option<[Value<'a>; 3]> {
    registry.check_envelope(call).ok()?;
    let index = call.arguments().strip_prefix(b"[")?.strip_suffix(b"]")?;
    let index: i64 = str::from_utf8(index).ok()?.parse().ok()?;
    let name = match call.name(registry.separator()) {
        Cow::Borrowed(name) => str::from_utf8(name).ok()?.into(),
        Cow::Owned(name) => String::from_utf8(name).ok()?.into(),
    };
    Some([call.id(), Value::String(name), index.into()])
}
