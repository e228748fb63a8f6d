//! The engine through its public API. One binary, because each would be linked on its own.

mod allocations;
mod answers;
mod catalogs;
mod corpus;
mod differential;
mod generate;
mod hazards;
mod issues;
mod names;
mod patterns;
mod repairs;
mod schemas;
mod support;
mod undeclared;
mod v8;
mod views;
