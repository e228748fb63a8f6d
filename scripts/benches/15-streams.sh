cargo build --locked --quiet --release -p toolvet-benches
target/release/streams
