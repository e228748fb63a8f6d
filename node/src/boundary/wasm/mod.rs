//! The boundary of the WebAssembly module, whose other side is `lib/wasm/instance.js`.
//!
//! JavaScript writes a call's arguments to the slots, and passes their count. The function returns
//! its number, or else one of the codes below, and then the rest of its answer is in the slots.
//! A panic is a trap, after which JavaScript drops the whole instance.

mod arguments;
mod seeds;
mod slots;

use std::cell::RefCell;

pub(crate) use arguments::{Arguments, Buffer, Recorded, Tokens};
use toolvet_host::Error;

use crate::State;
use crate::answer::{Answer, Failure, Held, Outcome, parts};

const TEXT: i32 = -2;
const HANDLE: i32 = -3;
const REFUSAL: i32 = -4;
const MISUSE: i32 = -5;

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
    /// The strings of the last answer, which JavaScript reads after the function has returned.
    static ANSWER: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

macro_rules! export {
    ($($way:ident $name:literal => $function:path,)*) => {$(
        const _: () = {
            #[unsafe(export_name = $name)]
            extern "C" fn export(count: usize) -> i32 {
                run(count, $function)
            }
        };
    )*};
}
functions!(export);

#[inline(always)]
fn run(count: usize, function: impl Fn(&Arguments<'_>, &mut State) -> Outcome) -> i32 {
    let outcome = STATE.with_borrow_mut(|state| {
        let outcome = function(&Arguments::new(count), state);
        state.shrink();
        outcome
    });
    match outcome {
        Ok(Answer::Number(number)) => number,
        other => answer(other),
    }
}

#[inline(never)]
fn answer(outcome: Outcome) -> i32 {
    let (code, strings) = match outcome {
        Ok(Answer::Number(number)) => return number,
        Ok(Answer::Handle(held, _)) => {
            slots::set(0, Box::into_raw(Box::new(held)).cast(), 0);
            return HANDLE;
        }
        Ok(Answer::Text(text)) => (TEXT, vec![text]),
        Err(Failure::Error(Error::Misuse(message))) => (MISUSE, vec![message.into()]),
        Err(Failure::Error(error)) => (REFUSAL, parts(&error).into()),
        Err(Failure::Boundary) => unreachable!("the package has passed a malformed call"),
    };
    for (index, string) in strings.iter().enumerate() {
        slots::set(index, string.as_ptr(), string.len());
    }
    ANSWER.set(strings);
    code
}

/// Frees what a handle stands for.
///
/// # Safety
/// `held` came in an answer of this instance, and is not used again.
#[unsafe(export_name = "dropHandle")]
unsafe extern "C" fn drop_handle(held: *mut Held) {
    // SAFETY: as above.
    drop(unsafe { Box::from_raw(held) });
}
