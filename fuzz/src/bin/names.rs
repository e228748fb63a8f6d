//! The first line is a catalog's names, with commas between; the rest is a name that is sent.
#![no_main]

use serde_json::{Value, json};
use toolvet::{Filter, Provider, Registry, RepairKind};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((names, sent)) = toolvet_fuzz::split(data) else { return };
    let tools: Value = names.split(',').map(|name| json!({"name": name})).collect();
    let whole = Registry::from_json(tools.to_string().as_bytes()).unwrap();
    let deny = names.split(',').take(1).map(str::to_owned).collect();
    let view = whole.view(Filter {
        deny,
        names: Some(Provider::Portable),
        missing_ok: true,
        ..Filter::default()
    });
    for registry in view.iter().chain([&whole]) {
        match registry.check(sent, "") {
            Ok(tool) => assert_eq!(tool.listed_name().as_bytes(), sent),
            Err(refusal) => {
                toolvet_fuzz::assert_sound(&refusal);
                assert!(refusal.suggestions().iter().all(|name| registry.contains(name)));
            }
        }
        if let Ok(call) = registry.repair(sent, "", RepairKind::DEFAULT) {
            assert!(registry.contains(call.name()));
        }
    }
});
