//! Damaged calls, and what a repair gives back.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};
use toolvet::{RepairKind, Undeclared};

use crate::damage::{DAMAGES, Sound};
use crate::files::{Call, calls, catalogs, catalogs_with};

/// If `TOOLVET_DAMAGED` names a file, the damaged calls are written to it, for the benchmark that
/// gives them to a peer. `TOOLVET_SEED` gives other damage.
pub fn a_damaged_call_is_mended_to_the_original_or_not_at_all(corpus: &Path) {
    let seed = std::env::var("TOOLVET_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (catalogs, mut rng) = (catalogs_with(corpus, Undeclared::Refuse), Rng::with_seed(seed));
    let output = std::env::var_os("TOOLVET_DAMAGED");
    let (mut counts, mut wrong, mut lines) = (vec![(0, 0); DAMAGES.len()], vec![], String::new());
    for call in calls(corpus) {
        let registry = &catalogs[&call.catalog];
        let Ok(parsed) = registry.parse(&call.name, call.arguments.get()) else { continue };
        let arguments: Value = parsed.arguments.to_json().parse().unwrap();
        let schema = parsed.tool.input_schema().to_json().parse().unwrap();
        let sound = Sound { name: &call.name, arguments: &arguments, schema: &schema };
        for ((label, kind, damage), (damaged, mended)) in DAMAGES.iter().zip(&mut counts) {
            // Damage that leaves a call valid has made another call, and there is nothing to mend.
            let text = damage(&mut rng, &sound);
            let Some(text) = text.filter(|text| registry.check(&call.name, text).is_err()) else {
                continue;
            };
            let kinds =
                kind.map_or(RepairKind::ALL.into(), |own| [RepairKind::DEFAULT, &[own]].concat());
            *damaged += 1;
            if let Ok(repaired) = registry.repair(&call.name, &text, &kinds) {
                *mended += 1;
                if kind.is_none()
                    || repaired.arguments.to_json().parse::<Value>().unwrap() != arguments
                {
                    wrong
                        .push(format!("{label}: {} {text} gave {}", call.name, repaired.arguments));
                }
            }
            if output.is_some() {
                let kind = kind.map(RepairKind::as_str);
                let line = json!({"catalog": call.catalog, "name": call.name, "original": arguments,
                    "damage": label, "kind": kind, "text": text});
                writeln!(lines, "{line}").unwrap();
            }
        }
    }
    output.inspect(|path| std::fs::write(path, lines).unwrap());
    for ((label, ..), (damaged, mended)) in DAMAGES.iter().zip(&counts) {
        println!("{label}: {mended} of {damaged} mended");
    }
    assert!(wrong.is_empty(), "{} wrong: {:#?}", wrong.len(), &wrong[..wrong.len().min(20)]);
    for ((label, kind, _), (damaged, mended)) in DAMAGES.iter().zip(counts) {
        assert!(damaged > 0 && (kind.is_none() || 2 * mended > damaged), "{label}");
    }
}

pub fn repair_leaves_valid_calls_alone_and_mends_some_others(corpus: &Path) {
    let (catalogs, calls) = (catalogs(corpus), calls(corpus));
    let all_kinds = [RepairKind::DEFAULT, &[RepairKind::DropEmpty]].concat();
    let mended = [RepairKind::DEFAULT, &all_kinds].map(|kinds| {
        let is_mended = |call: &&Call| {
            let registry = &catalogs[&call.catalog];
            let Ok(repaired) = registry.repair(&call.name, call.arguments.get(), kinds) else {
                assert!(!call.valid);
                return false;
            };
            assert_eq!(repaired.changes.is_empty(), call.valid);
            registry.check(repaired.name(), repaired.arguments.to_json()).unwrap();
            !call.valid
        };
        calls.iter().filter(is_mended).count()
    });
    assert_eq!(mended, [79, 181], "docs/reference/repairs.md gives these figures");
}
