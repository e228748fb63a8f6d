//! `toolvet._native`: converts between Python's types and the engine's, and does nothing else.
//!
//! The methods that check calls are here, for speed. The others are in `toolvet/_methods.py`, and
//! reach the engine through `host::perform`.

mod dumps;
mod envelope;
mod errors;
mod gateway;
mod host;
mod keys;
mod ledger;
mod registry;
mod results;
mod source;
mod stream;
mod strings;
mod tool;
mod values;

use pyo3::prelude::*;

#[pymodule(gil_used = false)]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::dumps::dumps;
    #[pymodule_export]
    use crate::errors::Refusal;
    #[pymodule_export]
    use crate::gateway::{Gateway, Permit, Response};
    #[pymodule_export]
    use crate::host::perform;
    #[pymodule_export]
    use crate::ledger::Ledger;
    #[pymodule_export]
    use crate::registry::Registry;
    #[pymodule_export]
    use crate::results::{Parsed, Repaired, Vetted};
    #[pymodule_export]
    use crate::stream::Stream;
    #[pymodule_export]
    use crate::tool::Tool;

    #[pymodule_export]
    const VERSION: &str = toolvet::VERSION;

    /// Runs the `toolvet` command and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| toolvet_cli::run(arguments))
    }
}
