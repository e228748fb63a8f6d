//! Finds the end of a short string that has escapes or is not ASCII, and checks it on the way. On so
//! little text, `std`, simdutf8 and the scanner's own loop branch on each such character. That cannot
//! be predicted, and costs more than a step of an automaton for each byte.

// A state is the place of its six bits in a row of `NEXT`, so that a step is one shift.
const FAILED: u64 = 0;
const BETWEEN_CHARACTERS: u64 = 6;
const NEEDS_ONE: u64 = 12;
const NEEDS_TWO: u64 = 18;
const NEEDS_THREE: u64 = 24;
const AFTER_E0: u64 = 30;
const AFTER_ED: u64 = 36;
const AFTER_F0: u64 = 42;
const AFTER_F4: u64 = 48;
const AFTER_BACKSLASH: u64 = 54;

/// JSON's commonest escapes, and then UTF-8 by table 3-7 of the Unicode Standard.
const fn step(state: u64, byte: u8) -> u64 {
    match (state, byte) {
        (BETWEEN_CHARACTERS, b'\\') => AFTER_BACKSLASH,
        (AFTER_BACKSLASH, b'"' | b'\\' | b'/' | b'n' | b'r' | b't') => BETWEEN_CHARACTERS,
        (_, ..b' ' | b'"') => FAILED,
        (BETWEEN_CHARACTERS, ..0x80) | (NEEDS_ONE, 0x80..=0xBF) => BETWEEN_CHARACTERS,
        (BETWEEN_CHARACTERS, 0xC2..=0xDF) | (NEEDS_TWO, 0x80..=0xBF) => NEEDS_ONE,
        (BETWEEN_CHARACTERS, 0xE0) => AFTER_E0,
        (BETWEEN_CHARACTERS, 0xED) => AFTER_ED,
        (BETWEEN_CHARACTERS, 0xE1..=0xEF) | (NEEDS_THREE, 0x80..=0xBF) => NEEDS_TWO,
        (BETWEEN_CHARACTERS, 0xF0) => AFTER_F0,
        (BETWEEN_CHARACTERS, 0xF1..=0xF3) => NEEDS_THREE,
        (BETWEEN_CHARACTERS, 0xF4) => AFTER_F4,
        (AFTER_E0, 0xA0..=0xBF) | (AFTER_ED, 0x80..=0x9F) => NEEDS_ONE,
        (AFTER_F0, 0x90..=0xBF) | (AFTER_F4, 0x80..=0x8F) => NEEDS_TWO,
        _ => FAILED,
    }
}

/// For each byte, the [`step`] from each state.
const NEXT: [u64; 256] = {
    let (mut rows, mut byte) = ([0; 256], 0);
    while byte < rows.len() {
        let mut state = BETWEEN_CHARACTERS;
        while state <= AFTER_BACKSLASH {
            rows[byte] |= step(state, byte as u8) << state;
            state += 6;
        }
        byte += 1;
    }
    rows
};

/// The place of the string's closing quote, and whether there is an escape before it. `None` if the
/// string goes on, or has a rarer escape or a fault.
#[inline(always)]
pub(super) fn closing_quote(bytes: &[u8]) -> Option<(usize, bool)> {
    let (mut state, mut escaped) = (BETWEEN_CHARACTERS, false);
    for (at, &byte) in bytes.iter().enumerate() {
        let next = NEXT[usize::from(byte)].wrapping_shr(state as u32);
        if next & 63 == FAILED {
            return (state & 63 == BETWEEN_CHARACTERS && byte == b'"').then_some((at, escaped));
        }
        (state, escaped) = (next, escaped | (byte == b'\\'));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::closing_quote;

    #[test]
    fn agrees_with_serde_json() {
        // Only the first two bytes of a character or an escape have rules of their own.
        let ends =
            [*b"aa", *b"\x80a", *b"\xBFa", *b"\xC0a", *b"\x80\x80", *b"\xBF\xBF", *b"\x80\xC0"];
        for (start, end) in
            (0..=u16::MAX).flat_map(|start| ends.map(|end| (start.to_le_bytes(), end)))
        {
            let text = [&b"\""[..], &start, &end, b"\" "].concat();
            let mut strings = serde_json::Deserializer::from_slice(&text).into_iter::<String>();
            let is_taken = strings.next().unwrap().is_ok() && !matches!(&start, b"\\b" | b"\\f");
            let inside = is_taken.then(|| &text[1..strings.byte_offset() - 1]);
            let expected = inside.map(|inside| (inside.len(), inside.contains(&b'\\')));
            assert_eq!(closing_quote(&text[1..]), expected, "{text:x?}");
        }
    }
}
