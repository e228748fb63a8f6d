// The entry point for `require`. See agents.js.
"use strict";

const { guardFor } = require("./agents.js");

const guard = guardFor(async () => ({
  ...require("@openai/agents-core/utils"),
  ...require("@openai/agents-core/utils/internal"),
}));

module.exports = { guard };
