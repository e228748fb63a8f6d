# The damaged calls are those of the seeded test, which needs the corpus.
[ -d ../shared/corpus ] || { echo "../shared/corpus is absent: skipped" >&2 && exit; }
{
  require python/requirements/peers.txt
  maturin develop --locked --quiet --release
  TOOLVET_SEED=${seed:-1} TOOLVET_DAMAGED=$PWD/target/damaged.jsonl \
    cargo test --locked --quiet --workspace --test corpus repairs::a_damaged_call
} >&2
python benches/python/repair.py target/damaged.jsonl
