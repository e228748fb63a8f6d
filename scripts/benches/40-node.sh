require_npm . >&2
node node/scripts/build.js release >&2
node benches/node/crossing.mjs
node benches/node/size.mjs
# A process for each, so that what V8 has learnt from one workload does not carry over.
for workload in target/workloads/*; do
  for script in workload small edge; do
    node --no-warnings "benches/node/$script.mjs" "$workload"
  done
done
