//! Reads the corpus's catalogs and calls.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;
use toolvet::{Registry, Undeclared};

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
