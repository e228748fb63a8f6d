// Where the compiled addon is. One package can hold those of several platforms.
"use strict";

const { join } = require("node:path");

const PLATFORM = `${process.platform}-${process.arch}`;

module.exports = { PLATFORM, ADDON: join(__dirname, "..", `toolvet.${PLATFORM}.node`) };
