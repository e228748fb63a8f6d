//! What the targets share. Most take a schema on the first line, and a value after it.

use toolvet::{Refusal, Registry};

/// The first line, and the rest.
pub fn split(data: &[u8]) -> Option<(&str, &[u8])> {
    let at = data.iter().position(|&byte| byte == b'\n')?;
    Some((std::str::from_utf8(&data[..at]).ok()?, &data[at + 1..]))
}

/// A registry of one tool, `t`, with `schema` under `key`.
pub fn with_schema(key: &str, schema: &str) -> Option<Registry> {
    serde_json::from_str::<serde_json::Value>(schema).ok()?;
    Registry::from_json(format!(r#"[{{"name": "t", "{key}": {schema}}}]"#).as_bytes()).ok()
}

/// What holds of every refusal.
pub fn assert_sound(refusal: &Refusal) {
    assert!(refusal.issues().len() <= 20 && refusal.suggestions().len() <= 3);
    let is_harmful = |c: char| c.is_control() && c != '\n' || matches!(c, '\u{202A}'..='\u{202E}');
    assert!(!refusal.to_string().contains(is_harmful), "{refusal:?}");
    let json: serde_json::Value = serde_json::from_str(&refusal.to_json()).unwrap();
    assert_eq!(json["message"], refusal.message());
}
