source ffi/tests/compile.sh
compile conformance/runners/c.c -o "$built/conformance-c"
# With all targets, this reuses what `cargo test` has compiled.
cargo build --locked --quiet --workspace --all-targets
maturin develop --locked --quiet
npm run --silent build:dev

MYPYPATH=python mypy conformance
conformance/replay.py
conformance/replay.py --corpus
echo "Under valgrind:"
C_WRAPPER="${memcheck[*]}" conformance/replay.py c
