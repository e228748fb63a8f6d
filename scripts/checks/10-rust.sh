cargo fmt --all --check
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo clippy --locked --workspace --all-targets -- -D warnings
for features in "" sqlite postgres; do
  cargo clippy --locked -p toolvet-gateway --no-default-features --features "$features" -- -D warnings
done
cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir "${CARGO_TARGET_DIR:-target}" \
  --no-default-features -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps
# scripts/hazards runs the tests that this skips.
cargo test --locked --workspace -- --nocapture --skip hazards::
scripts/hazards --profile dev
