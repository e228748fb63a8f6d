# The npm package in bundles, workerd and a browser. It packs the engines that `node` has built.
command -v "${CHROMIUM:-chromium}" >/dev/null || { apt-get update -qq && apt-get install -qq -y chromium; }
node --test-reporter=spec node/tests/deployed/run.mjs
