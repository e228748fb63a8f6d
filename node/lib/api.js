// What the package exports. The errors and `Tool` are the same classes on both engines.
"use strict";

const { classes, perform } = require("./errors.js");
const { registryClass } = require("./registry.js");
const { Tool } = require("./tool.js");

/** @param {import("./engine.js").Engine} engine */
function apiOn(engine) {
  return { Registry: registryClass(engine), Tool, ...classes, VERSION: perform(engine, "version") };
}

module.exports = { apiOn };
