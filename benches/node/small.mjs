// Times toolvet beside Zod on the most called tools of the workload in one folder of
// target/workloads. V8 does best by a peer whose catalog is small.
import { Registry } from "toolvet";
import { contest, readWorkload } from "./measure.mjs";
import { compiled, warmUp, zod, zodSafeParse } from "./peers.mjs";

const TOOLS = 16;

const { input, tools: allTools, calls: allCalls } = readWorkload(process.argv[2]);
if (allTools.length === 1) process.exit();

const counts = new Map(allTools.map(({ name }) => [name, 0]));
for (const { name } of allCalls) counts.set(name, counts.get(name) + 1);
const tools = allTools.toSorted((a, b) => counts.get(b.name) - counts.get(a.name)).slice(0, TOOLS);

const registry = new Registry(tools);
const [fastest, usual] = [compiled(zod, tools), compiled(zodSafeParse, tools)];
const calls = allCalls.filter(
  ({ name, value }) => !registry.diagnose(name, value) && usual.get(name)(value),
);
for (const validators of [fastest, usual]) warmUp(validators, calls, "value");

contest(
  "Check an object on a small catalog, Node",
  input,
  calls.length,
  () => calls.every(({ name, value }) => registry.check(name, value)),
  {
    "Zod 4": () => calls.every(({ name, value }) => fastest.get(name)(value)),
    "Zod 4 without z.compile": () => calls.every(({ name, value }) => usual.get(name)(value)),
  },
);
