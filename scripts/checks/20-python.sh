for requirements in python/requirements/*.txt; do
  require "$requirements"
done
maturin develop --locked --quiet
ruff check . scripts/hazards
ruff format --check . scripts/hazards
mypy
python -m mypy.stubtest toolvet._native
pytest --quiet
