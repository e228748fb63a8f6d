//! JSON Pointers (RFC 6901), exact and of any length. `text::shown_step` writes them for messages.

use std::borrow::Cow;

/// Appends one step, slash included.
pub(crate) fn push_step(pointer: &mut String, key: &str) {
    pointer.push('/');
    // With no early exit, the search is vectorised.
    if key.bytes().fold(false, |any, byte| any | matches!(byte, b'~' | b'/')) {
        return pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
    }
    pointer.push_str(key);
}

/// The key or the index that one step stands for.
pub(crate) fn unescape_step(step: &str) -> Cow<'_, str> {
    if step.contains('~') { step.replace("~1", "/").replace("~0", "~").into() } else { step.into() }
}
