# The proxy between the official clients and real servers. It runs as the binary, and from the
# package that the `python` check has built.
require python/requirements/integrations.txt
cmp -s cli/tests/package-lock.json cli/tests/node_modules/.installed || (
  cd cli/tests || exit
  npm ci --ignore-scripts --no-audit --no-fund && cp package-lock.json node_modules/.installed
)
# With all targets, this reuses what `cargo test` has compiled.
cargo build --locked --quiet --workspace --all-targets
pytest --quiet cli/tests
node --test --test-reporter=spec cli/tests/typescript-clients.test.mjs
