//! What each character is confused with, by UTS #39. `unicode-security` holds a pointer for each,
//! which takes five times the room.

use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;

/// The constants that `text/unicode.rs` reads. For each character in `CONFUSABLE`, `STARTS` says where
/// its skeleton is in `SKELETONS`. A NUL ends it.
pub fn source() -> String {
    let mut ignorable = Vec::<RangeInclusive<char>>::new();
    let (mut confusable, mut starts, mut skeletons) = (Vec::new(), Vec::new(), String::new());
    // Text is decomposed before it is looked up.
    for character in ('\0'..=char::MAX).filter(|&character| character.nfd().eq([character])) {
        let own = character.to_string();
        let skeleton: String = unicode_security::skeleton(&own).collect();
        if skeleton.is_empty() {
            let run = ignorable.pop_if(|run| u32::from(*run.end()) + 1 == u32::from(character));
            ignorable.push(run.map_or(character, |run| *run.start())..=character);
        } else if skeleton != own {
            confusable.push(character);
            let ended = skeleton + "\0";
            starts.push(skeletons.find(&ended).unwrap_or_else(|| {
                skeletons += &ended;
                skeletons.len() - ended.len()
            }));
        }
    }
    format!(
        "const IGNORABLE: &[std::ops::RangeInclusive<char>] = &{ignorable:?};
         const CONFUSABLE: &[char] = &{confusable:?};
         const STARTS: &[u16] = &{starts:?};
         const SKELETONS: &str = \"{}\";",
        skeletons.escape_default()
    )
}
