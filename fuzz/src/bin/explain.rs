//! Every refusal can be explained, and alike for text and for a value.
#![no_main]

use toolvet::json::{Limits, Tree, Value};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((schema, text)) = toolvet_fuzz::split(data) else { return };
    let Some(registry) = toolvet_fuzz::with_schema("inputSchema", schema) else { return };
    let answer = registry.check("t", text);
    if let Err(refusal) = &answer {
        toolvet_fuzz::assert_sound(refusal);
    }
    if let Ok(value) = Value::parse(text, Limits::default()) {
        assert_eq!(registry.check_value("t", Tree::new(&value)), answer);
    }
});
