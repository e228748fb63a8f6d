//! `toolvet_text`.

use std::ffi::c_char;

use toolvet::json::Value;

use crate::boundary::{free, lend};

/// Text that the caller owns.
pub struct toolvet_text {
    /// The text, and then NUL.
    terminated: String,
}

impl toolvet_text {
    pub(crate) fn new(text: impl AsRef<str>) -> Self {
        Self { terminated: [text.as_ref(), "\0"].concat() }
    }

    /// Takes over a string that may be long, without a copy if it has room.
    pub(crate) fn owning(text: String) -> Self {
        Self { terminated: text + "\0" }
    }

    pub(crate) fn json(value: Value<'_>) -> Self {
        Self::owning(value.to_json())
    }

    pub(crate) fn len(&self) -> usize {
        self.terminated.len() - 1
    }

    pub(crate) fn as_ptr(&self) -> *const c_char {
        self.terminated.as_ptr().cast()
    }
}

/// The text itself.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_text_data(
    text: Option<&toolvet_text>,
    len: Option<&mut usize>,
) -> *const c_char {
    lend(text, len, |text| text)
}

/// Frees the text.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_text_free(text: Option<Box<toolvet_text>>) {
    free(text);
}
