// Runs every `*.test.js`, `.mjs` and `.cjs` under node/. Node 20's runner takes no globs.
"use strict";

const { spawnSync } = require("node:child_process");
const { readdirSync } = require("node:fs");
const { join } = require("node:path");

const root = join(__dirname, "..");
const files = readdirSync(root, { recursive: true, encoding: "utf8" })
  .filter((path) => /\.test\.[cm]?js$/.test(path) && !path.includes("node_modules"))
  .map((path) => join(root, path));
const options = ["--test", "--test-reporter=spec", ...process.argv.slice(2)];
process.exit(spawnSync(process.execPath, [...options, ...files], { stdio: "inherit" }).status ?? 1);
