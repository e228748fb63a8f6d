//! The first line is a method and a target; the rest is a body. A call is routed only if its body
//! says the same to serde_json.
#![no_main]

use toolvet::Profile;
use toolvet_gateway::{Operation, Request};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((line, body)) = toolvet_fuzz::split(data) else { return };
    let Some((method, target)) = line.split_once(' ') else { return };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let request = Request { method, path: path.as_bytes(), query: query.as_bytes(), body };
    if let Ok(Operation::Call { arguments, .. }) = request.parse(Profile::Platform) {
        assert!(method == "POST" && arguments == body);
    }
    if let Ok(Operation::Call { name, .. }) = request.parse(Profile::Actions)
        && let Ok(json) = serde_json::from_slice::<serde_json::Value>(body)
    {
        assert_eq!(json["tool"].as_str().map(str::as_bytes), Some(&*name));
    }
});
