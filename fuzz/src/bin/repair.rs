//! A repaired call passes `check`, and a valid call is never changed.
#![no_main]

use toolvet::RepairKind;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((schema, text)) = toolvet_fuzz::split(data) else { return };
    let Some(registry) = toolvet_fuzz::with_schema("inputSchema", schema) else { return };
    match (registry.parse("t", text), registry.repair("t", text, RepairKind::ALL)) {
        (Ok(parsed), Ok(repaired)) => {
            assert!(repaired.changes.is_empty() && repaired.arguments == parsed.arguments)
        }
        (Err(_), Ok(repaired)) => {
            assert!(registry.check("t", repaired.arguments.to_json()).is_ok())
        }
        (parsed, Err(refusal)) => assert_eq!(parsed.err(), Some(refusal)),
    }
});
