// Times toolvet beside Ajv on the workload in one folder of target/workloads.
import assert from "node:assert/strict";
import Ajv from "ajv/dist/2020.js";
import { Registry } from "toolvet";
import { MILLISECONDS, race, readWorkload, report } from "./measure.mjs";

/** Ajv takes too long over a whole catalog to load it many times. */
const LOADED_TOOLS = 100;
const WARM_UP_CALLS = 2000;

const { input, tools, calls: allCalls } = readWorkload(process.argv[2]);

/** Ajv at its fastest: it checks no schema and no format, and stops at the first error. */
function compile(tools) {
  const ajv = new Ajv({
    strict: false,
    validateSchema: false,
    validateFormats: false,
    meta: false,
    addUsedSchema: false,
  });
  return new Map(tools.map((tool) => [tool.name, ajv.compile(tool.inputSchema)]));
}

const registry = new Registry(tools);
const validators = compile(tools);
const calls = allCalls.filter(
  ({ name, text, value }) => !registry.diagnose(name, text) && validators.get(name)(value),
);
assert(calls.length > 0);

// V8 optimises a function only after many calls, which a large catalog's would never get in a race.
const warmUps = new Map(calls.map(({ name, value }) => [validators.get(name), value]));
for (const [validate, value] of warmUps) {
  for (let call = 0; call < WARM_UP_CALLS; call++) validate(value);
}

// Each loop is a function of its own, so that V8 optimises it for its one callee.
const jobs = {
  "Check text, Node": [
    "JSON.parse + Ajv",
    () => calls.every(({ name, text }) => registry.check(name, text)),
    () => calls.every(({ name, text }) => validators.get(name)(JSON.parse(text))),
  ],
  "Parse, Node": [
    "JSON.parse + Ajv",
    () => calls.every(({ name, text }) => registry.parse(name, text).arguments),
    () => calls.every(({ name, text }) => validators.get(name)(JSON.parse(text))),
  ],
  "Check an object, Node": [
    "Ajv, warm",
    () => calls.every(({ name, value }) => registry.check(name, value)),
    () => calls.every(({ name, value }) => validators.get(name)(value)),
  ],
};
for (const [job, [peer, ...passes]] of Object.entries(jobs)) {
  assert(passes.every((pass) => pass()));
  report(job, input, peer, race(passes, MILLISECONDS), calls.length);
}

if (tools.length > 1) {
  const some = tools.slice(0, LOADED_TOOLS);
  const times = race([() => new Registry(some), () => compile(some)], MILLISECONDS);
  report("Load a catalog, Node", input, "Ajv", times, some.length);
}

// The jobs that no peer does.
if (input === "made-tools") {
  const sent = calls.map(({ name, text }) => [
    `functions.${name}`,
    text.replaceAll(":true", ':"true"'),
  ]);
  for (const [job, count, pass] of [
    ["Repair a call", sent.length, () => sent.map((call) => registry.repair(...call))],
    ["List a tool", tools.length, () => registry.listTools("openai")],
    ["Make a view", 1, () => registry.view({ deny: ["*__delete_*"] })],
  ]) {
    report(`${job}, Node`, input, null, race([pass], MILLISECONDS), count);
  }
}
