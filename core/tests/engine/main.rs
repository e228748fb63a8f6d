//! The engine through its public API. The modules make one test binary, which is linked once.

mod allocations;
mod catalogs;
#[path = "../common/mod.rs"]
mod common;
mod differential;
mod diffs;
mod generate;
mod hazards;
mod issues;
mod names;
mod patterns;
mod providers;
mod repairs;
mod schemas;
mod streams;
mod support;
mod undeclared;
mod v8;
mod views;
