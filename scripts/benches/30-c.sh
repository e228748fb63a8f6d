cargo build --locked --quiet --release -p toolvet-ffi
cc -O2 -shared -fPIC -Iffi/include benches/c/check.c -o target/release/check-c.so \
  -Ltarget/release -ltoolvet -Wl,-rpath,"$PWD/target/release"
cargo run --locked --quiet --profile bench -p toolvet-benches-c --features toolvet-benches/corvus \
  target/release/check-c.so
