# Sourced by the checks: installs a development build of the C library under target/, and defines
# `compile`, which takes the arguments of cc and links with that copy.
for tool in pkg-config valgrind; do
  command -v "$tool" >/dev/null || scripts/apt-install "$tool"
done

built=$(realpath -m "${CARGO_TARGET_DIR:-target}/debug")
ffi/install --prefix "$built/installed" --profile dev
export PKG_CONFIG_PATH=$built/installed/lib/pkgconfig

warnings=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
# Deep work moves to a stack of its own. valgrind would take a short jump for a large frame.
memcheck=(valgrind --quiet --error-exitcode=1 --leak-check=full --max-stackframe=65536)

compile() {
  # shellcheck disable=SC2046
  cc -std=c99 -g "${warnings[@]}" "$@" $(pkg-config --cflags --libs toolvet) \
    -Wl,-rpath,"$built/installed/lib"
}
