// Runs every `*.test.js`, `.mjs` and `.cjs` under node/. Node 20's runner takes no globs.
"use strict";

const { spawnSync } = require("node:child_process");
const { readdirSync } = require("node:fs");
const { join } = require("node:path");

/** @type {(folder: string, nodeOptions: string) => boolean} */
function passes(folder, nodeOptions) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => /\.test\.[cm]?js$/.test(path) && !path.includes("node_modules"))
    .map((path) => join(folder, path));
  const args = ["--test", "--test-reporter=spec", ...process.argv.slice(2), ...files];
  const env = { ...process.env, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} ${nodeOptions}` };
  return spawnSync(process.execPath, args, { stdio: "inherit", env }).status === 0;
}

const root = join(__dirname, "..");
// Where addons are forbidden, the package falls back to WebAssembly.
process.exitCode = passes(root, "") && passes(join(root, "tests"), "--no-addons") ? 0 : 1;
