// Times the WebAssembly engine beside @cfworker/json-schema, which runs where Ajv cannot, on the
// workload in one folder of target/workloads.
import assert from "node:assert/strict";
import { Validator } from "@cfworker/json-schema";
import { Registry } from "toolvet/wasm";
import { MILLISECONDS, race, readWorkload, report } from "./measure.mjs";

const { input, tools, calls: allCalls } = readWorkload(process.argv[2]);
const registry = new Registry(tools);

/** The peer at its fastest: like toolvet it checks no format, and it stops at the first error. */
function compile({ name, inputSchema }) {
  const withoutFormats = (key, value) =>
    key === "format" && typeof value === "string" ? undefined : value;
  const schema = JSON.parse(JSON.stringify(inputSchema, withoutFormats));
  return [name, new Validator(schema, "2020-12", true)];
}

const validators = new Map(tools.map(compile));
const calls = allCalls.filter(
  ({ name, text, value }) =>
    !registry.diagnose(name, text) && validators.get(name).validate(value).valid,
);
assert(calls.length > 0);

const passes = [
  () => calls.every(({ name, text }) => registry.check(name, text)),
  () => calls.every(({ name, text }) => validators.get(name).validate(JSON.parse(text)).valid),
];
const peer = "JSON.parse + @cfworker/json-schema";
report("Check text, WebAssembly", input, peer, race(passes, 2 * MILLISECONDS), calls.length);
