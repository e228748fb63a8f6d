installed=$PWD/target/small/installed
ffi/install --prefix "$installed" >&2
cc -O2 -shared -fPIC -I"$installed/include" benches/c/check.c -o "$installed/check.so" \
  -L"$installed/lib" -ltoolvet -Wl,-rpath,"$installed/lib"
cargo run --locked --quiet --profile bench -p toolvet-benches-c --features toolvet-benches/corvus \
  "$installed/check.so"
printf '{"job": "Stripped size, C", "input": "libtoolvet.so", "peer": null, "ours": %d, "theirs": null, "unit": "B"}\n' \
  "$(wc -c <"$installed/lib/libtoolvet.so")"
