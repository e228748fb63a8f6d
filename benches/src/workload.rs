//! The inputs that `benches/workloads.py` writes, and generated names.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use jsonschema::Validator;
use jsonschema::json::JsonText;
use serde::Deserialize;
use serde_json::Value;

use crate::race::{Pass, over};

pub struct Workload {
    pub name: String,
    pub catalog: Vec<u8>,
    pub calls: Vec<Call>,
}

#[derive(Clone, Deserialize)]
pub struct Call {
    pub name: String,
    pub arguments: String,
    pub valid: bool,
}

/// hashbrown with foldhash, and jsonschema on text.
pub type Peer = hashbrown::HashMap<String, Validator<JsonText>>;

impl Workload {
    pub fn all() -> Vec<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/workloads");
        let folders = fs::read_dir(root).expect("run benches/workloads.py first");
        let folders: BTreeSet<_> = folders.map(|entry| entry.unwrap().path()).collect();
        folders.iter().map(|folder| Self::read(folder)).collect()
    }

    fn read(folder: &Path) -> Self {
        let calls = fs::read_to_string(folder.join("calls.jsonl")).unwrap();
        let calls: Vec<Call> =
            calls.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Self {
            name: folder.file_name().unwrap().to_string_lossy().into(),
            catalog: fs::read(folder.join("catalog.json")).unwrap(),
            calls,
        }
    }

    pub fn tools(&self) -> Vec<Value> {
        serde_json::from_slice(&self.catalog).unwrap()
    }
}

pub fn compile_peer(tools: &[Value]) -> Peer {
    let options = jsonschema::options_for::<JsonText>().should_validate_formats(false);
    let compile = |tool: &Value| {
        (tool["name"].as_str().unwrap().to_owned(), options.build(&tool["inputSchema"]).unwrap())
    };
    tools.iter().map(compile).collect()
}

/// A pass over `calls` by each peer that checks text, which finds its validator in a hashbrown map.
pub fn text_peers(tools: &[Value], calls: &Rc<[Call]>) -> Vec<(&'static str, Pass)> {
    let validators = compile_peer(tools);
    let by_jsonschema = move |call: &Call| {
        validators.get(&call.name).is_some_and(|validator| {
            JsonText::parse(call.arguments.as_bytes())
                .is_ok_and(|text| validator.is_valid(text.root()))
        })
    };
    vec![
        #[cfg(feature = "corvus")]
        ("Corvus", agreeing(calls, corvus(tools))),
        ("jsonschema JsonText", agreeing(calls, by_jsonschema)),
    ]
}

#[cfg(feature = "corvus")]
fn corvus(tools: &[Value]) -> impl Fn(&Call) -> bool + use<> {
    use corvus_json_schema::{CompileOptions, compile_with};
    let options = CompileOptions { assert_format: Some(false), ..CompileOptions::default() };
    let compile = |tool: &Value| {
        (
            tool["name"].as_str().unwrap().to_owned(),
            compile_with(&tool["inputSchema"], &options).unwrap(),
        )
    };
    let validators: hashbrown::HashMap<_, _> = tools.iter().map(compile).collect();
    move |call| {
        validators
            .get(&call.name)
            .is_some_and(|schema| schema.validate_json(&call.arguments).unwrap_or(false))
    }
}

/// A pass over `calls` by a peer that gives the recorded verdict on each.
fn agreeing(calls: &Rc<[Call]>, accepts: impl Fn(&Call) -> bool + 'static) -> Pass {
    assert!(calls.iter().all(|call| accepts(call) == call.valid));
    over(calls, accepts)
}

/// Different names in the manner of joined servers, as `invoice12__list_comments`.
pub fn names(count: usize) -> Vec<String> {
    let verbs = ["get", "list", "create", "update", "delete", "search", "send", "move"];
    let nouns = [
        "account", "board", "comment", "event", "file", "invoice", "issue", "message", "order",
        "page", "row", "user",
    ];
    let (mut rng, mut names) = (fastrand::Rng::with_seed(7), BTreeSet::new());
    while names.len() < count {
        let (server, number) = (rng.choice(nouns).unwrap(), rng.usize(..=count / 200));
        names.insert(format!(
            "{server}{number}__{}_{}",
            rng.choice(verbs).unwrap(),
            rng.choice(nouns).unwrap()
        ));
    }
    let mut names = Vec::from_iter(names);
    rng.shuffle(&mut names);
    names
}

/// A catalog in which each of `names` takes one required string.
pub fn catalog_of(names: &[String]) -> Vec<u8> {
    let schema = r#"{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}"#;
    let tools: Vec<_> =
        names.iter().map(|name| format!(r#"{{"name":"{name}","inputSchema":{schema}}}"#)).collect();
    format!("[{}]", tools.join(",")).into()
}
