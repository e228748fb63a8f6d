cargo bench --locked --quiet -p toolvet-gateway --bench ledger
