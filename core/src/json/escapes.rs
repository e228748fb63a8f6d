//! The escapes in JSON strings.

use std::ops::Range;

use super::{Fault, Syntax};

/// Writes `raw` without its escapes to `out`, and returns the length written. `out` is as long as `raw`.
#[cfg_attr(built_for_size, inline)]
pub(super) fn unescape(raw: &[u8], out: &mut [u8]) -> usize {
    const STRIDE: usize = 64;
    let (mut done, mut length) = (0, 0);
    for_each_escape(raw, |place, character| {
        let (plain, room) = (&raw[done..place.start], &mut out[length..]);
        // A copy of fixed length needs no call to `memcpy`, and the excess is overwritten later.
        match (raw[done..].first_chunk::<STRIDE>(), room.first_chunk_mut()) {
            (Some(stride), Some(room)) if plain.len() <= STRIDE => *room = *stride,
            _ => room[..plain.len()].copy_from_slice(plain),
        }
        length += plain.len() + character.encode_utf8(&mut room[plain.len()..]).len();
        done = place.end;
    });
    out[length..][..raw.len() - done].copy_from_slice(&raw[done..]);
    length + raw.len() - done
}

#[inline(always)]
pub(super) fn for_each_escape(raw: &[u8], mut visit: impl FnMut(Range<usize>, char)) {
    let mut done = 0;
    for at in super::scanner::stops_in(raw) {
        if at >= done {
            let (character, length) = escape(&raw[at..]).expect("the scanner checked it");
            done = at + length;
            visit(at..done, character);
        }
    }
}

/// What each letter stands for after a backslash, and 0 for any other byte.
const SHORT_ESCAPES: [u8; 256] = {
    let (letters, meanings) = (b"\"\\/bfnrt", b"\"\\/\x08\x0C\n\r\t");
    let (mut table, mut at) = ([0; 256], 0);
    while at < letters.len() {
        table[letters[at] as usize] = meanings[at];
        at += 1;
    }
    table
};

/// Each hex digit's value, and -1 for any other byte.
const HEX: [i8; 256] = {
    let (mut values, mut byte) = ([-1; 256], 0);
    while byte < 128 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as i8;
        }
        byte += 1;
    }
    values
};

/// The character that the escape at the start of `bytes` stands for, and the escape's length.
#[inline(always)]
pub(super) fn escape(bytes: &[u8]) -> Result<(char, usize), Fault> {
    let letter = *bytes.get(1).ok_or(Fault::Truncated)?;
    match SHORT_ESCAPES[usize::from(letter)] {
        meaning @ 1..0x80 => Ok((meaning.into(), 2)),
        _ if letter == b'u' => unicode_escape(bytes),
        _ => Err(Fault::Syntax(Syntax::Escape)),
    }
}

#[inline]
fn unicode_escape(bytes: &[u8]) -> Result<(char, usize), Fault> {
    let unit = |at: usize| {
        let digits = bytes.get(at..).and_then(<[u8]>::first_chunk::<4>);
        let whole = digits.map(|digits| {
            digits.iter().fold(0, |unit, &digit| unit << 4 | i32::from(HEX[usize::from(digit)]))
        });
        if let Some(Ok(unit)) = whole.map(u16::try_from) {
            return Ok(unit);
        }
        Err(if bytes[at..].iter().take(4).all(u8::is_ascii_hexdigit) {
            Fault::Truncated
        } else {
            Fault::Syntax(Syntax::Escape)
        })
    };
    let first = unit(2)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Ok((character, 6));
    }
    let second = match &bytes[6..] {
        [b'\\', b'u', ..] => unit(8)?,
        [] | [b'\\'] => return Err(Fault::Truncated),
        _ => return Err(Fault::LoneSurrogate),
    };
    let pair = char::decode_utf16([first, second]).next();
    Ok((pair.and_then(Result::ok).ok_or(Fault::LoneSurrogate)?, 12))
}
