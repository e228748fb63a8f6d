//! The modules of the core form no cycle: each uses only those that `lib.rs` declares before it.

use std::fs;
use std::path::{Path, PathBuf};

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// The first step of each path in `code` that starts at the crate's root, or climbs to it from a
/// module that is `depth` levels down. A group or a name that the root exports shows as itself.
fn root_paths(code: &str, depth: usize) -> Vec<&str> {
    let climb = "super::".repeat(depth);
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let rests =
        lines.flat_map(|line| line.split("crate::").skip(1).chain(line.split(&climb).skip(1)));
    rests
        .map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap())
        .collect()
}

#[test]
fn no_module_uses_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared = |line: &'_ str| Some(line.split_once("mod ")?.1.strip_suffix(';')?.to_owned());
    let layers: Vec<_> = root.lines().filter_map(declared).collect();
    assert_eq!(layers.len() + 1, fs::read_dir(&source).unwrap().count());
    for (level, layer) in layers.iter().enumerate() {
        for file in rust_files(&source.join(layer)) {
            let steps = file.strip_prefix(&source).unwrap().iter().count();
            let code = fs::read_to_string(&file).unwrap();
            for used in root_paths(&code, steps - usize::from(file.ends_with("mod.rs"))) {
                let is_below = layers[..=level].iter().any(|lower| lower == used);
                assert!(is_below, "{} uses `{used}`, which is not below `{layer}`", file.display());
            }
        }
    }
}

#[test]
fn every_way_to_name_a_module_is_seen() {
    let code = "use crate::names::Index;\n// crate::json\nsuper::super::check::run(crate::Tool);\nuse crate::{a, b};";
    assert_eq!(root_paths(code, 2), ["names", "Tool", "check", ""]);
}
