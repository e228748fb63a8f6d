PATH=$PATH:$PWD/target/tools/actionlint/bin
command -v actionlint >/dev/null ||
  micromamba create --yes --quiet --prefix "$PWD/target/tools/actionlint" -c conda-forge actionlint=1.7.12 shellcheck
actionlint
shellcheck ffi/install ffi/generate-header scripts/test-installs
