//! Short ways to build a registry and to read a verdict.

use serde_json::{Value, json};
use toolvet::{Options, Refusal, Registry};

pub fn load(tools: &Value) -> Registry {
    load_with(&json!({}), tools)
}

pub fn load_with(options: &Value, tools: &Value) -> Registry {
    Options::from_json(options.to_string().as_bytes())
        .unwrap()
        .load(tools.to_string().as_bytes())
        .unwrap()
}

pub fn named<S: AsRef<str>>(names: &[S]) -> Registry {
    load(&names.iter().map(|name| json!({"name": name.as_ref()})).collect())
}

/// A registry of one tool, `t`.
pub fn taking(schema: Value) -> Registry {
    taking_with(&json!({}), &schema)
}

/// [`taking`], under these options.
pub fn taking_with(options: &Value, schema: &Value) -> Registry {
    load_with(options, &json!([{"name": "t", "inputSchema": schema}]))
}

/// A registry of one tool, `t`, whose one key, `v`, has this schema.
pub fn taking_v(schema: Value) -> Registry {
    taking(json!({"type": "object", "properties": {"v": schema}}))
}

/// `ok`, or the reason of the refusal.
pub fn verdict<T>(result: Result<T, Refusal>) -> &'static str {
    result.map_or_else(|refusal| refusal.reason().as_str(), |_| "ok")
}

pub fn verdict_on_v(registry: &Registry, value: &str) -> &'static str {
    verdict(registry.check("t", format!(r#"{{"v":{value}}}"#)))
}

/// How many rounds a seeded test makes: `usual`, times `TOOLVET_ROUNDS` for a longer search.
pub fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("TOOLVET_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}
