// Loads the addon, whose functions are in ../src.
"use strict";

const { ADDON, PLATFORM } = require("./addon.js");

/**
 * @typedef {string | Uint8Array} Text
 * @typedef {{ readonly registry: unique symbol }} Handle
 * @typedef {[fields: string, text: string, snapshot: string, className: string]} Refusal
 * @typedef {string[] | null} Referenced The strings of a recorded value that were not copied.
 * @typedef {[text: Text] | [text: null, strings: Referenced]} Input JSON text, or a recorded value.
 * @typedef {string | number} Unescaped The strings that cannot be sliced out of a text, if any.
 * @typedef {string | Refusal} Json
 * @typedef {Handle | Text | string[] | null | undefined} Operand An array stands for the value that
 *   was recorded last, and holds its referenced strings.
 * @typedef {{
 *   check(registry: Handle, name: Text, ...input: Input): number | Refusal,
 *   checkResult(registry: Handle, name: Text, ...input: Input): number | Refusal,
 *   has(registry: Handle, name: Text): number,
 *   parse(registry: Handle, name: Text, text: string): Unescaped | Refusal,
 *   resolve(registry: Handle, name: Text): number | Refusal,
 *   parseValue(registry: Handle, name: Text, strings: Referenced): Json,
 *   repair(registry: Handle, name: Text, kinds: string, ...input: Input): Json,
 *   vet(registry: Handle, format: string, kinds: string, call: Text): Json,
 *   vetAll(registry: Handle, format: string, kinds: string, response: Text): Json,
 *   perform(operation: string, ...operands: Operand[]): Json | Handle,
 *   sharesTools(registry: Handle, other: Handle): number,
 *   sweep(): number,
 *   shareRecording(text: Uint8Array, tokens: Float64Array): number,
 *   shareTokens(tokens: Float64Array): number,
 *   tokenize(json: string): Unescaped,
 *   forgetKeys(): number,
 * }} Native
 */

/** @returns {Native} */
function load() {
  try {
    return require(ADDON);
  } catch (cause) {
    const isMissing = /** @type {NodeJS.ErrnoException} */ (cause).code === "MODULE_NOT_FOUND";
    throw new Error(
      `toolvet's addon for ${PLATFORM} ${isMissing ? "is missing" : "cannot be loaded"}: ${ADDON}\n` +
        "The package's `prepare` script compiles it, which needs Rust (https://rustup.rs) and is " +
        "skipped under `ignore-scripts` or a script policy. Install from git with scripts allowed, " +
        "or run `npm pack` in a checkout on this platform and install the tarball.",
      { cause },
    );
  }
}

const native = load();

/** The largest array that stays shared with the addon between calls. */
const MAX_KEPT_BYTES = 4 << 20;

module.exports = { native, MAX_KEPT_BYTES };
