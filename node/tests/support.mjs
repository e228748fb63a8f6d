import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const TOOLS = [
  { name: "any", inputSchema: { type: "object" } },
  {
    name: "get.weather",
    description: "The weather in a city",
    inputSchema: {
      type: "object",
      properties: { city: { type: "string" }, days: { type: "integer", maximum: 14 } },
      required: ["city"],
    },
    outputSchema: { type: "string" },
  },
];

/** The error that `work` throws. */
export function thrown(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  assert.fail("nothing was thrown");
}

/** Runs a function's source in a fresh process, and gives it `require` for the package. */
export function inProcess(work, { flags = [], cwd = ROOT } = {}) {
  const run = spawnSync(process.execPath, [...flags, "-e", `(${work})(require)`], {
    cwd,
    encoding: "utf8",
  });
  return { status: run.status, stdout: run.stdout.trim(), stderr: run.stderr };
}

/** Whole numbers below a bound, the same on every run. */
export function seeded(state) {
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
