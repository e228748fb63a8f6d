{
  require python/requirements/integrations.txt
  maturin develop --locked --quiet --release
  [ -d node_modules ] || npm ci --ignore-scripts --no-audit --no-fund
  node node/scripts/build.js release
} >&2
python benches/integrations/adapters.py
node benches/integrations/adapters.mjs
