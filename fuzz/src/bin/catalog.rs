//! Any bytes load or are refused, and what loads can be listed, linted and loaded again.
#![no_main]

use toolvet::{Format, Registry};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let registry = match Registry::from_json(data) {
        Ok(registry) => registry,
        Err(refusal) => return toolvet_fuzz::assert_sound(&refusal),
    };
    for finding in registry.lint() {
        assert!(!finding.to_string().contains(char::is_control), "{finding:?}");
        if let Some(Err(refusal)) = finding.tool.map(|name| registry.check(name, "{}")) {
            toolvet_fuzz::assert_sound(&refusal);
        }
    }
    let listed =
        Registry::from_json(registry.list_tools(Format::Mcp).to_json().as_bytes()).unwrap();
    assert_eq!(listed.len(), registry.len());
    assert!(registry.diff(&registry.updated(data).unwrap()).is_empty());
    let restored = Registry::from_snapshot(registry.snapshot().as_bytes()).unwrap();
    assert_eq!(restored.fingerprint(), registry.fingerprint());
});
