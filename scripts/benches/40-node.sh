{ [ -d node_modules ] || npm ci --ignore-scripts --no-audit --no-fund; } >&2
node node/scripts/build.js release >&2
node benches/node/crossing.mjs
# A process for each, so that what V8 has learnt from one workload does not carry over.
for workload in target/workloads/*; do
  node --no-warnings benches/node/workload.mjs "$workload"
  node --no-warnings benches/node/edge.mjs "$workload"
done
