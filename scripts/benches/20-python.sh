maturin develop --locked --quiet --release >&2
python benches/python/race.py
python benches/python/command.py
