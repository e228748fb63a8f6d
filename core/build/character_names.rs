//! The names of the characters that can pass for those of a tool's name. The names of all
//! characters would add half a megabyte to every package.

use std::ops::RangeInclusive;

const BLOCKS: [RangeInclusive<char>; 13] = [
    // Latin, accents, Greek, Cyrillic and Armenian.
    '\0'..='\u{58F}',
    // Cherokee.
    '\u{13A0}'..='\u{13FF}',
    // Small capitals, more accented letters, blanks, punctuation, letterlike symbols and numerals.
    '\u{1D00}'..='\u{2233}',
    // Letters and digits in circles.
    '\u{2460}'..='\u{24FF}',
    // Lisu.
    '\u{A4D0}'..='\u{A4FF}',
    // Latin ligatures.
    '\u{FB00}'..='\u{FB06}',
    // The byte order mark, and fullwidth forms.
    '\u{FEFF}'..='\u{FF65}',
    // Mathematical letters and digits.
    '\u{1D400}'..='\u{1D7FF}',
    // The rest are invisible: fillers, a wide blank, variation selectors and tags.
    '\u{115F}'..='\u{1160}',
    '\u{3000}'..='\u{3000}',
    '\u{3164}'..='\u{3164}',
    '\u{FE00}'..='\u{FE0F}',
    '\u{E0000}'..='\u{E007F}',
];

/// The constants that `text/unicode.rs` reads. A name is written with one character for each of its
/// words, whose code is the word's place in `WORDS`. The empty word comes first, and ends a name.
pub fn source() -> String {
    let name = |character| unicode_names2::name(character).map(|name| name.to_string());
    let mut words = vec![String::new()];
    let blocks = BLOCKS.map(|block| {
        let mut names = String::new();
        for name in block.clone().map(|character| name(character).unwrap_or_default()) {
            for word in name.split_whitespace().chain([""]) {
                let place = words.iter().position(|known| known == word).unwrap_or_else(|| {
                    words.push(word.into());
                    words.len() - 1
                });
                names.push(char::from_u32(place as u32).expect("there are few words"));
            }
        }
        format!("({}, \"{}\")", u32::from(*block.start()), names.escape_default())
    });
    let (words, blocks) = (words.join(" "), blocks.join(", "));
    format!("const WORDS: &str = {words:?}; const BLOCKS: &[(u32, &str)] = &[{blocks}];")
}
