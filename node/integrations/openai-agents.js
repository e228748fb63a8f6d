// The entry point for `require`. See agents.js.
"use strict";

const internals = require("@openai/agents-core/utils/internal");
const utils = require("@openai/agents-core/utils");
const { guardFor } = require("./agents.js");

module.exports = { guard: guardFor({ ...utils, ...internals }) };
