//! What `diff` says of two schemas.
