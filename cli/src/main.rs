//! The `toolvet` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    toolvet_cli::run(std::env::args_os()).into()
}
