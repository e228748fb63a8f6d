"use strict";

const { answer, classes } = require("./lib/errors.js");
const { native } = require("./lib/native.js");
const { Registry } = require("./lib/registry.js");
const { Tool } = require("./lib/tool.js");

module.exports = { Registry, Tool, ...classes, VERSION: answer(native.version()) };
