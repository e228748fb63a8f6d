// Loads the addon, whose functions are in ../src.
"use strict";

const { ADDON, PLATFORM } = require("./addon.js");

/**
 * @typedef {string | Uint8Array} Text
 * @typedef {{ readonly registry: unique symbol }} Handle
 * @typedef {[fields: string, text: string, snapshot: string, className: string]} Refusal
 * @typedef {[text: Text] | [text: null, held: string[] | null]} Input JSON text, or the tape.
 * @typedef {string | number} Unescaped The strings that an outline could not point to, if any.
 * @typedef {string | Refusal} Json
 * @typedef {{
 *   check(registry: Handle, name: Text, ...input: Input): number | Refusal,
 *   check_result(registry: Handle, name: Text, ...input: Input): number | Refusal,
 *   has(registry: Handle, name: Text): number,
 *   parse(registry: Handle, name: Text, text: string): Unescaped | Refusal,
 *   parse_value(registry: Handle, name: Text, held: string[] | null): Json,
 *   render(snapshot: string, format: string, id: string): Json,
 *   repair(registry: Handle, name: Text, kinds: string, ...input: Input): Json,
 *   resolve(registry: Handle, name: Text): number | Refusal,
 *   restore(fields: Text): Refusal,
 *   vet(registry: Handle, format: string, kinds: string, call: Text): Json,
 *   vet_all(registry: Handle, format: string, kinds: string, response: Text): Json,
 *   definition(registry: Handle, name: Text, format: string): Json,
 *   describe(registry: Handle, topic: string): Json,
 *   diff(older: Handle, newer: Handle): Json,
 *   list_tools(registry: Handle, format: string): Json,
 *   load(options: string, catalog: Text): Handle | Refusal,
 *   load_servers(options: string, servers: Text): Handle | Refusal,
 *   sweep(): number,
 *   tool(registry: Handle, name: Text, topic: string): Json,
 *   unfit_catalog(message: string): Refusal,
 *   unfit_option(message: string): Refusal,
 *   updated(registry: Handle, catalog: Text): Handle | Refusal,
 *   version(): Json,
 *   view(registry: Handle, filter: string): Handle | Refusal,
 *   read_answer(status: string, body: Text, expected: string, tool?: string): Json,
 *   render_answer(status: string, body: Text, format: string, id: string, tool?: string): Json,
 *   write_call(profile: string, name: Text, ...input: Input): Json,
 *   mount(slot: number, array: Uint8Array | Float64Array): number,
 *   forget_keys(): number,
 *   outline(json: string): Unescaped,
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

/** The arrays that `mount` shares with the addon. */
const [TAPE_TEXT, TAPE_TOKENS, OUTLINE] = [0, 1, 2];

/** The most bytes of such arrays to keep between calls. */
const KEPT = 4 << 20;

module.exports = { native, KEPT, OUTLINE, TAPE_TEXT, TAPE_TOKENS };
