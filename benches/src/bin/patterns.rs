//! What patterns cost: ordinary ones, those with large counts or lookaround, and whole catalogs.

use std::hint::black_box;

use serde_json::{Value, json};
use toolvet::Registry;
use toolvet_benches::race::Contest;

const EMAIL: &str =
    r"^(?!\.)(?!.*\.\.)[\w'+\-.]*[\w+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$";
const UUID: &str = "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$";
const DECIMAL: &str = r"^(?!^[-+.]*$)[+-]?0*(?:\d{0,8}|(?=[\d.]{1,11}0*$)\d{0,8}\.\d{0,2}0*$)";
const LONG_URL: &str =
    r"^https?://(?:www\.)?[-\w@:%.+~#=]{1,256}\.[a-zA-Z0-9()]{1,6}\b[-\w()@:%+.~#?&/=]*(?<!\.\.)$";

fn tool(name: &str, schema: &Value) -> Value {
    json!({"name": name, "inputSchema": {"properties": {"v": schema}}})
}

/// Times a call that is accepted.
fn check(input: &str, schema: &Value, value: &Value) {
    let registry = Registry::from_json(json!([tool("t", schema)]).to_string()).unwrap();
    let text = json!({"v": value}).to_string();
    let operations = 1 + 20_000 / text.len();
    let ours = Box::new(move || {
        (0..operations).for_each(|_| assert!(registry.check("t", black_box(&text)).is_ok()));
    });
    Contest { job: "Check under a pattern", input: input.into(), operations, ours, peer: None }
        .race();
}

/// Times loading 5,000 tools with a pattern each, and a first call to every one.
fn catalog(input: &str, stem: &str) {
    let tools =
        (0..5000).map(|n| tool(&format!("t{n}"), &json!({"pattern": format!("{stem}-{n}$")})));
    let text = Value::from_iter(tools).to_string();
    let ours = Box::new(move || {
        let registry = Registry::from_json(&text).unwrap();
        let call = |n| registry.check(format!("t{n}"), format!(r#"{{"v":"ab-{n}"}}"#)).is_ok();
        assert!((0..5000).all(call));
    });
    let job = "Load 5,000 patterns and call each";
    Contest { job, input: input.into(), operations: 1, ours, peer: None }.race();
}

fn main() {
    let url = format!("https://example.org/{}", "a1/".repeat(676));
    let (script, prose) = ("^((?!<script).)*$", "<p>Ordinary text</p>");
    for (input, pattern, text) in [
        ("a slug", "^[a-z0-9]+(-[a-z0-9]+)*$", "red-fox-7".into()),
        ("a UUID", UUID, "123e4567-e89b-12d3-a456-426614174000".into()),
        ("an e-mail address", EMAIL, "ada.l@example.com".into()),
        ("a name of up to 100 letters", r"^\p{L}[\p{L} ]{0,99}$", "Ann Øye".into()),
        ("a URL of 2,048 characters, counted", r"^https?://\S{1,2048}$", url.clone()),
        ("the same, with a lookbehind", LONG_URL, url),
        ("3,800 characters without a banned word", script, prose.repeat(190)),
        ("1 MB without a banned word", script, prose.repeat(50_000)),
    ] {
        check(input, &json!({"pattern": pattern}), &text.into());
    }
    check(
        "3,000 decimals",
        &json!({"items": {"pattern": DECIMAL}}),
        &json!(vec!["12345.67"; 3000]),
    );
    catalog("plain", "^[a-z]+");
    catalog("with a lookbehind", "^[a-z]+(?<!_tmp)");
}
