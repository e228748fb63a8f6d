//! Tests on the corpus of public data at `../shared/corpus`, beside the checkout.
//!
//! If the corpus is absent, the tests are reported as ignored. Rust's own test harness can only
//! ignore a test at compile time, so this binary uses libtest-mimic.

mod catalogs;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod files;
mod names;
mod repairs;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/corpus");

/// Makes a test of each function, under the function's name.
macro_rules! trials {
    ($($test:path,)*) => {
        vec![$(trial(stringify!($test), $test)),*]
    };
}

fn trial(name: &str, test: fn(&Path)) -> Trial {
    let corpus = Path::new(CORPUS);
    let run = move || {
        test(corpus);
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(!corpus.is_dir())
}

fn main() -> ExitCode {
    // A function that is missing from this list fails the linter, as dead code.
    let trials = trials![
        catalogs::every_call_gets_its_recorded_verdict_as_text_and_as_a_value,
        catalogs::by_default_a_valid_call_is_refused_just_if_it_has_an_undeclared_key,
        catalogs::only_the_known_bad_schemas_are_disabled_alone_or_joined,
        catalogs::exported_lists_load_again_to_the_same_verdicts,
        catalogs::nearly_all_real_calls_allocate_nothing,
        catalogs::the_json_schema_test_suite_passes,
        names::the_tool_behind_a_mangled_real_name_comes_first,
        names::substitutions_from_unicodes_list_are_confusable,
        names::a_repair_never_lands_on_another_real_tool,
        repairs::a_damaged_call_is_mended_to_the_original_or_not_at_all,
        repairs::repair_leaves_valid_calls_alone_and_mends_some_others,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
