// The engine of `toolvet`: the addon where one fits, and WebAssembly anywhere else.
"use strict";

const { loadAddon } = require("./addon.js");

function load() {
  const { engine, problem } = loadAddon();
  try {
    return engine ?? require("./wasm/index.js").engine;
  } catch (cause) {
    throw new Error(`${Object(cause).message}\n${problem}`, { cause });
  }
}

module.exports = { engine: load() };
