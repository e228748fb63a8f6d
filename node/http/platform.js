// The client of the `platform` API. index.d.ts documents each method.
"use strict";

const { Registry } = require("../index.js");
const { badOption, classes } = require("../lib/errors.js");
const { quoted } = require("../lib/json.js");
const { Connection, callRequest } = require("./connection.js");

/** @import * as Api from "./index.js" */

const LIST = { path: "/api/platform/v1/tools", expected: "tools" };

/** @implements {Api.PlatformClient} */
class PlatformClient {
  #connection;
  #logger;
  /** @type {Api.ListedTool[]} */
  #tools = [];
  /**
   * The refresh that a miss would wait for. A call shares the one that was next when it was sent.
   * @type {{ done?: Promise<void> }}
   */
  #nextRefresh = {};

  /**
   * @param {Connection} connection
   * @param {Api.Logger} logger
   */
  constructor(connection, logger) {
    if (!(connection instanceof Connection)) {
      throw new TypeError("Use `await PlatformClient.connect(baseUrl, options)`.");
    }
    this.#connection = connection;
    this.#logger = logger;
  }

  /** @type {(baseUrl: string | URL, options?: Api.PlatformOptions) => Promise<PlatformClient>} */
  static async connect(baseUrl, { tools = [], logger = console, ...options } = {}) {
    if (typeof tools === "string") throw badOption("`tools` must be a list, even for one name.");
    const client = new PlatformClient(new Connection(baseUrl, options), logger);
    await client.refresh();
    const names = new Set(client.tools.map(({ name }) => name));
    const missing = [...tools].filter((name) => !names.has(name));
    if (missing.length === 0) return client;

    const catalog = Array.from(names, (name) => ({ name }));
    const listed = new Registry(catalog, { profile: "platform" });
    const errors = missing.map((name) => listed.diagnose(name));
    errors.forEach((error) => client.#logMiss(error));
    throw errors[0];
  }

  get tools() {
    return this.#tools;
  }

  async refresh() {
    this.#tools = (await this.#connection.send(LIST)).tools;
  }

  /** @type {Api.PlatformClient["call"]} */
  async call(name, args, options) {
    const request = callRequest("platform", name, args);
    const refresh = this.#nextRefresh;
    try {
      return (await this.#connection.send(request, options)).result;
    } catch (error) {
      if (error instanceof classes.UnknownToolError) {
        this.#logMiss(error);
        await (refresh.done ??= this.#refreshAfterMiss());
      }
      throw error;
    }
  }

  /** A refresh that fails must not hide the miss that caused it. */
  async #refreshAfterMiss() {
    try {
      await this.refresh();
    } catch (error) {
      this.#logger.warn(`toolvet: the list of tools could not be refreshed: ${error}`);
    }
    this.#nextRefresh = {};
  }

  /** @param {{ tool: string | null } | null} error */
  #logMiss(error) {
    this.#logger.warn(`toolvet: unknown tool ${quoted(error?.tool ?? null)}: ${error}`);
  }
}

module.exports = { PlatformClient };
