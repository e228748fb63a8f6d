// A tool as a registry hands it out.
"use strict";

const { perform, soleOption } = require("./errors.js");

/** @import * as Api from "../index.js" */
/** @import { Engine } from "./engine.js" */
/** @import { Handle, Text } from "./native.js" */

/** @implements {Api.Tool} */
class Tool {
  #engine;
  #registry;

  /**
   * @param {Engine} engine
   * @param {Handle} registry
   * @param {Text} listedName
   */
  constructor(engine, registry, listedName) {
    const names = perform(engine, "names", registry, listedName);
    this.#engine = engine;
    this.#registry = registry;
    /** @type {string} */
    this.name = names.name;
    /** @type {string} */
    this.listedName = names.listed_name;
    this.server = names.server;
    this.localName = names.local_name;
    Object.freeze(this);
  }

  get description() {
    return this.#read("description");
  }

  get inputSchema() {
    return this.#read("input_schema");
  }

  get outputSchema() {
    return this.#read("output_schema");
  }

  get fingerprint() {
    return this.#read("tool_fingerprint");
  }

  /** @type {Api.Tool["definition"]} */
  definition(options) {
    const format = String(soleOption(options, "format") ?? "mcp");
    return perform(this.#engine, "definition", this.#registry, this.listedName, format);
  }

  /** @type {Api.Tool["equals"]} */
  equals(other) {
    return other instanceof Tool && this.fingerprint === other.fingerprint;
  }

  /** @param {string} operation */
  #read(operation) {
    return perform(this.#engine, operation, this.#registry, this.listedName);
  }
}

module.exports = { Tool };
