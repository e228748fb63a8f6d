//! The rules for objects, arrays and unions, each written once for all that need it: the walk, the
//! explanation and `parse`.

mod applicable;
mod integers;
mod members;
mod undeclared;
mod unions;
mod unique;

pub(super) use self::integers::{has_integer_as_float, write_integers_plainly};
pub(super) use self::members::SeenKeys;
pub(super) use self::undeclared::{Owner, has_undeclared_key, undeclared_keys};
pub(super) use self::unions::Selector;
pub(super) use self::unique::Digests;
