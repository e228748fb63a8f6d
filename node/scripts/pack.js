// Packs a release into dist/: one package for each addon in node/, and the main package, which has
// the WebAssembly module and lists the others as optional dependencies. It compiles nothing.
"use strict";

const { execSync } = require("node:child_process");
const {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} = require("node:fs");
const { tmpdir } = require("node:os");
const { join, resolve } = require("node:path");

const ROOT = join(__dirname, "..", "..");
const manifest = require(join(ROOT, "package.json"));
const destination = process.argv[2] ?? join(ROOT, "dist");

/** @type {(fields: object, paths: Record<string, string>) => void} Paths map to their places. */
function pack(fields, paths) {
  const folder = mkdtempSync(join(tmpdir(), "toolvet-"));
  const licences = { "LICENSE-APACHE": "LICENSE-APACHE", "LICENSE-MIT": "LICENSE-MIT" };
  for (const [from, to] of Object.entries({ ...licences, ...paths })) {
    cpSync(join(ROOT, from), join(folder, to), { recursive: true });
  }
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(fields, null, 2)}\n`);
  const env = { ...process.env, npm_config_pack_destination: resolve(destination) };
  execSync("npm pack --silent", { cwd: folder, env, stdio: "inherit" });
  rmSync(folder, { recursive: true });
}

if (!existsSync(join(ROOT, "node", "toolvet.wasm"))) {
  throw new Error("Build the module first: node node/scripts/build.js release wasm");
}
mkdirSync(destination, { recursive: true });

const { version, license } = manifest;
/** @type {Record<string, string>} */
const optionalDependencies = {};
for (const main of readdirSync(join(ROOT, "node"))) {
  const [, os, cpu] = /^toolvet\.(\w+)-(\w+)\.node$/.exec(main) ?? [];
  if (!os) continue;
  const [name, description] = [`@toolvet/${os}-${cpu}`, `toolvet's addon for ${os} on ${cpu}`];
  const platform = { os: [os], cpu: [cpu], libc: os === "linux" ? ["glibc"] : undefined };
  pack({ name, version, description, license, main, ...platform }, { [`node/${main}`]: main });
  optionalDependencies[name] = version;
}

const files = [...manifest.files, "!node/*.node", "!node/scripts"];
const fields = { files, optionalDependencies, scripts: undefined, devDependencies: undefined };
pack({ ...manifest, ...fields }, { node: "node", "README.md": "README.md" });
