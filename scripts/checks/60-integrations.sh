# The `python` and `node` checks build the packages and run the adapters' tests. This is the rest,
# which needs both.
require python/requirements/integrations.txt
npx tsc --project node/integrations

test -e node_modules/@modelcontextprotocol/server-filesystem
pytest --quiet python/tests/integrations/test_fastmcp.py -k published

# The manual shows what each example prints.
for example in examples/integrations/*.{py,mjs}; do
  if [[ $example == *.py ]]; then output=$(python "$example"); else output=$(node "$example"); fi
  grep -q . <<<"$output" || { echo "$example printed nothing" >&2; exit 1; }
  if grep -vxFf <(cat docs/*.md) <<<"$output"; then
    echo "$example printed the lines above, which the manual does not have" >&2
    exit 1
  fi
done
