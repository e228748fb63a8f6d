cargo fmt --all --check
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo clippy --locked --workspace --all-targets -- -D warnings
for features in "" sqlite postgres; do
  cargo clippy --locked -p toolvet-gateway --no-default-features --features "$features" -- -D warnings
done
cargo test --locked --workspace -- --nocapture
