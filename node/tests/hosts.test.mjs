// Threads, flags and memory.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createRequire } from "node:module";
import { test } from "node:test";
import { isExternal } from "node:util/types";
import { Worker } from "node:worker_threads";
import { ROOT, inProcess } from "./support.mjs";

const { native } = createRequire(import.meta.url)("../lib/best-engine.js").engine;
const isAddon = "sweep" in native;
const onAddon = { skip: !isAddon };

test("the addon is used unless addons are forbidden", () => {
  assert.equal(isAddon, !process.env.NODE_OPTIONS?.includes("--no-addons"));
});

/** Goes as deep as the limits let it, in schemas and in values. */
function deepWork({ Registry }) {
  const nest = (levels, wrap, inner) => Array.from({ length: levels }).reduce(wrap, inner);
  const tree = { type: "object", properties: { a: { anyOf: [{ $ref: "#" }, { type: "null" }] } } };
  const tall = nest(25, (a) => ({ properties: { a } }), {
    pattern: `${"(".repeat(40)}a${")".repeat(40)}`,
  });
  const registry = new Registry(
    [
      { name: "tree", inputSchema: tree },
      { name: "tall", inputSchema: tall },
    ],
    { maxDepth: 256 },
  );
  const value = (levels, leaf) => nest(levels, (a) => ({ a }), leaf);
  return [
    registry.parse("tree", value(256, null)).tool.name,
    registry.parse("tree", `${'{"a":'.repeat(256)}null${"}".repeat(256)}`).tool.name,
    registry.repair("tall", value(25, "a")).name,
    registry.listTools().length,
    ...[value(256, 1), value(100_000, 1)].map((args) => registry.diagnose("tree", args).reason),
  ].join();
}
const DEEP_ANSWERS = "tree,tree,tall,2,schema,too_deep";

const worker = (code, options) =>
  new Worker(
    `const toolvet = require(${JSON.stringify(ROOT)}); const { parentPort } = require("node:worker_threads"); ${code}`,
    { eval: true, ...options },
  );

test("workers answer alike, on small stacks too", async () => {
  // Node keeps 192 KiB of a worker's stack for native code.
  // WebAssembly cannot move to a stack of its own, and needs 0.55 MB here once V8 has optimised it.
  const answers = [4, 4, 0.75, isAddon ? 0.33 : 0.75].map(async (stackSizeMb) => {
    const thread = worker(`parentPort.postMessage((${deepWork})(toolvet))`, {
      resourceLimits: { stackSizeMb },
    });
    return (await once(thread, "message"))[0];
  });
  assert.deepEqual(await Promise.all(answers), new Array(4).fill(DEEP_ANSWERS));
});

test("a worker can be stopped in the middle of its calls", async () => {
  for (let round = 0; round < 4; round++) {
    const thread = worker(`parentPort.postMessage(0); for (;;) (${deepWork})(toolvet)`);
    await once(thread, "message");
    assert.equal(await thread.terminate(), 1);
  }
});

test("no code is generated from strings", () => {
  const flags = ["--disallow-code-generation-from-strings"];
  const run = inProcess(`(require) => console.log((${deepWork})(require("toolvet")))`, { flags });
  assert.equal(run.stdout, DEEP_ANSWERS, run.stderr);
});

test("memory is flat over calls and loads, in a loop that never yields", () => {
  const work = (require) => {
    const { Registry } = require("toolvet");
    const inputSchema = { properties: { text: { type: "string", description: "x".repeat(4000) } } };
    const catalog = JSON.stringify(
      Array.from({ length: 5 }, (_, n) => ({ name: `t${n}`, inputSchema })),
    );
    const registry = new Registry(catalog, { undeclared: "allow" });
    const call = (n) => {
      registry.check("t1", { text: "a" });
      registry.parse("t2", `{"key${n}":1}`);
      if (n % 50 === 0)
        registry
          .view({ deny: ["t3"] })
          .diagnose("t1", { text: n })
          .render("mcp");
    };
    const load = () => new Registry(catalog).check("t1");
    // How far the process grows after a first stretch, in which the heap finds its size.
    const growth = (work, times) => {
      const repeat = (count) => {
        // Sampled, because a child's `maxRSS` starts at its parent's.
        let peak = 0;
        for (let n = 0; n < count; n++) {
          work(n);
          if (n % 100 === 0) peak = Math.max(peak, process.memoryUsage.rss());
        }
        return peak / 2 ** 20;
      };
      return -repeat(times / 4) + repeat(times);
    };
    console.log(JSON.stringify([growth(call, 1_000_000), growth(load, 10_000)]));
  };
  // Left to itself, the young generation takes longer than this to reach its full size.
  const run = inProcess(work, { flags: ["--max-semi-space-size=2"] });
  assert.equal(run.status, 0, run.stderr);
  // The 10,000 catalogs alone are 200 MB.
  assert(
    JSON.parse(run.stdout).every((mebibytes) => mebibytes < 32),
    run.stdout,
  );
});

test(
  "registries are freed when no load follows, but not under a tool that is kept",
  onAddon,
  () => {
    const work = async (require) => {
      const { Registry } = require("toolvet");
      const { native } = require("./node/lib/best-engine.js").engine;
      const load = () => new Registry([{ name: "a", description: "kept" }]).resolve("a");
      const tool = Array.from({ length: 100 }, load)[0];
      const { sweep } = native;
      native.sweep = () => (globalThis.left = sweep());
      globalThis.gc();
      await require("node:timers/promises").setTimeout(50);
      console.log(globalThis.left, tool.description);
    };
    const run = inProcess(work, { flags: ["--expose-gc"] });
    assert.equal(run.stdout, "1 kept", run.stderr);
  },
);

test("another addon's external is not taken for a registry", onAddon, () => {
  const { _externalStream: foreign } = new (process.binding("js_stream").JSStream)();
  assert.ok(isExternal(foreign));
  assert.throws(() => native.has(foreign, "t"), TypeError);
});
