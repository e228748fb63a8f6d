//! The engine behind the `toolvet` package, as a Node-API addon or as a WebAssembly module. It
//! converts types and does nothing else. Only `boundary` differs between the two.
//!
//! One call across the boundary costs as much as checking several values, so a value never crosses
//! member by member. JavaScript records it as tokens (`recording`), and gets one back as JSON text
//! with tokens that say where each part is (`tokenizer`). No user's JavaScript runs while the engine
//! does.
//!
//! `lib/native.js` has the signature of each function. An operation that is not about judging a call
//! belongs in `toolvet-host`, and needs no code here.

/// Passes `$export` the functions that JavaScript can call. Those marked `raw` are so short that the
/// way in matters, and take at most five arguments.
macro_rules! functions {
    ($export:ident) => {
        $export! {
            raw "check" => crate::calls::check,
            raw "checkAsRecorded" => crate::calls::check_as_recorded,
            raw "checkResult" => crate::calls::check_result,
            raw "has" => crate::calls::has,
            raw "parse" => crate::calls::parse,
            raw "resolve" => crate::calls::resolve,
            raw "findCall" => crate::envelope::find_call,
            raw "findCalls" => crate::envelope::find_calls,
            plain "parseValue" => crate::calls::parse_value,
            plain "repair" => crate::calls::repair,
            plain "vet" => crate::calls::vet,
            plain "vetAll" => crate::calls::vet_all,
            plain "stream" => crate::calls::stream,
            plain "feed" => crate::calls::feed,
            plain "loseEvent" => crate::calls::lose_event,
            plain "finish" => crate::calls::finish,
            plain "perform" => crate::host::perform,
            plain "sharesTools" => crate::host::shares_tools,
            plain "addKnownKey" => crate::recording::add_known_key,
            plain "clearKnownKeys" => crate::recording::clear_known_keys,
            plain "tokenize" => crate::tokenizer::tokenize,
            plain "forgetKeys" => crate::tokenizer::forget_keys,
        }
    };
}

mod answer;
mod boundary;
mod calls;
mod envelope;
mod host;
mod recording;
mod token_types;
mod tokenizer;

use crate::boundary::Buffer;

/// Memory that is reused from one call to the next.
#[derive(Default)]
struct State {
    name: Buffer,
    text: Buffer,
    recording: recording::Recording,
    tokenizer: tokenizer::Tokenizer,
}

impl State {
    /// Frees what a large call has left behind.
    #[inline(always)]
    fn shrink(&mut self) {
        self.name.shrink();
        self.text.shrink();
        self.recording.shrink();
    }
}
