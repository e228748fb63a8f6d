//! The short forms that models write in a name, where the tool has whole words.

use super::likeness::Words;

const ABBREVIATIONS: [(&str, &str); 16] = [
    ("app", "application"),
    ("cat", "read_file"),
    ("cp", "copy_file"),
    ("db", "database"),
    ("dir", "directory"),
    ("doc", "document"),
    ("env", "environment"),
    ("img", "image"),
    ("ls", "list_directory"),
    ("mkdir", "create_directory"),
    ("mr", "merge_request"),
    ("msg", "message"),
    ("mv", "move_file"),
    ("org", "organization"),
    ("pr", "pull_request"),
    ("rm", "delete_file"),
];

/// The name with its short forms written out, if it has any: `merge_pull_request` for `mergePR`.
pub(super) fn written_out(name: &Words) -> Option<String> {
    let in_full = |word: &[u8]| {
        let singular = word.strip_suffix(b"s").unwrap_or(word);
        let is_it = |short: &str| short.as_bytes() == word || short.as_bytes() == singular;
        ABBREVIATIONS.iter().find(|(short, _)| is_it(short)).map(|(_, full)| *full)
    };
    name.all().find_map(|index| in_full(name.word(index)))?;
    let mut out = String::new();
    for index in name.all() {
        let word = name.word(index);
        out.push(if name.starts[index].after_namespace { '.' } else { '_' });
        out.push_str(in_full(word).or(str::from_utf8(word).ok())?);
    }
    Some(out)
}
