//! Secret seeds for hash tables, without which a caller could send keys that all collide.
//!
//! `ahash`, which jsonschema uses, asks `getrandom`. `foldhash` has no way to be given a seed: it
//! takes its secrets from addresses and the clock, and here those are the same in every instance.

use std::hint::black_box;

use foldhash::SharedSeed;
use foldhash::fast::RandomState;

#[link(wasm_import_module = "toolvet")]
unsafe extern "C" {
    /// Fills memory with random bytes.
    fn random(start: *mut u8, length: usize);
}

/// The backend of `getrandom` that `.cargo/config.toml` selects.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    start: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    // SAFETY: `getrandom` passes its buffer.
    unsafe { random(start, length) };
    Ok(())
}

/// Makes the seed of each later table secret, and returns the seed that all tables share.
/// JavaScript calls this first of all, and overwrites that seed with random bytes.
#[unsafe(export_name = "seed")]
extern "C" fn seed() -> *const SharedSeed {
    const { assert!(size_of::<SharedSeed>() == 48, "lib/wasm/instance.js writes this many bytes") };
    let mut depths = [0; 16];
    getrandom::fill(&mut depths).expect("the backend cannot fail");
    depths.into_iter().for_each(draw_seed_at);
    SharedSeed::global_random()
}

/// A table's seed depends on the address of the stack at which each earlier seed was drawn.
#[inline(never)]
fn draw_seed_at(depth: u8) {
    match depth.checked_sub(1) {
        Some(rest) => draw_seed_at(rest),
        None => _ = black_box(RandomState::default()),
    }
    // This gives each level a frame of its own.
    black_box(&depth);
}
