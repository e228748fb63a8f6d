// What only some runtimes have. No file names a module of Node's in a plain `require`, since a
// bundler would follow it.
"use strict";

/** @type {Partial<NodeJS.Process>} */
const nodeProcess = globalThis.process ?? {};

/** @type {((id: string) => any) | undefined} Node's own `require`. A bundle has none. */
const nodeRequire = Reflect.get(module, "require")?.bind(module);

/** @type {(path: string | URL) => Uint8Array} */
function readFile(path) {
  const files = (nodeProcess.getBuiltinModule ?? nodeRequire)?.("node:fs");
  if (files) return files.readFileSync(path);
  throw new Error("Files cannot be read here. Import the catalog, and pass it to `new Registry`.");
}

/** @type {(message: string, type: string, code: string) => void} */
function warn(message, type, code) {
  // Some runtimes have a `process` whose functions only throw.
  if (nodeProcess.versions?.node && nodeProcess.emitWarning) {
    nodeProcess.emitWarning(message, { type, code });
  } else console.warn(`[${code}] ${type}: ${message}`);
}

module.exports = { nodeProcess, nodeRequire, readFile, warn };
