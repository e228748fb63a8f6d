//! The addon behind the `toolvet` package. It converts types and does nothing else.
//!
//! Each Node-API call costs as much as checking several values, so values never cross one by one.
//! One comes in as a `tape`, and goes out as JSON text and its `outline`, through arrays that
//! both sides see. No JavaScript runs while the engine does. `lib/native.js` declares the functions.

mod answer;
mod calls;
mod catalog;
mod client;
mod napi;
mod outline;
mod tags;
mod tape;
mod wtf8;

use napi::{Export, export};

const EXPORTS: &[Export] = &[
    export!(calls::check),
    export!(calls::check_result),
    export!(calls::has),
    export!(calls::parse),
    export!(calls::parse_value),
    export!(calls::render),
    export!(calls::repair),
    export!(calls::resolve),
    export!(calls::restore),
    export!(calls::vet),
    export!(calls::vet_all),
    export!(catalog::definition),
    export!(catalog::describe),
    export!(catalog::diff),
    export!(catalog::list_tools),
    export!(catalog::load),
    export!(catalog::load_servers),
    export!(catalog::sweep),
    export!(catalog::tool),
    export!(catalog::unfit_catalog),
    export!(catalog::unfit_option),
    export!(catalog::updated),
    export!(catalog::version),
    export!(catalog::view),
    export!(client::read_answer),
    export!(client::render_answer),
    export!(client::write_call),
    export!(napi::mount),
    export!(outline::forget_keys),
    export!(outline::outline),
];
