// What only the WebAssembly engine has to mind. The other tests run on both engines.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as best from "toolvet";
import { Registry } from "toolvet/wasm";
import { TOOLS, inProcess } from "./support.mjs";

const nested = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth);

/** A tool whose schema takes `hops` references and unions for each level of an array. */
function recursive(hops) {
  const to = (n) => ({ $ref: `#/$defs/${n}` });
  const links = Array.from({ length: hops }, (_, n) => ({ anyOf: [to(n + 1), { const: n }] }));
  const $defs = { ...[...links, { type: "array", items: to(0) }] };
  return [{ name: "deep", inputSchema: { $defs, properties: { v: to(0) } } }];
}

const deepCall = (depth) => `{"v":${nested("[", '"1"', "]", depth - 1)}}`;

/** Overflows the host's stack inside the module, which leaves its memory in the middle of a call. */
function trap() {
  const registry = new Registry(recursive(15), { maxDepth: 256 });
  const deeper = (levels) => (levels > 0 ? 0 + deeper(levels - 1) : registry.repair("deep", text));
  const text = deepCall(256);
  assert.throws(() => deeper(3000), /stack is too small.*nothing was accepted/);
}

test("deep input gets the same bytes from both engines", () => {
  for (const [hops, maxDepth] of [
    [15, 64],
    [2, 256],
  ]) {
    for (const depth of [maxDepth, maxDepth + 1, 1_000_000]) {
      const [ours, theirs] = [Registry, best.Registry].map((Class) =>
        new Class(recursive(hops), { maxDepth }).diagnose("deep", deepCall(depth)),
      );
      assert.equal(ours.reason, depth > maxDepth ? "too_deep" : "schema");
      assert.equal(JSON.stringify(ours), JSON.stringify(theirs));
    }
  }
});

test("registries, views and tools outlive a trap", () => {
  const bytes = Buffer.from(JSON.stringify(TOOLS));
  const registry = new Registry(bytes);
  bytes.fill(0);
  const view = registry.view({ deny: ["any"] }).view({ allow: ["get.weather"] });
  const tool = view.parse("get.weather", '{"city": "Oslo", "days": 1}').tool;
  for (let round = 0; round < 2; round++) {
    trap();
    assert.equal(tool.description, TOOLS[1].description);
    assert.equal(view.diagnose("any").code, "unknown_tool");
    assert.equal(view.check("get.weather", { city: "Århus" }), tool);
    const call = { id: "1", function: { name: "get.weather", arguments: '{"city":"Oslo"}' } };
    assert.equal(view.vet("openai", call).tool, tool);
    // The keys come in another order than before the trap.
    assert.deepEqual(registry.parse("any", '{"days": 2, "x": 3}').arguments, { days: 2, x: 3 });
  }
});

test("a run of updates outlives a trap", () => {
  const named = (name) => [{ name }];
  const first = Registry.fromServers({ a: named("a0"), b: named("b0"), c: named("c0") });
  const replaced = first.view({ deny: ["*x"] }).updated({ a: named("a1"), b: named("b1") });
  const last = [
    ["a", "a2"],
    ["b", "bx"],
    ["a", "a3"],
  ].reduce((registry, [server, name]) => registry.updated(named(name), { server }), replaced);
  const lists = () => [last, replaced, first].map((registry) => registry.listTools());
  const before = lists();
  trap();
  assert.deepEqual(lists(), before);
  assert.deepEqual(
    Array.from(last, (tool) => tool.localName),
    ["a3"],
  );
});

test("a stream outlives a trap", () => {
  const stream = new Registry(TOOLS).stream("openai");
  const chunk = (call, finish_reason = null) => ({
    choices: [{ index: 0, delta: { tool_calls: [{ index: 0, ...call }] }, finish_reason }],
  });
  stream.feed(chunk({ id: "1", function: { name: "any", arguments: '{"a":' } }));
  trap();
  stream.feed(chunk({ function: { arguments: "1}" } }, "tool_calls"));
  assert.deepEqual(stream.finish()[0].arguments, { a: 1 });
});

test("the engines work side by side", () => {
  const [ours, theirs] = [new Registry(TOOLS), new best.Registry(TOOLS.slice(1))];
  const value = {
    get city() {
      return theirs.parse("get.weather", { city: "Oslo", days: 3 }).arguments.city;
    },
  };
  assert.deepEqual(ours.parse("get.weather", value).arguments, { city: "Oslo" });
  assert.deepEqual([ours.diff(theirs).removed, theirs.diff(ours).added], [["any"], ["any"]]);
  assert(ours.view() instanceof Registry && theirs.view() instanceof best.Registry);
});

/** Runs `work` in a process that keeps a list of the module's instances. */
function withInstances(work, flags) {
  const start = `(require) => {
    const instances = [];
    WebAssembly.Instance = class extends WebAssembly.Instance {
      constructor(...args) { instances.push(super(...args)); }
    };
    (${work})(require, instances);
  }`;
  const run = inProcess(start, { flags });
  assert.equal(run.status, 0, run.stderr);
  return run.stdout;
}

test("each instance has secret seeds, even where `crypto` may not be used", () => {
  const seedOf = (before) =>
    withInstances(`(require, instances) => {
      ${before};
      require("toolvet/wasm");
      const { memory, seed } = instances[0].exports;
      console.log(Buffer.from(memory.buffer, seed(), 48).toString("hex"));
    }`);
  const forbid = "crypto.getRandomValues = () => { throw new Error(); }";
  assert.equal(new Set(["", "", forbid, forbid].map(seedOf)).size, 4);
});

test("registries are freed by finalizers if those run, and else with their instance", () => {
  const work = async (require, instances) => {
    const { Registry } = require("toolvet/wasm");
    const catalog = JSON.stringify([{ name: "a", description: "x".repeat(100_000) }]);
    const kept = new Registry(catalog);
    for (let round = 0; round < 20; round++) {
      for (let load = 0; load < 30; load++) new Registry(catalog);
      globalThis.gc?.();
      if (globalThis.gc) await require("node:timers/promises").setTimeout(1);
    }
    const most = Math.max(...instances.map(({ exports }) => exports.memory.buffer.byteLength));
    console.log(instances.length > 1, most < 32 << 20, kept.check("a").name);
  };
  assert.equal(withInstances(work, ["--expose-gc"]), "false true a");
  assert.equal(withInstances(work), "true true a");
});
