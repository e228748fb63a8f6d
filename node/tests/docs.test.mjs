import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support.mjs";

const page = readFileSync(join(ROOT, "docs", "node.md"), "utf8");

for (const name of ["check.mjs", "agent-loop.mjs"]) {
  test(`the guide shows ${name} and what it prints`, () => {
    const path = join(ROOT, "examples", "node", name);
    const printed = execFileSync(process.execPath, [path], { encoding: "utf8" });
    const shown = ["```js\n", readFileSync(path, "utf8"), "```\n\n```text\n", printed, "```"].join(
      "",
    );
    assert(page.includes(shown), `docs/node.md should have:\n${shown}`);
  });
}
