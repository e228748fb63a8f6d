//! What the test binaries `engine` and `corpus` share.

pub mod allocator;
pub mod names;

/// The `$schema` of each draft that toolvet reads, oldest first.
pub const DRAFTS: [&str; 5] = [
    "http://json-schema.org/draft-04/schema#",
    "http://json-schema.org/draft-06/schema#",
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
    "https://json-schema.org/draft/2020-12/schema",
];
