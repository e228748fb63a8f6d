{
  require python/requirements/integrations.txt
  maturin develop --locked --quiet --release
} >&2
python benches/python/convert.py
