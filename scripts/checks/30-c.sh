source ffi/tests/compile.sh

ffi/generate-header | diff -u ffi/include/toolvet.h - ||
  { echo "The header is stale: ffi/generate-header > ffi/include/toolvet.h" && exit 1; }
cc -x c -std=c99 "${warnings[@]}" -fsyntax-only ffi/include/toolvet.h
c++ -x c++ -std=c++17 "${warnings[@]}" -Iffi/include -fsyntax-only ffi/include/toolvet.h examples/c/check.c

compile ffi/tests/api.c -o "$built/test-api"
compile ffi/tests/threads.c -pthread -o "$built/test-threads"
compile ffi/tests/allocation.c "$built/installed/lib/libtoolvet.a" -lm -o "$built/test-allocation" \
  -Wl,--wrap={malloc,calloc,realloc,posix_memalign}
compile examples/c/check.c -o "$built/example"
compile benches/c/check.c -fsyntax-only

# The guide shows the example as it is.
sed -n '/^```c$/,/^```$/p' docs/c.md | sed '1d;$d' | diff -u examples/c/check.c -

cd "$built"
# valgrind runs one thread at a time, so the threads also race without it.
./test-threads
for program in test-api test-threads test-allocation example; do
  "${memcheck[@]}" "./$program"
  echo "$program: passed under valgrind"
done
