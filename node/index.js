"use strict";

const { apiOn } = require("./lib/api.js");
const { engine } = require("./lib/best-engine.js");

module.exports = apiOn(engine);
