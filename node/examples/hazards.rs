//! The core's hazard tests as a WebAssembly module, which exports each one for `scripts/hazards`.
#![cfg(target_family = "wasm")]
#![allow(dead_code, unsafe_code, reason = "it borrows modules, and exports functions")]

#[path = "../../core/tests/common/mod.rs"]
mod common;
#[path = "../../core/tests/engine/hazards.rs"]
mod hazards;
#[path = "../src/boundary/wasm/seeds.rs"]
mod seeds;
#[path = "../../core/tests/engine/support.rs"]
mod support;
