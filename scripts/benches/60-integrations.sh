{
  require python/requirements/integrations.txt
  maturin develop --locked --quiet --release
  require_npm .
  node node/scripts/build.js release
} >&2
python benches/integrations/adapters.py
node benches/integrations/adapters.mjs
