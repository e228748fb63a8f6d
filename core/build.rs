//! Writes the names of the characters that can pass for those of a tool's name. The names of all
//! characters would add half a megabyte to every package.

use std::ops::RangeInclusive;
use std::path::Path;
use std::{env, fs};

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

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let blocks = BLOCKS.map(|block| {
        let name = |character| unicode_names2::name(character).map(|name| name.to_string());
        let names = block.clone().map(|character| name(character).unwrap_or_default() + "\n");
        (u32::from(*block.start()), names.collect::<String>())
    });
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("character_names.rs"), format!("&{blocks:?}"))
}
