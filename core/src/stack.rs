//! Recursion that may need more stack than the calling thread has moves to a stack of its own.

/// An upper bound on the stack that one level of recursion takes.
const FRAME: usize = if cfg!(debug_assertions) { 16 << 10 } else { 4 << 10 };

/// Runs `load` with enough stack for the deepest schema that the limits let through.
pub(crate) fn with_load_stack<T>(load: impl FnOnce() -> T) -> T {
    maybe_grow(4 << 20, 8 << 20, load)
}

/// The stack for work that follows up to `chain_length` references and combinators at each level of a
/// value that is `depth` deep.
pub(crate) fn stack_for(chain_length: usize, depth: usize) -> usize {
    (64 << 10) + (chain_length + 1) * (depth + 1) * FRAME
}

/// Runs `work` with at least this many bytes of stack.
pub(crate) fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    maybe_grow(bytes, bytes + FRAME, work)
}

/// WebAssembly keeps its calls on the host's stack, which it can neither measure nor leave. There the
/// work runs where it is, and the module must be linked with 8 MiB of stack for its variables.
fn maybe_grow<T>(needed: usize, size: usize, work: impl FnOnce() -> T) -> T {
    if cfg!(target_family = "wasm") { work() } else { stacker::maybe_grow(needed, size, work) }
}
