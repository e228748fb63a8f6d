//! The contests between toolvet and its peers, and their inputs.

pub mod contests;
mod on_jiter;
pub mod race;
pub mod workload;
