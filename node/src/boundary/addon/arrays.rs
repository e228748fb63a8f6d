//! The typed arrays that JavaScript shares with the addon. Asking Node for an array's address costs
//! more than a whole call into the addon, so JavaScript passes them only when they change.

use napi::bindgen_prelude::{Float64Array, Uint8Array};

use super::Arguments;
use crate::State;
use crate::answer::{DONE, Outcome};

/// The text and the tokens of a recorded value.
#[derive(Default)]
pub(crate) struct Recorded(Option<(Uint8Array, Float64Array)>);

impl Recorded {
    #[inline(always)]
    pub(crate) fn get(&self, _: &Arguments<'_>) -> Option<(&[u8], &[f64])> {
        self.0.as_ref().map(|(text, tokens)| (&**text, &**tokens))
    }
}

pub(super) fn share_recording(args: &Arguments<'_>, state: &mut State) -> Outcome {
    state.recording.arrays = Recorded(Some((args.get(0)?, args.get(1)?)));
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
