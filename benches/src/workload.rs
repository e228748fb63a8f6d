//! The inputs that `benches/workloads.py` writes, and generated names.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use jsonschema::Validator;
use jsonschema::json::JsonText;
use serde::Deserialize;
use serde_json::Value;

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

/// The fastest peer: hashbrown with foldhash, and jsonschema on text.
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

#[inline]
pub fn peer_accepts(peer: &Peer, name: &str, arguments: &[u8]) -> bool {
    peer.get(name).is_some_and(|validator| {
        JsonText::parse(arguments).is_ok_and(|text| validator.is_valid(text.root()))
    })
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
