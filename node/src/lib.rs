//! The addon behind the `toolvet` package. It converts types and does nothing else.
//!
//! Each Node-API call costs as much as checking several values, so only strings, numbers and
//! buffers cross: a JavaScript value comes in as a [`tape`], and an [`answer`] goes out as a number
//! or as JSON. No JavaScript runs while the engine does. `lib/native.js` declares the functions.

mod answer;
mod calls;
mod catalog;
mod client;
mod napi;
mod tape;

use napi::{Export, export};

const EXPORTS: &[Export] = &[
    export!(calls::check),
    export!(calls::check_result),
    export!(calls::has),
    export!(calls::parse),
    export!(calls::render),
    export!(calls::repair),
    export!(calls::resolve),
    export!(calls::restore),
    export!(calls::vet),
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
];
