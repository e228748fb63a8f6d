//! How single characters look to a reader, by Unicode's security data (UTS #39).

use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

/// Lower-case letters that pass for Latin ones at a glance, though UTS #39 maps them elsewhere.
const GLANCES: [(&str, &str); 3] =
    [("ктмнвпиь", "ktmhbnub"), ("κτηεχωμβ", "ktnexwub"), ("ᴀʙᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴘʀᴛ", "abdefghijklmnprt")];

/// The Latin letter that `character` passes for at a glance, or else the character itself.
pub(crate) fn at_a_glance(character: char) -> char {
    let latin =
        |(from, to): &(&str, &str)| to.chars().nth(from.chars().position(|c| c == character)?);
    if !matches!(character, '\u{26A}'..='\u{1D7F}' | 'ɢ' | 'ꜰ') {
        character
    } else {
        GLANCES.iter().find_map(latin).unwrap_or(character)
    }
}

/// Whether a character takes no room, as a joiner or a change of direction does.
pub(crate) fn is_invisible(character: char) -> bool {
    // The lookup is slow, and Chinese, Japanese and Korean text would make it for each character.
    !matches!(character, '\u{3400}'..='\u{D7A3}')
        && skeleton(character.encode_utf8(&mut [0; 4])).next().is_none()
}

/// Whether UTS #39 itself takes a character for ASCII.
pub(crate) fn seems_ascii(character: char) -> bool {
    skeleton(character.encode_utf8(&mut [0; 4])).all(|seen| seen.is_ascii())
}

/// [`seems_ascii`], at a glance or in a compatibility form too.
pub(crate) fn looks_like_ascii(character: char) -> bool {
    seems_ascii(character) || character.nfkc().map(at_a_glance).all(seems_ascii)
}
