"use strict";

const { classes, perform } = require("./lib/errors.js");
const { Registry } = require("./lib/registry.js");
const { Tool } = require("./lib/tool.js");

module.exports = { Registry, Tool, ...classes, VERSION: perform("version") };
