//! Providers' dialects, and the way back.
