// Tells the user when a framework is too old for its adapter. npm cannot: a range on an optional
// peer would block the install even for those who use no adapter.
"use strict";

const { nodeRequire } = require("../lib/runtime.js");

/**
 * The version of a package in `node_modules`. It is `undefined` in a bundle, which has no such paths.
 * @param {string} name
 * @returns {string | undefined}
 */
function installedVersion(name) {
  for (const folder of Reflect.get(module, "paths") ?? []) {
    try {
      // The path is absolute because few packages export their manifest.
      return nodeRequire?.(`${folder}/${name}/package.json`).version;
    } catch {
      // The package may be in a folder further up.
    }
  }
  return undefined;
}

/**
 * Throws if the version that was found is older than the one needed.
 * @param {string} name @param {string} needed As `major.minor`. @param {string | undefined} found
 */
function requireVersion(name, needed, found) {
  if (found && found.localeCompare(needed, "en", { numeric: true }) < 0) {
    throw unsupported(name, needed, `found ${found}`);
  }
}

/** @param {string} name @param {string} needed @param {string} finding @param {unknown} [cause] */
function unsupported(name, needed, finding, cause) {
  const message =
    `toolvet's adapter needs \`${name}\` ${needed} or later, but ${finding}. Upgrade it, or use ` +
    "toolvet's `Registry` directly, which needs no framework.";
  return new Error(message, cause ? { cause } : {});
}

module.exports = { installedVersion, requireVersion, unsupported };
