//! The arguments of one call from JavaScript, which has copied them into the module's memory.

use std::marker::PhantomData;
use std::slice;

use super::slots::{self, FETCHED, RECORDING, Slot, TOKENS};
use crate::answer::{Failure, Held};
use crate::boundary::{MAX_KEPT_BYTES, NOT_TEXT, Type};

#[link(wasm_import_module = "toolvet")]
unsafe extern "C" {
    /// Puts one of the recorded value's strings in the slot [`FETCHED`].
    safe fn fetch(item: u32);
}

/// What a slot points to stays as it is until the call returns, except for [`FETCHED`].
pub(crate) struct Arguments<'call> {
    count: usize,
    call: PhantomData<&'call ()>,
}

impl Arguments<'_> {
    #[inline(always)]
    pub(super) fn new(count: usize) -> Self {
        Self { count, call: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn slot(&self, index: usize, tag: u32) -> Option<Slot> {
        (index < self.count).then(|| slots::get(index)).filter(|slot| slot.tag == tag)
    }

    /// The elements that JavaScript has written for a slot. Any bits are a valid number.
    #[inline(always)]
    fn elements<T>(&self, slot: Slot) -> &[T] {
        // SAFETY: the slot points to memory from `allocate`, of at least its length.
        unsafe { slice::from_raw_parts(slot.start.cast(), slot.length / size_of::<T>()) }
    }

    pub(crate) fn type_of(&self, index: usize) -> Type {
        match slots::get(index).tag {
            slots::ABSENT => Type::Absent,
            slots::HANDLE => Type::Handle,
            slots::ARRAY => Type::Array,
            _ => Type::Other,
        }
    }

    #[inline(always)]
    pub(crate) fn held(&self, index: usize) -> Option<Held> {
        // SAFETY: JavaScript passes only this instance's handles, and drops none that it can reach.
        self.slot(index, slots::HANDLE).map(|slot| unsafe { &*slot.start.cast::<Held>() }.clone())
    }

    /// The bytes of a string or of a `Uint8Array`. Half of a surrogate pair is passed on, for the
    /// engine to refuse.
    #[inline(always)]
    pub(crate) fn text(&self, index: usize, _: &mut Buffer) -> Result<&[u8], Failure> {
        Ok(self.elements(self.slot(index, slots::TEXT).ok_or(NOT_TEXT)?))
    }

    #[inline(always)]
    pub(crate) fn text_and_is_ascii(
        &self,
        index: usize,
        buffer: &mut Buffer,
    ) -> Result<(&[u8], bool), Failure> {
        self.text(index, buffer).map(|text| (text, text.is_ascii()))
    }

    /// Reads one string of the call's only array into `buffer`, and says whether it is there.
    pub(crate) fn read_item(&self, _index: usize, item: u32, buffer: &mut Buffer) -> bool {
        fetch(item);
        let slot = slots::get(FETCHED);
        buffer.0.clear();
        (slot.tag == slots::TEXT).then(|| buffer.0.extend_from_slice(self.elements(slot))).is_some()
    }
}

/// Room for a string that has been fetched. Arguments are read where JavaScript has put them.
#[derive(Default)]
pub(crate) struct Buffer(Vec<u8>);

impl Buffer {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn shrink(&mut self) {
        if self.0.capacity() > MAX_KEPT_BYTES {
            *self = Self::default();
        }
    }
}

/// The tokens of a recorded value.
#[derive(Default)]
pub(crate) struct Recorded;

impl Recorded {
    #[inline(always)]
    pub(crate) fn get<'a>(&self, args: &'a Arguments<'_>) -> &'a [i32] {
        args.elements(slots::get(RECORDING))
    }
}

/// Where the tokenizer writes.
#[derive(Default)]
pub(crate) struct Tokens;

impl Tokens {
    #[inline(always)]
    pub(crate) fn get_mut(&mut self, _: &Arguments<'_>) -> &mut [f64] {
        let Slot { start, length, .. } = slots::get(TOKENS);
        // SAFETY: as in `elements`. Nothing else reads this slot during a call.
        unsafe { slice::from_raw_parts_mut(start.cast_mut().cast(), length / size_of::<f64>()) }
    }
}
