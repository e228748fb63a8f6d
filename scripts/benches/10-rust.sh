cargo build --locked --quiet --profile bench -p toolvet-benches --features corvus
target/release/race
target/release/scale
