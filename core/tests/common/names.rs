//! Wrong names of the kinds that models send.

use fastrand::Rng;
use toolvet::{Filter, Registry, RepairKind};

/// Changes the case, the separators, the prefix, the word order or one letter of an ASCII name.
pub fn mangle(rng: &mut Rng, name: &str) -> String {
    let words: Vec<_> = name.split(['_', '-', '.']).filter(|word| !word.is_empty()).collect();
    let capital = |word: &&str| word[..1].to_uppercase() + &word[1..];
    let (mut bytes, at) = (name.as_bytes().to_vec(), rng.usize(..name.len()));
    match rng.u8(..12) {
        0 => return name.to_uppercase(),
        1 => return words.iter().map(capital).collect(),
        2 => return words.join("-"),
        3 => {
            return format!(
                "{}{name}",
                ["functions.", "default_api.", "mcp__server__", "tools/"][rng.usize(..4)]
            );
        }
        4 => return format!(" {name}<|channel|>commentary"),
        5 => return words.iter().rev().copied().collect::<Vec<_>>().join("_"),
        6 => return name.split_once('.').map_or(format!("{name} "), |(_, local)| local.into()),
        7 => drop(bytes.remove(at)),
        8 => bytes.insert(at, rng.lowercase() as u8),
        9 => bytes[at] = rng.lowercase() as u8,
        10 => bytes.insert(at, bytes[at]),
        _ => bytes.swap(at, at.saturating_sub(1)),
    }
    String::from_utf8(bytes).unwrap()
}

/// Mangles each name, and asserts that a repair leads back to the same tool or to none. About a
/// third of the tools are withheld, since their names must not be repaired to a visible tool's.
pub fn assert_repairs_keep_to_the_tool(registries: impl IntoIterator<Item = Registry>) {
    let (mut rng, mut repaired) = (Rng::with_seed(5), 0);
    for registry in registries {
        let names: Vec<_> = registry.tools().map(|tool| tool.name().to_owned()).collect();
        let deny = names.iter().filter(|_| rng.u8(..3) == 0).cloned().collect();
        // Without their schemas, the tools all accept a call with no arguments.
        let tools: serde_json::Value =
            names.iter().map(|name| serde_json::json!({"name": name})).collect();
        let registry = Registry::from_json(tools.to_string().as_bytes()).unwrap();
        let view = registry.view(Filter { deny, ..Filter::default() }).unwrap();
        for name in names.iter().flat_map(|name| [name; 6]) {
            let sent = mangle(&mut rng, name);
            // A typo that spells another tool's name, in any style, is a call to that tool.
            let letters = |name: &str| name.to_lowercase().replace(['_', '-', '.'], "");
            let spells_another = names.iter().any(|other| letters(other) == letters(&sent))
                && letters(name) != letters(&sent);
            if let (false, Ok(call)) = (
                spells_another || view.contains(&sent),
                view.repair(&sent, "", RepairKind::DEFAULT),
            ) {
                assert_eq!(call.tool.name(), name, "{sent}");
                repaired += 1;
            }
        }
    }
    assert!(repaired > 0);
}
