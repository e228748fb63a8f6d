// Compiles the engines and puts them where the loaders look.
//
//     node node/scripts/build.js [release | quick | dev] [addon | wasm]
//
// Without the second argument it builds both, and does without WebAssembly if its target cannot be
// installed.
"use strict";

const { spawnSync } = require("node:child_process");
const { existsSync, readFileSync, renameSync, rmSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { ADDON_FILE } = require("../lib/addon.js");

const WASM_TARGET = "wasm32-unknown-unknown";
const WASM_FILES = ["toolvet.wasm", "toolvet.wasm.js"];
const FOLDER = join(__dirname, "..");

/** @type {(command: string, args: string[], env?: NodeJS.ProcessEnv) => import("node:child_process").SpawnSyncReturns<string>} */
function run(command, args, env = process.env) {
  const stdio = /** @type {["ignore", "pipe", "inherit"]} */ (["ignore", "pipe", "inherit"]);
  const cwd = join(FOLDER, "..");
  return spawnSync(command, args, { cwd, env, stdio, encoding: "utf8", maxBuffer: Infinity });
}

/** @type {(message: string) => never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}

/** @type {(flags: string[], env?: NodeJS.ProcessEnv) => Buffer} The library that cargo builds. */
function compile(flags, env) {
  const build = ["build", "--locked", "-p", "toolvet-node", ...flags];
  const cargo = run("cargo", [...build, "--message-format=json-render-diagnostics"], env);
  if (cargo.status !== 0) process.exit(1);
  /** @type {{ target?: { name: string }, filenames?: string[] }[]} */
  const messages = cargo.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const library = messages
    .flatMap((message) => (message.target?.name === "toolvet_node" && message.filenames) || [])
    .find((path) => /\.(so|dylib|dll|wasm)$/.test(path));
  return readFileSync(library ?? fail("cargo built no shared library for this target."));
}

/** @type {(name: string, contents: Buffer | string) => void} */
function install(name, contents) {
  // Writing over a library crashes the processes that have it loaded.
  writeFileSync(join(FOLDER, `${name}.new`), contents);
  renameSync(join(FOLDER, `${name}.new`), join(FOLDER, name));
}

function hasWasmTarget() {
  const folder = run("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]).stdout;
  return existsSync(folder.trim()) || run("rustup", ["target", "add", WASM_TARGET]).status === 0;
}

/**
 * Sorting the functions by name puts like ones side by side, where gzip finds what they share, and
 * inlining only tiny ones and merging none keeps them alike. The lowest addresses are the far end of
 * the stack.
 * @param {string} path
 */
function shrink(path) {
  const { binaryen } = require("../../package.json").devDependencies;
  const passes = [
    "--low-memory-unused -Oz -Oz --one-caller-inline-max-function-size 12",
    "--skip-pass=merge-similar-functions",
    "--reorder-functions-by-name --strip-debug --strip-producers",
  ].join(" ");
  const command = `npx --yes --package=binaryen@${binaryen} wasm-opt ${passes} ${path} -o ${path}`;
  const cwd = join(FOLDER, "..");
  if (spawnSync(command, { cwd, shell: true, stdio: ["ignore", 2, 2] }).status !== 0) {
    console.error("Binaryen's wasm-opt could not be run. The module works, but is larger.");
  }
}

/**
 * There is one profile: at this size of code, a build without LTO is no quicker.
 * @param {boolean} isRelease
 */
function buildWasm(isRelease) {
  // Flags in the environment are for the host, and would replace those in .cargo/config.toml.
  const env = { ...process.env, RUSTFLAGS: undefined, CARGO_ENCODED_RUSTFLAGS: undefined };
  install(WASM_FILES[0], compile(["--target", WASM_TARGET, "--profile", "wasm"], env));
  if (isRelease) shrink(`node/${WASM_FILES[0]}`);
  const wasm = readFileSync(join(FOLDER, WASM_FILES[0]));
  install(WASM_FILES[1], `module.exports = "${wasm.toString("base64")}";\n`);
}

const [profile = "release", only] = process.argv.slice(2);
if (![undefined, "addon", "wasm"].includes(only)) fail("The engine is `addon` or `wasm`.");
const { error } = run("cargo", ["--version"]);
if (error) {
  fail(
    `toolvet is compiled with Rust (https://rustup.rs), and cargo could not be run: ${error.message}`,
  );
}

// Rust makes no shared library for musl unless its C runtime is linked dynamically.
const isMusl = /target_env="musl"/.test(run("rustc", ["--print", "cfg"]).stdout);
const addonFlags = isMusl ? ["--config", 'build.rustflags=["-Ctarget-feature=-crt-static"]'] : [];
if (only !== "wasm") install(ADDON_FILE, compile(["--profile", profile, ...addonFlags]));

if (only !== "addon") {
  const lack = `Rust's target ${WASM_TARGET} is missing, and \`rustup target add\` could not fetch it.`;
  if (hasWasmTarget()) buildWasm(profile === "release");
  else if (only) fail(lack);
  else {
    for (const name of WASM_FILES) rmSync(join(FOLDER, name), { force: true });
    console.error(`${lack}\nOnly the addon was built: \`toolvet/wasm\` and bundles will not load.`);
  }
}
