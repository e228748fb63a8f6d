// Runs the manual's JavaScript examples. `tsc --project node/tests/types` checks the types of those
// in TypeScript, and python/tests/test_docs.py that a page shows a file as it is.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import typescript from "typescript";
import { ROOT } from "./support.mjs";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((name) =>
  name.endsWith(".md"),
);
const EXAMPLE = /```[jt]s\n((?:(?!```).*\n)*)```\n\n```text\n((?:(?!```).*\n)*)```/g;

/** What a module prints. Node 20 cannot strip types by itself. */
async function run(source, variables) {
  const code = typescript.transpile(source, { module: "esnext", target: "esnext" });
  const options = { cwd: ROOT, env: { ...process.env, ...variables } };
  const flags = ["--input-type=module", "--eval", code];
  return (await promisify(execFile)(process.execPath, flags, options)).stdout;
}

for (const page of pages) {
  for (const [index, [, source, shown]] of [...read("docs", page).matchAll(EXAMPLE)].entries()) {
    test(`example ${index + 1} of ${page} prints what the page shows`, async () => {
      assert.equal(await run(source), shown);
    });
  }
}

test("the guide starts with TypeScript", () => {
  assert.equal(read("docs", "node.md").match(/^```\w*/m)[0], "```ts");
});

test("the guide's loop refuses a call, and runs the next", async (context) => {
  const calling = (text) => ({
    tool_calls: [{ id: "a", type: "function", function: { name: "get_weather", arguments: text } }],
  });
  const turns = [calling('{"City": "Oslo"}'), calling('{"city": "Oslo"}'), { content: "Cold." }];
  const heard = [];
  const server = createServer(async (request, response) => {
    heard.push((await json(request)).messages.at(-1).content);
    const message = { role: "assistant", ...turns.shift() };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ finish_reason: "stop", message }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());

  const url = `http://127.0.0.1:${server.address().port}`;
  const variables = { OPENAI_BASE_URL: url, OPENAI_API_KEY: "none", MODEL: "m" };
  assert.equal(await run(read("examples", "node", "loop.mts"), variables), "Cold.\n");
  assert.match(heard[1], /Did you mean "city"/);
  assert.equal(heard[2], "4 °C in Oslo");
});
