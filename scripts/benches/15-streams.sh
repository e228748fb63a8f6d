cargo build --locked --quiet --release -p toolvet-benches --features corvus
target/release/streams
