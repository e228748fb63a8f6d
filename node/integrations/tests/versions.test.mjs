// Each test makes a project that has toolvet and a stand-in for an old release of one framework.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { guard } from "toolvet/integrations/mcp";
import { ROOT } from "../../tests/support.mjs";
import { requireVersion } from "../versions.js";
import { INFO, V1, V2 } from "./hosts.mjs";

/** What `script` prints to standard error, with `guard` in scope, under `import` and `require`. */
function failures(context, adapter, { name, version, modules = { ".": "" } }, script) {
  const project = mkdtempSync(join(tmpdir(), "toolvet-"));
  context.after(() => rmSync(project, { recursive: true }));
  const folder = join(project, "node_modules", name);
  const fileOf = (path) => `./${path.replace(/\W/g, "_")}.js`;
  const exports = Object.fromEntries(Object.keys(modules).map((path) => [path, fileOf(path)]));
  if (name === "ai") exports["./package.json"] = "./package.json";
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name, version, exports }));
  for (const [path, code] of Object.entries(modules))
    writeFileSync(join(folder, fileOf(path)), code);
  // The link stands for a copy. Were it followed, the frameworks of this checkout would be found.
  const copy = join(project, "node_modules", "toolvet");
  mkdirSync(copy);
  for (const part of ["package.json", "node"]) symlinkSync(join(ROOT, part), join(copy, part));
  return ["await import", "require"].map((load) => {
    const main = `(async () => { const { guard } = ${load}("toolvet/integrations/${adapter}"); ${script} })()`;
    const flags = ["--preserve-symlinks", "-e", main];
    return spawnSync(process.execPath, flags, { cwd: project, encoding: "utf8" }).stderr;
  });
}

const AGENTS = "@openai/agents-core";
const AGENT = "const agent = { handoffs: [], getAllTools: async () => [] }; guard(agent);";

for (const [what, adapter, framework, script, words] of [
  [
    "ai 5",
    "ai",
    { name: "ai", version: "5.0.9" },
    "guard({})",
    /`ai` 6.0 or later, but found 5.0.9/,
  ],
  [
    "an Agents SDK without the modules that the adapter uses",
    "openai-agents",
    { name: AGENTS, version: "0.5.4" },
    AGENT,
    /`@openai\/agents-core` 0.19 or later, but found 0.5.4\./,
  ],
  [
    "an Agents SDK that has moved a helper",
    "openai-agents",
    { name: AGENTS, version: "9.0.0", modules: { "./utils": "", "./utils/internal": "" } },
    `${AGENT} await agent.getAllTools({})`,
    /found 9.0.0 without `getFunctionToolDisplayName`/,
  ],
  [
    "an MCP SDK whose server lacks what the adapter uses",
    "mcp",
    { name: "@modelcontextprotocol/sdk", version: "0.1.0" },
    "guard({})",
    /sdk` 1.0 or later.*found `@modelcontextprotocol\/sdk` 0.1.0/,
  ],
]) {
  test(`${what} is named, with the version that is needed`, (context) => {
    for (const text of failures(context, adapter, framework, script)) assert.match(text, words);
  });
}

test("versions are compared by their numbers", () => {
  for (const found of ["0.19.0", "0.100.0", "1.0.0", "10.0.0-beta.1", undefined]) {
    requireVersion("a", "0.19", found);
  }
  for (const found of ["0.2.0", "0.18.99"]) {
    assert.throws(() => requireVersion("a", "0.19", found), /0.19 or later/);
  }
});

test("what is no MCP server is refused", () => {
  for (const other of [undefined, "server", new V1.Client(INFO), new V2.Client(INFO)]) {
    assert.throws(() => guard(other), /needs an `McpServer` or a `Server`/);
  }
});
