// Compiles the addon and puts it where the loader looks. The argument is a Cargo profile.
"use strict";

const { spawnSync } = require("node:child_process");
const { copyFileSync, renameSync } = require("node:fs");
const { join } = require("node:path");
const { ADDON } = require("../lib/addon.js");

const profile = process.argv[2] ?? "release";
const cargo = spawnSync(
  "cargo",
  [
    "build",
    "--locked",
    "-p",
    "toolvet-node",
    "--profile",
    profile,
    "--message-format=json-render-diagnostics",
  ],
  {
    cwd: join(__dirname, "..", ".."),
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Infinity,
  },
);
if (cargo.error) {
  console.error(
    `toolvet is compiled with Rust (https://rustup.rs), and cargo could not be run: ${cargo.error.message}`,
  );
}
if (cargo.status !== 0) process.exit(1);

/** @type {{ target?: { name: string }, filenames?: string[] }[]} */
const messages = cargo.stdout
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const library = messages
  .flatMap((message) => (message.target?.name === "toolvet_node" && message.filenames) || [])
  .find((path) => /\.(so|dylib|dll)$/.test(path));
if (!library) throw new Error("cargo built no shared library for this target");

// Writing over a library crashes the processes that have it loaded.
copyFileSync(library, `${ADDON}.new.node`);
renameSync(`${ADDON}.new.node`, ADDON);
