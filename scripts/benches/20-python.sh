{
  require python/requirements/integrations.txt
  require python/requirements/peers.txt
  maturin develop --locked --quiet --release
} >&2
python benches/python/race.py
python benches/python/vet.py
python benches/python/command.py
