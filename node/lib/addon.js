// The addon as an engine. A build from source leaves it in this package, and a release puts each
// platform's in a package of its own.
"use strict";

const { Engine } = require("./engine.js");
const { nodeProcess, nodeRequire } = require("./runtime.js");

/** @import { Addon } from "./native.js" */

const PLATFORM = `${nodeProcess.platform}-${nodeProcess.arch}`;
const ADDON_FILE = `toolvet.${PLATFORM}.node`;
const ADDON_PACKAGE = `@toolvet/${PLATFORM}`;

/** @returns {{ engine?: Engine, problem?: string }} The engine, or why there is none. */
function loadAddon() {
  if (!nodeRequire) return { problem: "A bundle cannot load the addon." };
  let problem = `There is no addon for ${PLATFORM}.`;
  for (const id of [`../${ADDON_FILE}`, ADDON_PACKAGE]) {
    try {
      return { engine: engineOf(nodeRequire(id)) };
    } catch (error) {
      const { code, message } = Object(error);
      if (code !== "MODULE_NOT_FOUND") problem = `The addon cannot be loaded: ${message}`;
    }
  }
  return { problem };
}

/**
 * Each new handle frees those that have been collected. This engine also frees them if none follows.
 * @param {Addon} addon
 */
function engineOf(addon) {
  let isSweepDue = false;
  const collections = new FinalizationRegistry(() => {
    isSweepDue = false;
    if (addon.sweep() > 0) sweepAfterCollection();
  });
  function sweepAfterCollection() {
    if (!isSweepDue) collections.register({}, null);
    isSweepDue = true;
  }
  return new Engine(addon, sweepAfterCollection);
}

module.exports = { ADDON_FILE, ADDON_PACKAGE, loadAddon };
