// The tools whose arguments are typed by a library's schema.
//
// toolvet gives an integer beyond 2^53 as a `BigInt`. Such a schema promises a `number`, and itself
// refuses a `BigInt`, so its tool gets the nearest double, as from `JSON.parse`.
"use strict";

const { isRecord, mapSchemas } = require("./definitions.js");
const { plain } = require("./inputs.js");
const { standardOf } = require("./standard-schema.js");

/**
 * @import { Tool } from "../index.js"
 * @typedef {{ server: string | undefined, namespace: string | undefined, name: string }} Origin
 */

class TypedTools {
  #areJoined;
  #origins;
  /** @type {WeakMap<Tool, boolean>} */
  #known = new WeakMap();

  /** @param {boolean} areJoined Whether the registry joins servers. @param {Origin[]} origins */
  constructor(areJoined, origins = []) {
    this.#areJoined = areJoined;
    this.#origins = origins;
  }

  /**
   * Those of a newer catalog, taken as `Registry.updated` takes it.
   * @param {unknown} catalog @param {string | Uint8Array} [server]
   */
  updated(catalog, server) {
    if (typeof server === "object") server = new TextDecoder().decode(server);
    const given = plain(catalog);
    /** @type {[server: string | undefined, catalog: unknown][]} */
    const catalogs =
      this.#areJoined && server === undefined && isRecord(given)
        ? Object.entries(given)
        : [[server, given]];
    const origins = server === undefined ? [] : this.#origins.filter((it) => it.server !== server);
    for (const [server, each] of catalogs) {
      mapSchemas(plain(each), (schema, { role, name, namespace }) => {
        if (role === "input" && standardOf(schema)) origins.push({ server, namespace, name });
        return schema;
      });
    }
    return new TypedTools(this.#areJoined, origins);
  }

  /**
   * Replaces each `BigInt` in `args` by a number, if `tool` is one of these.
   * @param {Tool} tool @param {unknown} args
   */
  roundIntegers(tool, args) {
    if (this.#origins.length === 0) return;
    let isTyped = this.#known.get(tool);
    if (isTyped === undefined) {
      this.#known.set(tool, (isTyped = this.#origins.some((origin) => isFrom(tool, origin))));
    }
    if (isTyped) roundIntegers(args);
  }
}

/** @type {(tool: Tool, origin: Origin) => boolean} */
function isFrom(tool, { server, namespace, name }) {
  if (tool.localName !== name) return false;
  if (server === undefined || namespace === undefined) {
    return tool.server === (server ?? namespace ?? null);
  }
  return tool.server !== null && tool.server.startsWith(server) && tool.server.endsWith(namespace);
}

/** @param {any} container Checked arguments, whose depth is limited. */
function roundIntegers(container) {
  for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
    const value = container[key];
    if (typeof value === "bigint") container[key] = Number(value);
    else if (typeof value === "object" && value !== null) roundIntegers(value);
  }
}

module.exports = { TypedTools };
