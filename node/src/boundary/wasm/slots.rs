//! The table through which arguments and answers cross, and the memory that JavaScript fills.
//! `lib/wasm/slots.js` has the same numbers.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::cell::Cell;
use std::ptr::null;

// The slots before these are for arguments, and then for the answer.
pub(super) const RECORDING: usize = 8;
pub(super) const TOKENS: usize = 9;
pub(super) const FETCHED: usize = 10;

// What an argument is. Any other tag is something that no function takes.
pub(super) const ABSENT: u32 = 0;
pub(super) const TEXT: u32 = 1;
pub(super) const HANDLE: u32 = 2;
pub(super) const ARRAY: u32 = 3;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Slot {
    pub(super) tag: u32,
    pub(super) start: *const u8,
    /// In bytes.
    pub(super) length: usize,
}

thread_local! {
    static SLOTS: [Cell<Slot>; FETCHED + 1] =
        const { [const { Cell::new(Slot { tag: ABSENT, start: null(), length: 0 }) }; _] };
}

#[inline(always)]
pub(super) fn get(index: usize) -> Slot {
    SLOTS.with(|slots| slots[index].get())
}

pub(super) fn set(index: usize, start: *const u8, length: usize) {
    SLOTS.with(|slots| slots[index].set(Slot { tag: ABSENT, start, length }));
}

#[unsafe(export_name = "slots")]
extern "C" fn address() -> *const Cell<Slot> {
    SLOTS.with(|slots| slots.as_ptr())
}

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes.max(1), align_of::<f64>()).expect("JavaScript limits the size")
}

/// Room for text or for tokens.
#[unsafe(no_mangle)]
extern "C" fn allocate(bytes: usize) -> *mut u8 {
    // SAFETY: the size is not zero.
    let start = unsafe { alloc(layout(bytes)) };
    if start.is_null() { handle_alloc_error(layout(bytes)) } else { start }
}

/// # Safety
/// `start` came from [`allocate`] with the same size, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn release(start: *mut u8, bytes: usize) {
    // SAFETY: as above.
    unsafe { dealloc(start, layout(bytes)) };
}

/// Whether this UTF-8 has U+FFFD, which JavaScript's encoder writes for half of a surrogate pair.
///
/// # Safety
/// The bytes are in memory from [`allocate`].
#[unsafe(export_name = "hasReplacement")]
unsafe extern "C" fn has_replacement(start: *const u8, length: usize) -> bool {
    // SAFETY: as above.
    let bytes = unsafe { std::slice::from_raw_parts(start, length) };
    let from = |skipped| bytes.get(skipped..).unwrap_or_default();
    // With no early exit, the loop is vectorised.
    let triples = bytes.iter().zip(from(1)).zip(from(2));
    triples.fold(false, |found, ((&a, &b), &c)| found | (a == 0xEF) & (b == 0xBF) & (c == 0xBD))
}
