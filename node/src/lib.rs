//! The addon behind the `toolvet` package. It converts types and does nothing else.
//!
//! One Node-API call costs as much as checking several values, so a value never crosses member by
//! member. JavaScript records it as tokens (`recording`), and gets one back as JSON text with tokens
//! that say where each part is (`tokenizer`). Both kinds of token are in typed arrays that the two
//! sides share. No JavaScript runs while the engine does.
//!
//! `lib/native.js` has the signature of each function. An operation that is not about judging a call
//! belongs in `toolvet-host`, and needs no code here.

mod answer;
mod boundary;
mod calls;
mod host;
mod recording;
mod token_types;
mod tokenizer;
mod wtf8;

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;

use crate::boundary::{Buffer, Exports};

/// Memory that the addon reuses from one call to the next.
#[derive(Default)]
struct State {
    name: Buffer,
    text: Buffer,
    recording: recording::Recording,
    tokenizer: tokenizer::Tokenizer,
}

/// Node calls this in each thread that loads the addon.
#[napi(module_exports)]
pub fn register(exports: Object, env: Env) -> napi::Result<()> {
    let mut exports = Exports::new(env, exports)?;

    exports.add_raw("check", calls::check)?;
    exports.add_raw("checkResult", calls::check_result)?;
    exports.add_raw("has", calls::has)?;
    exports.add_raw("parse", calls::parse)?;
    exports.add_raw("resolve", calls::resolve)?;
    // The benchmark times an empty call into the addon with this one.
    exports.add_raw("sweep", boundary::sweep)?;

    exports.add("parseValue", calls::parse_value)?;
    exports.add("repair", calls::repair)?;
    exports.add("vet", calls::vet)?;
    exports.add("vetAll", calls::vet_all)?;

    exports.add("perform", host::perform)?;
    exports.add("sharesTools", host::shares_tools)?;

    exports.add("shareRecording", recording::share)?;
    exports.add("shareTokens", tokenizer::share)?;
    exports.add("tokenize", tokenizer::tokenize)?;
    exports.add("forgetKeys", tokenizer::forget_keys)
}
