//! The rules that the walk and the explanation both follow, each written once.

mod applicable;
mod integers;
mod members;
mod undeclared;
mod unions;
mod unique;

pub(super) use self::integers::write_integers_plainly;
pub(super) use self::members::SeenKeys;
pub(super) use self::undeclared::{Owner, has_undeclared_key, undeclared_keys};
pub(super) use self::unions::Selector;
pub(super) use self::unique::Digests;
