cargo build --locked --quiet --profile bench -p toolvet-benches --features corvus --bin race --bin scale
target/release/race
target/release/scale
