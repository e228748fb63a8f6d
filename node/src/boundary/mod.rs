//! The way from JavaScript into a Rust function and back. All of this crate's `unsafe` is here.
//!
//! There is one way for each engine, and both give the functions the same types:
//!
//! - `Arguments`: those of one call.
//! - `Buffer`: room for a string that the engine has to copy.
//! - `Recorded` and `Tokens`: the arrays of tokens that come in and that go out.
#![allow(unsafe_code, reason = "calls to and from JavaScript")]

#[cfg_attr(not(target_family = "wasm"), path = "addon/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "wasm/mod.rs")]
mod engine;

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

pub(crate) use engine::{Arguments, Buffer, Recorded, Tokens};
use toolvet::{Registry, Stream};
use toolvet_host::Error;

use crate::answer::{Failure, Held};

/// The most bytes that a buffer keeps between calls.
const MAX_KEPT_BYTES: usize = 4 << 20;

const NOT_TEXT: Error =
    Error::Misuse("A tool's name, and JSON text, must be a string or a Uint8Array.");
const NOT_REGISTRY: Error = Error::Misuse("This is not one of toolvet's registries.");

/// What an argument is, as far as the functions tell them apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    /// `null` or `undefined`.
    Absent,
    Handle,
    Array,
    /// Text, or something that no function takes.
    Other,
}

impl Arguments<'_> {
    #[inline(always)]
    pub(crate) fn registry(&self, index: usize) -> Result<Rc<Registry>, Failure> {
        match self.held(index) {
            Some(Held::Registry(registry)) => Ok(registry),
            _ => Err(NOT_REGISTRY.into()),
        }
    }

    pub(crate) fn stream(&self, index: usize) -> Result<Rc<RefCell<Stream>>, Failure> {
        match self.held(index) {
            Some(Held::Stream(stream)) => Ok(stream),
            _ => Err(Error::Misuse("This is not one of toolvet's streams.").into()),
        }
    }

    /// Like [`text`](Self::text), for the name of a format or of an operation.
    pub(crate) fn string<'a>(
        &'a self,
        index: usize,
        buffer: &'a mut Buffer,
    ) -> Result<Cow<'a, str>, Failure> {
        let text = self.text(index, buffer)?;
        Ok(str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::Borrowed))
    }
}
