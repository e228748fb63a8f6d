cargo build --locked --quiet --release -p toolvet-benches --features corvus
target/release/race
target/release/scale
