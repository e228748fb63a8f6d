require_npm .
# `build:dev` would do without WebAssembly if its target could not be installed.
for engine in addon wasm; do node node/scripts/build.js dev "$engine"; done
npm run --silent lint
npm test --silent
cargo clippy --locked --quiet -p toolvet-node --target wasm32-unknown-unknown --profile wasm -- -D warnings
scripts/hazards --profile wasm
