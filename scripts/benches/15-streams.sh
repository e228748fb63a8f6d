cargo build --locked --quiet --profile bench -p toolvet-benches --features corvus --bin streams
target/release/streams
