// Timing that holds up on a noisy machine: the sides take turns, and each keeps its best pass.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";

export const MILLISECONDS = Number(process.env.BENCH_MILLISECONDS ?? 350);

/** The catalog and the calls in one folder of target/workloads. */
export function readWorkload(folder) {
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const calls = read("calls.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map(({ name, arguments: text }) => ({ name, text, value: JSON.parse(text) }));
  return { input: basename(folder), tools: JSON.parse(read("catalog.json")), calls };
}

/**
 * The least nanoseconds that each function takes.
 * @param {(() => unknown)[]} passes
 * @param {number} milliseconds How long to go on for, after the first rounds.
 */
export function race(passes, milliseconds, leastRounds = 5) {
  const best = passes.map(() => Infinity);
  const end = performance.now() + milliseconds;
  for (let round = 0; round < leastRounds || performance.now() < end; round++) {
    passes.forEach((pass, side) => {
      const start = process.hrtime.bigint();
      pass();
      best[side] = Math.min(best[side], Number(process.hrtime.bigint() - start));
    });
  }
  return best;
}

/** Prints one result. `times` has ours and then the peer's, each for `count` operations. */
export function report(job, input, peer, times, count) {
  const [ours, theirs = null] = times.map((time) => Math.round((10 * time) / count) / 10);
  console.log(JSON.stringify({ job, input, peer, ours, theirs, unit: "ns" }));
}
