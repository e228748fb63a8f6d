//! The rules that the walk and the explanation both follow, each written once.

mod applicable;
mod integers;
mod members;
mod undeclared;

pub(super) use self::integers::write_integers_plainly;
pub(super) use self::undeclared::{Owner, has_undeclared_key, undeclared_keys};
