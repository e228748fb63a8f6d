//! The arrays that JavaScript and the addon both see. Asking Node for an array's address costs
//! more than a whole crossing, so each is mounted once.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use napi_sys::{self as sys, TypedarrayType, napi_env, napi_ref};

use super::arguments::slice;
use super::{Arguments, Scratch, output};
use crate::answer::{Answer, Failure, Outcome};

const TAPE_TEXT: usize = 0;
const TAPE_TOKENS: usize = 1;
const OUTLINE: usize = 2;

/// Each array is the package's own, so nothing detaches it or writes to it during a call.
#[derive(Default)]
pub(super) struct Shared([Cell<Mounted>; 3]);

#[derive(Default, Clone, Copy)]
struct Mounted {
    /// Keeps the array alive.
    reference: Option<napi_ref>,
    start: *mut c_void,
    length: usize,
}

/// Takes a slot's number and the array for it.
pub(crate) fn mount(given: &Arguments<'_>, _: &mut Scratch) -> Outcome {
    let slot = given.offset(0)?;
    let kind =
        if slot == TAPE_TEXT { TypedarrayType::uint8_array } else { TypedarrayType::float64_array };
    let (start, length) = given.typed_array(1, kind, null_mut())?;
    let slot = given.instance.shared.0.get(slot).ok_or(Failure::Node)?;
    // SAFETY: the value is live.
    let reference =
        output(|out| unsafe { sys::napi_create_reference(given.env, given.values[1], 1, out) })?;
    slot.replace(Mounted { reference: Some(reference), start, length }).release(given.env);
    Ok(Answer::Number(0))
}

impl Mounted {
    fn release(self, env: napi_env) {
        if let Some(reference) = self.reference {
            // SAFETY: the reference is `env`'s, and has been taken out of its slot.
            unsafe { sys::napi_delete_reference(env, reference) };
        }
    }
}

impl Shared {
    pub(super) fn release_all(&self, env: napi_env) {
        self.0.iter().for_each(|slot| slot.take().release(env));
    }
}

impl Arguments<'_> {
    #[inline(always)]
    pub(crate) fn tape(&self) -> (&[u8], &[f64]) {
        let [text, tokens] =
            [TAPE_TEXT, TAPE_TOKENS].map(|slot| self.instance.shared.0[slot].get());
        // SAFETY: `mount` has checked the element types. No call that reads the tape changes it.
        unsafe { (slice(text.start, text.length), slice(tokens.start, tokens.length)) }
    }

    #[inline(always)]
    pub(crate) fn outline(&self) -> &[Cell<f64>] {
        let outline = self.instance.shared.0[OUTLINE].get();
        // SAFETY: `mount` has checked the element type, and a cell has its content's layout.
        unsafe { slice(outline.start, outline.length) }
    }
}
