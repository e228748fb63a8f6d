// What every adapter does: find the tool that is meant, check its arguments, and log.
//
// A framework may show each caller other tools, so no catalog is kept. Each schema is compiled
// alone, on first use; the list of names is only needed for a call that is not sound as it came.
"use strict";

const { debuglog } = require("node:util");
const { Registry, ToolvetError } = require("../index.js");
const { quoted } = require("../lib/json.js");

/** @import { GuardOptions } from "./types/options.js" */

const debug = debuglog("toolvet");

/** Remembers the last `size` things that were loaded. */
class Cache {
  /** @type {Map<string, Registry>} */
  #known = new Map();
  #size;

  /** @param {number} size */
  constructor(size) {
    this.#size = size;
  }

  /** @param {string} key @param {() => Registry} load */
  get(key, load) {
    let registry = this.#known.get(key);
    if (!registry) {
      this.#known.set(key, (registry = load()));
      const [oldest] = this.#known.keys();
      if (this.#known.size > this.#size) this.#known.delete(oldest);
    }
    return registry;
  }
}

// Shared, because a stateless server makes a new guard for every request.
const compiled = new Cache(4096);
const lists = new Cache(32);

/** Checks calls under one choice of repairs and of `Registry` options. */
class Guard {
  #options;
  #optionsKey;
  #kinds;
  #log;

  /** @param {GuardOptions} options */
  constructor({ repair = ["type"], log = (line) => debug("%s", line), ...options }) {
    this.#options = options;
    this.#optionsKey = JSON.stringify(options, (_, value) =>
      value instanceof Map || value instanceof Set ? [...value] : value,
    );
    this.#kinds = repair ?? [];
    this.#log = log;
    // A bad option should fail here, and not on some later call.
    this.#names([]);
    PROBE.repair("probe", null, this.#kinds);
  }

  /**
   * A registry of this one tool.
   * @param {string} name @param {unknown} inputSchema
   */
  compile(name, inputSchema) {
    const catalog = JSON.stringify([{ name, inputSchema }]);
    return compiled.get(this.#optionsKey + catalog, () => new Registry(catalog, this.#options));
  }

  /**
   * The offered name that `name` stands for, or throws.
   * @param {string} name @param {string[]} offered
   */
  name(name, offered) {
    return this.#repair(this.#names(offered), name, null).name;
  }

  /**
   * The refusal of `name` as it stands, or `null`.
   * @param {string} name @param {string[]} offered
   */
  diagnoseName(name, offered) {
    return this.#names(offered).diagnose(name);
  }

  /**
   * The repaired arguments, or `null` if they are sound as they came, or throws.
   * @param {Registry} registry @param {string} name @param {unknown} args
   */
  repaired(registry, name, args) {
    const call = this.#repair(registry, name, args);
    return call.changes.length ? call.arguments : null;
  }

  /** @param {Registry} registry @param {string} name @param {unknown} args */
  #repair(registry, name, args) {
    try {
      const call = registry.repair(name, args, this.#kinds);
      // The frameworks hold numbers as doubles, so a repair could round a long id: make none.
      if (hasBigInt(call.arguments)) registry.check(name, args);
      const kinds = [...new Set(call.changes.map((change) => change.kind))].sort();
      if (kinds.length) this.#log(`Repaired a call to ${quoted(call.name)}: ${kinds.join(", ")}`);
      return call;
    } catch (error) {
      if (error instanceof ToolvetError) {
        this.#log(`Refused a call to ${quoted(error.tool)}: ${error.code} (${error.reason})`);
      }
      throw error;
    }
  }

  /** @param {string[]} names */
  #names(names) {
    const definitions = () => [...new Set(names)].map((name) => ({ name }));
    const key = this.#optionsKey + JSON.stringify(names);
    return lists.get(key, () => new Registry(definitions(), this.#options));
  }
}

const PROBE = new Registry([{ name: "probe", inputSchema: { type: "object" } }]);

/** The text to check in place of a call in which the model's output ran out. */
const CUT_OFF = "{";

/**
 * The reason why `text` cannot be any tool's arguments, if there is one.
 * @param {string} text
 */
function textFault(text) {
  return PROBE.diagnose("probe", text)?.reason;
}

/**
 * Only the whole list can tell whether a name outside ASCII imitates another.
 * @param {string} name
 */
function isPlain(name) {
  return !/[^ -~]/.test(name);
}

/** @param {unknown} value @returns {boolean} */
function hasBigInt(value) {
  if (typeof value === "object" && value) return Object.values(value).some(hasBigInt);
  return typeof value === "bigint";
}

module.exports = { CUT_OFF, Guard, isPlain, textFault };
