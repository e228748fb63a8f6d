# Not /tmp, which may be in memory.
server=$(mktemp -d /var/tmp/toolvet-postgres.XXXXXX)
trap 'scripts/postgres stop "$server"; rm -rf "$server"' EXIT
url=$(scripts/postgres start "$server")
scripts/postgres psql --quiet "$url" -c 'CREATE DATABASE timed' \
  -c 'CREATE DATABASE copy_100000' -c 'CREATE DATABASE copy_1000000'
TOOLVET_BENCH_SERVER=${url%/*} cargo bench --locked --quiet -p toolvet-gateway --bench ledger
