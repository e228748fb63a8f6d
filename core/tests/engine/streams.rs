//! Streamed responses.
