// Timing that holds up on a noisy machine: the sides take turns, and each keeps its best pass.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";

export const MILLISECONDS = Number(process.env.BENCH_MILLISECONDS ?? 350);
/** With `BENCH_JOBS=Parse`, only the jobs whose names match are raced. */
const JOBS = new RegExp(process.env.BENCH_JOBS ?? "");
/** A shorter pass would mostly time the clock. */
const LEAST_PASS_NANOSECONDS = 20_000;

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
  const [best, repeats] = [passes.map(() => Infinity), passes.map(() => 1)];
  const end = performance.now() + milliseconds;
  for (let round = 0; round < leastRounds || performance.now() < end; round++) {
    passes.forEach((pass, side) => {
      // As in the other languages, a first pass takes the caches back from the other sides.
      pass();
      const start = process.hrtime.bigint();
      for (let repeat = 0; repeat < repeats[side]; repeat++) pass();
      const time = Number(process.hrtime.bigint() - start);
      best[side] = Math.min(best[side], time / repeats[side]);
      if (time < LEAST_PASS_NANOSECONDS) repeats[side] *= 2;
    });
  }
  return best;
}

/** Prints one result. `times` has ours and then the peer's, each for `count` operations. */
export function report(job, input, peer, times, count) {
  const [ours, theirs = null] = times.map((time) => Math.round((10 * time) / count) / 10);
  console.log(JSON.stringify({ job, input, peer, ours, theirs, unit: "ns" }));
}

/**
 * Races toolvet and all its peers on one job, and prints a row for each peer.
 * @param {() => boolean} ours Like each peer's pass, it says whether every call was accepted.
 * @param {Record<string, () => boolean>} peers
 */
export function contest(job, input, count, ours, peers) {
  if (!JOBS.test(job)) return;
  const passes = [ours, ...Object.values(peers)];
  assert(count > 0 && passes.every((pass) => pass()), `${job}: a call was refused`);
  const [time, ...theirs] = race(passes, (MILLISECONDS * passes.length) / 2);
  Object.keys(peers).forEach((peer, side) => report(job, input, peer, [time, theirs[side]], count));
}
