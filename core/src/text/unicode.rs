//! How single characters look to a reader, by Unicode's security data (UTS #39).

use unicode_normalization::UnicodeNormalization;
include!(concat!(env!("OUT_DIR"), "/character_names.rs"));
include!(concat!(env!("OUT_DIR"), "/skeletons.rs"));

/// Lower-case letters that pass for Latin ones at a glance, though UTS #39 maps them elsewhere.
const GLANCES: [(&str, &str); 3] =
    [("ктмнвпиь", "ktmhbnub"), ("κτηεχωμβ", "ktnexwub"), ("ᴀʙᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴘʀᴛ", "abdefghijklmnprt")];

/// The form that text shares with all that it can be confused with.
pub(crate) fn skeleton(text: &str) -> impl Iterator<Item = char> {
    let prototype = |character: char| {
        let (own, other) = match CONFUSABLE.binary_search(&character) {
            Ok(place) => (None, &SKELETONS[STARTS[place].into()..]),
            Err(_) => ((!is_invisible(character)).then_some(character), ""),
        };
        own.into_iter().chain(other.chars().take_while(|&next| next != '\0'))
    };
    text.nfd().flat_map(prototype).nfd()
}

/// As in `U+043E CYRILLIC SMALL LETTER O`. A character that is in none of `BLOCKS` has only its code.
pub(crate) fn code_and_name(character: char) -> String {
    let code = u32::from(character);
    let block = BLOCKS.iter().filter(|(first, _)| *first <= code).max_by_key(|(first, _)| *first);
    let name = block.and_then(|(first, names)| names.split('\0').nth((code - first) as usize));
    let words =
        name.unwrap_or_default().chars().filter_map(|place| WORDS.split(' ').nth(place as usize));
    words.fold(format!("U+{code:04X}"), |text, word| text + " " + word)
}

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
    !character.is_ascii() && IGNORABLE.iter().any(|run| run.contains(&character))
}

/// Whether UTS #39 itself takes a character for ASCII.
pub(crate) fn seems_ascii(character: char) -> bool {
    skeleton(character.encode_utf8(&mut [0; 4])).all(|seen| seen.is_ascii())
}

/// [`seems_ascii`], at a glance or in a compatibility form too.
pub(crate) fn looks_like_ascii(character: char) -> bool {
    seems_ascii(character) || character.nfkc().map(at_a_glance).all(seems_ascii)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_packed_table_gives_the_skeletons_of_its_source() {
        // The accents around each character show whether marks are put in order.
        for character in '\0'..=char::MAX {
            let text = format!("a\u{301}{character}\u{323}");
            assert!(skeleton(&text).eq(unicode_security::skeleton(&text)), "{character:?}");
            let is_dropped = unicode_security::skeleton(&character.to_string()).next().is_none();
            assert_eq!(is_invisible(character), is_dropped, "{character:?}");
        }
    }

    #[test]
    fn a_character_has_its_name_if_its_block_is_listed() {
        let names = ['\0', 'A', '\u{43E}', '\u{4E00}', '\u{1D7FF}', '\u{E007F}', '\u{E0080}'];
        let expected = [
            "U+0000",
            "U+0041 LATIN CAPITAL LETTER A",
            "U+043E CYRILLIC SMALL LETTER O",
            "U+4E00",
            "U+1D7FF MATHEMATICAL MONOSPACE DIGIT NINE",
            "U+E007F CANCEL TAG",
            "U+E0080",
        ];
        assert_eq!(names.map(code_and_name), expected);
    }
}
