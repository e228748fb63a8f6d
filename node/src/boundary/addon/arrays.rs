//! The typed arrays that JavaScript shares with the addon. Asking Node for an array's address costs
//! more than a whole call into the addon, so JavaScript passes them only when they change.

use napi::bindgen_prelude::{Float64Array, Int32Array};

use super::Arguments;
use crate::State;
use crate::answer::{DONE, Outcome};

/// The tokens of a recorded value.
#[derive(Default)]
pub(crate) struct Recorded(Option<Int32Array>);

impl Recorded {
    #[inline(always)]
    pub(crate) fn get(&self, _: &Arguments<'_>) -> &[i32] {
        self.0.as_deref().unwrap_or_default()
    }
}

pub(super) fn share_recording(args: &Arguments<'_>, state: &mut State) -> Outcome {
    state.recording.tokens = Recorded(Some(args.get(0)?));
    DONE
}

/// Where the tokenizer writes.
#[derive(Default)]
pub(crate) struct Tokens(Option<Float64Array>);

impl Tokens {
    #[inline(always)]
    pub(crate) fn get_mut(&mut self, _: &Arguments<'_>) -> &mut [f64] {
        // SAFETY: only the package has the array, and no JavaScript runs during a call.
        self.0.as_mut().map_or(&mut [], |array| unsafe { array.as_mut() })
    }
}

pub(super) fn share_tokens(args: &Arguments<'_>, state: &mut State) -> Outcome {
    state.tokenizer.tokens = Tokens(Some(args.get(0)?));
    DONE
}
