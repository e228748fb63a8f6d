//! Suggestions, look-alikes and repairs, on the names of real tools.

use std::path::Path;

use fastrand::Rng;
use toolvet::{Reason, Registry};

use crate::common::names::{assert_repairs_keep_to_the_tool, mangle};
use crate::files::catalogs;

fn names_of(registry: &Registry) -> Vec<&str> {
    registry.tools().map(toolvet::Tool::name).collect()
}

pub fn the_tool_behind_a_mangled_real_name_comes_first(corpus: &Path) {
    let (mut rng, mut tried, mut right) = (Rng::with_seed(3), 0, 0);
    for registry in catalogs(corpus).values() {
        for name in names_of(registry).repeat(4) {
            if let Err(miss) = registry.resolve(&mangle(&mut rng, name)) {
                tried += 1;
                right += usize::from(
                    miss.explain().suggestions().first().is_some_and(|first| first == name),
                );
            }
        }
    }
    println!("the right tool came first for {right} of {tried} mangled names");
    assert!(right * 100 >= tried * 98);
}

pub fn substitutions_from_unicodes_list_are_confusable(corpus: &Path) {
    let registry = &catalogs(corpus)["bfcl-live-00"];
    let list = std::fs::read_to_string(corpus.join("unicode/confusables.txt")).unwrap();
    let decode = |field: &str| {
        field
            .split_whitespace()
            .map(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?))
            .collect::<Option<String>>()
    };
    let (mut tried, mut found) = (0, 0);
    for fields in
        list.lines().map(|line| line.split(';').take(2).map_while(decode).collect::<Vec<_>>())
    {
        let [lookalike, real] = &fields[..] else { continue };
        for name in names_of(registry).into_iter().filter(|name| name.contains(real)).take(3) {
            let refusal = registry.check(name.replacen(real, lookalike, 1), "").unwrap_err();
            tried += 1;
            found += usize::from(
                refusal.reason() == Reason::Confusable && refusal.suggestions() == [name],
            );
        }
    }
    println!("{found} of {tried} substitutions were found confusable");
    assert!(tried > 3000 && found * 100 >= tried * 99);
}

pub fn a_repair_never_lands_on_another_real_tool(corpus: &Path) {
    assert_repairs_keep_to_the_tool(catalogs(corpus).into_values());
}
