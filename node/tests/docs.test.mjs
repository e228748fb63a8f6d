// `tsc --project node/tests/types` checks the types of the TypeScript example.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import typescript from "typescript";
import { ROOT } from "./support.mjs";

const page = readFileSync(join(ROOT, "docs", "node.md"), "utf8");
const folder = join(ROOT, "examples", "node");

/** What a module prints. Node 20 cannot strip types by itself. */
function run(source) {
  const input = typescript.transpile(source, { module: "esnext", target: "esnext" });
  const options = { cwd: ROOT, input, encoding: "utf8" };
  return execFileSync(process.execPath, ["--input-type=module"], options);
}

for (const name of readdirSync(folder)) {
  test(`the guide shows ${name} and what it prints`, () => {
    const source = readFileSync(join(folder, name), "utf8");
    const language = name.endsWith("ts") ? "ts" : "js";
    const shown = ["```", language, "\n", source, "```\n\n```text\n", run(source), "```"].join("");
    assert(page.includes(shown), `docs/node.md should have:\n${shown}`);
  });
}

test("the guide starts with TypeScript", () => {
  assert.equal(page.match(/^```\w*/m)[0], "```ts");
});
