//! What can be said of a call before all of it has come. A refusal here must be certain: where a
//! continuation or a repair might still make the call pass, these functions say nothing.

use crate::budget::Budget;
use crate::catalog::Tool;
use crate::check::RepairKind;
use crate::json::Value;
use crate::names::MAX_NAME_BYTES;
use crate::refusal::Refusal;
use crate::registry::Registry;
use crate::schema::Role;

/// The letters of the words that the repair of names takes off either end of a name.
const AFFIXES: [&str; 8] =
    ["functions", "defaultapi", "assistant", "commentary", "analysis", "final", "json", "to"];

impl Registry {
    /// The refusal of all arguments that begin with `start`, if none of them can pass or be repaired.
    pub(super) fn early_refusal(
        &self,
        tool: &Tool,
        start: &[u8],
        repairs: &[RepairKind],
        budget: &Budget,
    ) -> Option<Refusal> {
        let reword = tool
            .way_back()
            .map(|way_back| |issue, listed: &Value<'_>| way_back.listed_issue(issue, listed));
        match self.arguments_of(tool).prefix(start, repairs, reword, budget) {
            Ok(text) if !text.is_whole => None,
            Ok(_) => self.repair(tool.listed_name(), start, repairs).err(),
            Err(failure) => Some(self.failed(tool, Role::Arguments, failure)),
        }
    }

    /// Whether a longer name that begins with `start` might stand for a tool.
    pub(super) fn may_begin_name(&self, start: &[u8], repairs: &[RepairKind]) -> bool {
        if start.len() > MAX_NAME_BYTES || !repairs.contains(&RepairKind::Name) {
            return self.tools().any(|tool| tool.listed_name().as_bytes().starts_with(start));
        }
        // The repair also takes a tool's real name, of which a safe one may lack the middle.
        let names =
            self.tools().flat_map(|tool| [tool.listed_name(), tool.name()].map(str::as_bytes));
        let letters = |name: &[u8]| -> String {
            let letters = name.iter().filter(|byte| byte.is_ascii_alphanumeric());
            letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
        };
        // Any other mark may end the name, as the colon does in `search:0<|tool_call_begin|>`.
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./".contains(byte);
        let sent = letters(start);
        let bare = AFFIXES.iter().find_map(|affix| sent.strip_prefix(affix)).unwrap_or(&sent);
        // These are what the name would be if some affix has begun at its end.
        let stems: Vec<_> =
            (1..bare.len()).filter(|&at| begins_affix(&bare[at..])).map(|at| &bare[..at]).collect();
        !start.iter().all(is_plain)
            || begins_affix(bare)
            || begins_affix(&sent)
            || names.map(letters).any(|name| {
                name.contains(&sent)
                    || name.contains(bare)
                    || stems.iter().any(|stem| name.ends_with(stem))
            })
    }
}

/// Whether these letters are some of the [`AFFIXES`], of which the last may be incomplete.
fn begins_affix(letters: &str) -> bool {
    AFFIXES.iter().any(|affix| {
        affix.starts_with(letters) || letters.strip_prefix(affix).is_some_and(begins_affix)
    })
}
