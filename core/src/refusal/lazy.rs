//! A refusal's fields, which may not have been worked out yet.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use super::{Fields, Refusal};

type Explain = Box<dyn FnOnce() -> Refusal + Send>;

pub(super) enum LazyFields {
    Ready(Box<Fields>),
    /// What `Explain` holds, the arguments included, is dropped once it has run.
    Deferred(Box<LazyLock<Refusal, Explain>>),
}

impl Refusal {
    /// A refusal of arguments that is explained when more than its kind is first read, so that a
    /// caller who asks only whether a call may run does not pay for why not.
    pub(crate) fn deferred(explain: impl FnOnce() -> Self + Send + 'static) -> Self {
        Self(LazyFields::Deferred(Box::new(LazyLock::new(Box::new(explain)))))
    }
}

impl From<Box<Fields>> for LazyFields {
    fn from(fields: Box<Fields>) -> Self {
        Self::Ready(fields)
    }
}

impl Deref for LazyFields {
    type Target = Fields;

    fn deref(&self) -> &Fields {
        match self {
            Self::Ready(fields) => fields,
            Self::Deferred(refusal) => &refusal.0,
        }
    }
}

impl DerefMut for LazyFields {
    fn deref_mut(&mut self) -> &mut Fields {
        match self {
            Self::Ready(fields) => fields,
            Self::Deferred(refusal) => &mut refusal.0,
        }
    }
}

// A panic while explaining poisons the lock, so no half-made fields are ever seen.
impl std::panic::UnwindSafe for LazyFields {}
impl std::panic::RefUnwindSafe for LazyFields {}

impl Clone for LazyFields {
    fn clone(&self) -> Self {
        Self::Ready(Box::new(Fields::clone(self)))
    }
}

impl PartialEq for LazyFields {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for LazyFields {}
