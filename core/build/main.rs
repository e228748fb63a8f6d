//! Packs two of Unicode's tables, which would be large as their crates hold them, and tells the
//! crate whether it is being built for size.

mod character_names;
mod skeletons;

use std::path::PathBuf;
use std::{env, fs};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rustc-check-cfg=cfg(built_for_size)");
    if env::var("OPT_LEVEL").is_ok_and(|level| level == "s" || level == "z") {
        println!("cargo::rustc-cfg=built_for_size");
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(folder.join("character_names.rs"), character_names::source())?;
    fs::write(folder.join("skeletons.rs"), skeletons::source())
}
