// The client of the `actions` API. index.d.ts documents each method.
"use strict";

const { Connection, callRequest } = require("./connection.js");

/** @import * as Api from "./index.js" */

const ACTIONS = "/v1/actions";

/** @implements {Api.ActionsClient} */
class ActionsClient {
  #connection;

  /**
   * @param {string | URL} baseUrl
   * @param {Api.ClientOptions} [options]
   */
  constructor(baseUrl, options = {}) {
    this.#connection = new Connection(baseUrl, options);
  }

  /** @type {Api.ActionsClient["call"]} */
  async call(tool, args, options) {
    return this.#connection.send(callRequest("actions", tool, args), options);
  }

  /** @type {Api.ActionsClient["action"]} */
  async action(id, options) {
    if (/^\.*$/.test(id)) throw new TypeError(`"${id}" is not the id of an action.`);
    const path = `${ACTIONS}/${encodeURIComponent(id)}`;
    return this.#connection.send({ path, expected: "id" }, options);
  }

  /** @type {Api.ActionsClient["actions"]} */
  async *actions(filter = {}, options = undefined) {
    const query = new URLSearchParams({ limit: "100" });
    for (const [key, value] of Object.entries(filter)) {
      if (value !== undefined) query.set(key, value);
    }
    for (;;) {
      const request = { path: `${ACTIONS}?${query}`, expected: "data" };
      const page = await this.#connection.send(request, options);
      yield* page.data;
      if (!page.has_more || page.data.length === 0) return;
      query.set("starting_after", page.data.at(-1).id);
    }
  }
}

module.exports = { ActionsClient };
