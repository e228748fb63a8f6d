// A tool as a registry hands it out.
"use strict";

const { answer, soleOption } = require("./errors.js");
const { native } = require("./native.js");

/** @import * as Api from "../index.js" */
/** @import { Handle, Text } from "./native.js" */

/** @implements {Api.Tool} */
class Tool {
  #registry;

  /**
   * @param {Handle} registry
   * @param {Text} listedName
   */
  constructor(registry, listedName) {
    /** @type {Pick<Api.Tool, "name" | "listedName" | "server" | "localName">} */
    const names = answer(native.tool(registry, listedName, "names"));
    this.#registry = registry;
    this.name = names.name;
    this.listedName = names.listedName;
    this.server = names.server;
    this.localName = names.localName;
    Object.freeze(this);
  }

  get description() {
    return this.#read("description");
  }

  get inputSchema() {
    return this.#read("inputSchema");
  }

  get outputSchema() {
    return this.#read("outputSchema");
  }

  get fingerprint() {
    return this.#read("fingerprint");
  }

  /** @type {Api.Tool["definition"]} */
  definition(options) {
    const format = String(soleOption(options, "format") ?? "mcp");
    return answer(native.definition(this.#registry, this.listedName, format));
  }

  /** @type {Api.Tool["equals"]} */
  equals(other) {
    return other instanceof Tool && this.fingerprint === other.fingerprint;
  }

  /** @param {string} topic */
  #read(topic) {
    return answer(native.tool(this.#registry, this.listedName, topic));
  }
}

module.exports = { Tool };
