// Times the WebAssembly engine beside @cfworker/json-schema, which runs where Ajv cannot, on the
// workload in one folder of target/workloads.
import { Registry } from "toolvet/wasm";
import { contest, readWorkload } from "./measure.mjs";
import { cfworker, compiled } from "./peers.mjs";

const { input, tools, calls: allCalls } = readWorkload(process.argv[2]);
const registry = new Registry(tools);
const validators = compiled(cfworker, tools);
const calls = allCalls.filter(
  ({ name, text, value }) => !registry.diagnose(name, text) && validators.get(name)(value),
);

contest(
  "Check text, WebAssembly",
  input,
  calls.length,
  () => calls.every(({ name, text }) => registry.check(name, text)),
  {
    "JSON.parse + @cfworker/json-schema": () =>
      calls.every(({ name, text }) => validators.get(name)(JSON.parse(text))),
  },
);
