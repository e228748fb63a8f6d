//! Damaged calls, and what a repair gives back.
