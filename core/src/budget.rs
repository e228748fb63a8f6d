//! The work that one call may cost. It is counted, not timed, so every machine answers alike.

use std::cell::Cell;

/// The budget has run out: the call could not be checked, which is not to say that it is wrong.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Exhausted;

/// Units of work spent. One unit is about a byte through one step of a pattern.
#[derive(Debug, Default)]
pub(crate) struct Budget(Cell<u64>);

impl Budget {
    pub(crate) const LIMIT: u64 = 200_000_000;
    /// The price of looking at one value.
    pub(crate) const STEP: usize = 8;
    /// The price of remembering one verdict, which bounds memory too.
    pub(crate) const MEMO: usize = 256;

    pub(crate) const fn new() -> Self {
        Self(Cell::new(0))
    }

    /// A budget for a job that may cost less than a call: all but `units` are spent already.
    pub(crate) fn with_room_for(units: usize) -> Self {
        Self(Cell::new(Self::LIMIT.saturating_sub(units as u64)))
    }

    #[inline]
    pub(crate) fn spend(&self, units: usize) -> Result<(), Exhausted> {
        self.0.set(self.0.get().saturating_add(units as u64));
        (self.0.get() <= Self::LIMIT).then_some(()).ok_or(Exhausted)
    }

    pub(crate) fn spent(&self) -> u64 {
        self.0.get()
    }

    pub(crate) fn exhaust(&self) -> Exhausted {
        self.0.set(u64::MAX);
        Exhausted
    }

    pub(crate) fn reset(&self) {
        self.0.set(0);
    }
}
