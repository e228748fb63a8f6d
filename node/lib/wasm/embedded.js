// The compiled module, from a copy in JavaScript, which every bundler carries along unasked.
"use strict";

// Node's types do not declare WebAssembly.
const { Buffer, WebAssembly } = /** @type {any} */ (globalThis);

/** @param {string} base64 */
function decoded(base64) {
  if (Buffer) return Buffer.from(base64, "base64");
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

function compiled() {
  let base64;
  try {
    // @ts-ignore The build writes this file.
    base64 = require("../../toolvet.wasm.js");
  } catch (cause) {
    throw new Error(
      "The module has not been built. The package's `prepare` script compiles it, which needs Rust " +
        "(https://rustup.rs) and the target wasm32-unknown-unknown, and is skipped under " +
        "`ignore-scripts` or a script policy. Install from git with scripts allowed, or install a " +
        "tarball that `npm pack` has made.",
      { cause },
    );
  }
  return new WebAssembly.Module(decoded(base64));
}

module.exports = { compiled };
