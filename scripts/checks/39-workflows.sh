command -v shellcheck >/dev/null || scripts/apt-install shellcheck
require .github/requirements.txt
check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
shellcheck --external-sources --source-path=SCRIPTDIR --shell=bash \
  ffi/{install,generate-header} \
  scripts/{env.sh,test,test-installs,bench,count-instructions,postgres,apt-install}
