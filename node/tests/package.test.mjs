import assert from "node:assert/strict";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import * as imported from "toolvet";
import { ROOT, inProcess } from "./support.mjs";

const require = createRequire(import.meta.url);

test("import and require give the same classes", () => {
  const { default: whole, ...named } = imported;
  assert.equal(whole, require("toolvet"));
  assert.deepEqual(named, whole);
});

test("the package and the engine have one version", () => {
  assert.equal(imported.VERSION, require("toolvet/package.json").version);
});

test("`toolvet/wasm` has the same exports, and the same classes of errors", async () => {
  const { default: whole, ...named } = await import("toolvet/wasm");
  assert.equal(whole, require("toolvet/wasm"));
  assert.deepEqual(named, { ...require("toolvet"), Registry: whole.Registry });
});

/** A copy of the package with only these of its engines' files, and a way to load it. */
function packageWith(context, files) {
  const cwd = mkdtempSync(join(tmpdir(), "toolvet-"));
  context.after(() => rmSync(cwd, { recursive: true }));
  for (const path of ["package.json", "node/index.js", "node/lib"]) {
    cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
  }
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), contents ?? readFileSync(join(ROOT, "node", basename(path))));
  }
  const work = (require) => console.log(new (require("toolvet").Registry)([{ name: "a" }]).size);
  return (...flags) => inProcess(work, { cwd, flags });
}

const { ADDON_FILE, ADDON_PACKAGE } = require("../lib/addon.js");
const WASM = { "node/toolvet.wasm.js": null };
const FOREIGN_ADDON = { [`node/${ADDON_FILE}`]: "built for another C library" };

test("WebAssembly takes the place of an addon that is missing or does not fit", (context) => {
  for (const files of [WASM, { ...WASM, ...FOREIGN_ADDON }]) {
    assert.deepEqual(packageWith(context, files)(), { status: 0, stdout: "1", stderr: "" });
  }
});

test("the addon may be in its platform's package", (context) => {
  const folder = `node_modules/${ADDON_PACKAGE}`;
  const manifest = JSON.stringify({ main: ADDON_FILE });
  const files = { [`${folder}/package.json`]: manifest, [`${folder}/${ADDON_FILE}`]: null };
  assert.equal(packageWith(context, files)("--addons").stdout, "1");
});

test("if no engine loads, the error gives the cause for each", (context) => {
  assert.match(packageWith(context, {})("--addons").stderr, /not been built.*\nThere is no addon/);
  const { stderr } = packageWith(context, { ...WASM, ...FOREIGN_ADDON })("--addons", "--jitless");
  assert.match(stderr, /has no WebAssembly\.\nThe addon cannot be loaded: .*toolvet\./);
  assert.doesNotMatch(stderr, /Rust/);
});
