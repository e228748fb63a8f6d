{
  require python/requirements/integrations.txt
  maturin develop --locked --quiet --release
  cargo build --locked --quiet --release --package toolvet-cli
} >&2
python benches/proxy/race.py "${CARGO_TARGET_DIR:-target}/release/toolvet"
