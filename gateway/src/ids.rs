//! The ids of requests and actions.

use jiff::Timestamp;
use ulid::Ulid;

/// `prefix`, an underscore and a lower-case ULID.
pub(crate) fn new_id(prefix: &str) -> String {
    // The system supplies each id's randomness, because forked workers would share a generator's
    // state and so repeat each other's ids.
    let mut random = [0; 16];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    let now = Timestamp::now().as_millisecond().unsigned_abs();
    format!("{prefix}_{}", Ulid::from_parts(now, u128::from_le_bytes(random))).to_ascii_lowercase()
}
