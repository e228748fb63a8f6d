//! The C ABI: converts between C's types and the engine's, and does nothing else.
//!
//! The doc comments on exports are the text of `toolvet.h`. What callers promise of their pointers
//! is stated once, at the top of that header, which comes from `cbindgen.toml`.

#![allow(unsafe_code, reason = "exports are unmangled, and read the text that C points to")]
#![allow(non_camel_case_types, reason = "the types have their names in C")]

#[macro_use]
mod boundary;

// In the order of the header. The blank lines keep rustfmt from sorting them.
mod registry;

mod checks;

mod vet;

mod stream;

mod catalog;
mod tool;

mod call;
mod error;
mod issue;
mod status;
mod text;

use std::ffi::c_char;

/// The version of the library that is linked, to compare with `TOOLVET_VERSION`. It is static.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
