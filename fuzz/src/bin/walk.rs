//! The engine agrees with serde_json on what is JSON, and with jsonschema on what is valid.
#![no_main]

use serde_json::Value;
use toolvet::Reason;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((schema, text)) = toolvet_fuzz::split(data) else { return };
    let Some(registry) = toolvet_fuzz::with_schema("outputSchema", schema) else { return };
    // jsonschema rounds long integers, and asserts the content keywords in draft 7.
    let has_long_number = data.windows(19).any(|run| run.iter().all(u8::is_ascii_digit));
    if !registry.diagnostics().is_empty() || has_long_number || schema.contains("content") {
        return;
    }
    let reason = registry.check_result_json("t", text).err().map(|refusal| refusal.reason());
    match (reason, serde_json::from_slice::<Value>(text)) {
        (Some(Reason::DuplicateKey | Reason::TooDeep | Reason::TooComplex), _) => {}
        (None | Some(Reason::Schema), value) => {
            let schema: Value = schema.parse().unwrap();
            let options = jsonschema::options().should_validate_formats(false);
            match options.build(&schema) {
                // Its word boundaries are not ECMA-262's, and it takes fewer patterns than we do.
                Ok(_) if schema.to_string().to_lowercase().contains("\\\\b") => {}
                Ok(judge) => assert_eq!(
                    reason.is_none(),
                    schema.is_null() || judge.is_valid(&value.unwrap())
                ),
                Err(why) => {
                    assert!(schema.is_null() || schema.to_string().contains("pattern"), "{why}")
                }
            }
        }
        (Some(reason), value) => assert!(value.is_err(), "{reason}"),
    }
});
