# The npm package in bundles, workerd and a browser. It packs the engines that `node` has built.
command -v "${CHROMIUM:-chromium}" >/dev/null || scripts/apt-install chromium
node --test-reporter=spec node/tests/deployed/run.mjs
