"use strict";

const { apiOn } = require("./lib/api.js");
const { engine } = require("./lib/wasm/index.js");

module.exports = apiOn(engine);
