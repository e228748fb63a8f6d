//! Which names a profile allows.

use crate::options::{Profile, Settings};
use crate::refusal::{listed, quoted};

pub(crate) const MAX_NAME_BYTES: usize = 200;

/// Whether a name keeps to what MCP recommends.
pub(crate) fn is_recommended(name: &str) -> bool {
    name.len() <= 128
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// The rule that a name breaks, if any.
pub(crate) fn breach_of_grammar(name: &str, settings: &Settings) -> Option<String> {
    let has_two_parts =
        |separator| name.split_once(separator).is_some_and(|(a, b)| !a.is_empty() && !b.is_empty());
    let separator = match settings.profile {
        Profile::Mcp => &settings.separator,
        Profile::Platform => {
            let is_legal = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
            if !name.bytes().all(is_legal) || !has_two_parts('_') {
                return Some(
                    "names are lower case with underscores, and begin with their website".into(),
                );
            }
            "_"
        }
        Profile::Actions => {
            let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
            if !name.bytes().all(is_legal) || !has_two_parts('.') {
                return Some(
                    "names are <connector>.<tool>, in letters, digits, `_`, `-` and `.`".into(),
                );
            }
            "."
        }
    };
    let prefixes = settings.prefixes.as_ref()?;
    let begins = |prefix: &String| {
        let rest = name.strip_prefix(prefix.strip_suffix(separator).unwrap_or(prefix));
        rest.is_some_and(|rest| rest.starts_with(separator))
    };
    (!prefixes.iter().any(begins)).then(|| {
        format!(
            "names must begin with one of the prefixes {}",
            listed(prefixes.iter().map(|p| quoted(p)), prefixes.len(), 10)
        )
    })
}
