"use strict";

const { ToolvetError } = require("../lib/errors.js");
const { ActionsClient } = require("./actions.js");
const { PlatformClient } = require("./platform.js");

/** @param {unknown} error */
function isErrorAnswer(error) {
  return error instanceof ToolvetError && "requestId" in error;
}

module.exports = { ActionsClient, PlatformClient, isErrorAnswer };
