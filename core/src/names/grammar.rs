//! Which names a profile allows.

use crate::refusal::Profile;
use crate::text::{listed, quoted};

/// The most bytes that a tool's name may have.
pub const MAX_NAME_BYTES: usize = 200;

/// Whether a name keeps to what MCP recommends.
pub(crate) fn is_recommended(name: &str) -> bool {
    name.len() <= 128
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// The rule that a name breaks, if any, under the options of these names.
pub(crate) fn breach_of_grammar(
    name: &str,
    profile: Profile,
    separator: &str,
    prefixes: Option<&[String]>,
) -> Option<String> {
    let rules = profile.rules();
    // A grammar has its own separator, whatever joins servers to their tools.
    let separator = if rules.grammar.is_some() { rules.separator } else { separator };
    if let Some(grammar) = &rules.grammar {
        let parts = name.split_once(separator);
        let has_two_parts =
            parts.is_some_and(|(prefix, rest)| !prefix.is_empty() && !rest.is_empty());
        if !has_two_parts || !name.bytes().all(grammar.allows) {
            return Some(grammar.description.into());
        }
    }
    let prefixes = prefixes?;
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
