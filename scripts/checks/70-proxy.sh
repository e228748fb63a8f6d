# The proxy between the official clients and real servers. It runs as the binary, and from the
# package that the `python` check has built.
require python/requirements/integrations.txt
require_npm cli/tests
# With all targets, this reuses what `cargo test` has compiled.
cargo build --locked --quiet --workspace --all-targets
pytest --quiet cli/tests
node --test --test-reporter=spec cli/tests/typescript-clients.test.mjs
