for requirements in python/requirements/*.txt; do
  require "$requirements"
done
maturin develop --locked --quiet
ruff check
ruff format --check
mypy
python -m mypy.stubtest toolvet._native
pytest --quiet
