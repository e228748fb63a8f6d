command -v shellcheck >/dev/null || { apt-get update -qq && apt-get install -qq -y shellcheck; }
require .github/requirements.txt
check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
shellcheck --external-sources --source-path=SCRIPTDIR --shell=bash \
  ffi/{install,generate-header} scripts/{env.sh,test,test-installs,bench,count-instructions,postgres}
