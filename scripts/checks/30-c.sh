source ffi/tests/compile.sh

ffi/generate-header | diff -u ffi/include/toolvet.h - ||
  { echo "The header is stale: ffi/generate-header > ffi/include/toolvet.h" && exit 1; }
cc -x c -std=c99 "${warnings[@]}" -fsyntax-only ffi/include/toolvet.h
c++ -x c++ -std=c++17 "${warnings[@]}" -Iffi/include -fsyntax-only ffi/include/toolvet.h examples/c/*.c

# Every function that returns a status is marked, and a caller that ignores a verdict is warned.
if grep -B1 '^toolvet_status ' ffi/include/toolvet.h | grep -vE '^(toolvet_status |TOOLVET_MUST_USE|--)'; then
  echo "The functions under these lines need #[must_use] in ffi/src." && exit 1
fi
for language in c c++; do
  cc -x "$language" -Iffi/include -c ffi/tests/ignored.c -o /dev/null 2>&1 |
    grep -c Wunused-result | grep -qx 2 || { echo "An ignored verdict drew no warning." && exit 1; }
done

compile ffi/tests/api.c -o "$built/test-api"
compile ffi/tests/threads.c -pthread -o "$built/test-threads"
compile ffi/tests/allocation.c "$built/installed/lib/libtoolvet.a" -lm -o "$built/test-allocation" \
  -Wl,--wrap={malloc,calloc,realloc,posix_memalign}
compile examples/c/check.c -o "$built/example"
compile examples/c/vet.c -o "$built/example-vet"
compile benches/c/check.c -fsyntax-only

# The guide shows what its example prints.
"${memcheck[@]}" "$built/example-vet" | diff -u <(sed -n '/^```text$/,/^```$/p' docs/c.md | sed '1d;$d') -

cd "$built"
# valgrind runs one thread at a time, so the threads also race without it.
./test-threads
for program in test-api test-threads test-allocation example; do
  "${memcheck[@]}" "./$program"
  echo "$program: passed under valgrind"
done
