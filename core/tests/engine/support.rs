use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolvet::{Options, Refusal, Registry, Undeclared};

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
    load(&json!([{"name": "t", "inputSchema": schema}]))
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

/// The public corpus, which stands beside the checkout if it is there at all.
pub fn corpus() -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    if !path.is_dir() {
        println!("skipped: there is no corpus at ../shared/corpus");
    }
    path.is_dir().then_some(path)
}

pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths
}

pub fn catalog_texts(corpus: &Path) -> BTreeMap<String, Vec<u8>> {
    let read = |path: PathBuf| {
        (path.file_stem().unwrap().to_string_lossy().into(), fs::read(path).unwrap())
    };
    files(&corpus.join("catalogs"), "json").into_iter().map(read).collect()
}

/// The corpus's catalogs under plain JSON Schema, which is what its verdicts were recorded by.
pub fn catalogs(corpus: &Path) -> BTreeMap<String, Registry> {
    catalogs_with(corpus, Undeclared::Allow)
}

pub fn catalogs_with(corpus: &Path, undeclared: Undeclared) -> BTreeMap<String, Registry> {
    let load = |text| Registry::builder().undeclared(undeclared).load(text).unwrap();
    catalog_texts(corpus).into_iter().map(|(name, text)| (name, load(text))).collect()
}

#[derive(Deserialize)]
pub struct Call {
    pub catalog: String,
    pub name: String,
    pub arguments: Box<RawValue>,
    pub valid: bool,
}

pub fn calls(corpus: &Path) -> Vec<Call> {
    let read = |path| {
        fs::read_to_string(path)
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<_>>()
    };
    files(&corpus.join("calls"), "jsonl").into_iter().flat_map(read).collect()
}

/// How many rounds a seeded test makes: `usual`, times `TOOLVET_ROUNDS` for a longer search.
pub fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("TOOLVET_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}
