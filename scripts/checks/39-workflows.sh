PATH=$PATH:$PWD/target/tools/actionlint/bin
command -v actionlint >/dev/null ||
  micromamba create --yes --quiet --prefix "$PWD/target/tools/actionlint" -c conda-forge actionlint=1.7.12 shellcheck
actionlint
shellcheck --external-sources --source-path=SCRIPTDIR --shell=bash \
  ffi/{install,generate-header} scripts/{env.sh,test,test-installs,bench,count-instructions,postgres}
