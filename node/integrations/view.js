// The `view` option: which of a framework's tools one caller may see and call.
"use strict";

const { OptionError, ToolUnavailableError } = require("../index.js");
const { Cache } = require("./cache.js");

/**
 * @import { Registry } from "../index.js"
 * @import { ViewKeywords } from "./types/options.js"
 */

const KEYWORDS = ["allow", "deny", "memberOnly", "missingOk"];

/** One choice of the options of `Registry.view`, for tools that may come and go. */
class View {
  #filters;
  #load;
  /** @type {string[]} The names to withhold that no list has had yet, and that may be typos. */
  #unseen;
  /** @type {Cache<boolean>} The lists that have shown no typo. */
  #verified = new Cache(32);
  /** @type {Cache<boolean>} */
  #permitted = new Cache(16384);

  /** @param {ViewKeywords} keywords @param {(names: string[]) => Registry} load */
  constructor(keywords, load) {
    this.#filters = { ...structuredClone(keywords), missingOk: true };
    this.#load = load;
    const { deny, memberOnly, missingOk } = keywords;
    // A bad keyword should fail here, and not on some later call.
    this.of(load([]).view({ missingOk }));
    const withheld = missingOk ? [] : [...(deny ?? []), ...(memberOnly ?? [])];
    this.#unseen = withheld.filter((name) => !/[*?]/.test(name));
    /** False until a list has passed `verify`, and again after one has failed. */
    this.isVerified = !this.#unseen.length;
  }

  /** @param {Registry} registry */
  of(registry) {
    return registry.view(this.#filters);
  }

  /** @param {string} name */
  permits(name) {
    return this.#permitted.get(name, () => {
      const error = this.of(this.#load([name])).diagnose(name);
      return !error || error instanceof ToolUnavailableError;
    });
  }

  /**
   * Throws if a name to withhold is a typo for one of `names`, which it would leave open. Any other
   * name may be absent, since the framework may hide that tool or add it later.
   * @param {string[]} names
   */
  verify(names) {
    if (!this.#unseen.length) return;
    this.isVerified = false;
    this.isVerified = this.#verified.get(JSON.stringify(names), () => {
      const registry = this.#load(names);
      this.#unseen = this.#unseen.filter((name) => !names.includes(name));
      const deny = this.#unseen.filter((name) => registry.diagnose(name)?.suggestions.length);
      registry.view({ deny });
      return true;
    });
  }
}

/** @type {(value: unknown) => asserts value is ViewKeywords} */
const assertKeywords = (value) => {
  const isObject = Object.prototype.toString.call(value) === "[object Object]";
  if (isObject && Object.keys(Object(value)).every((key) => KEYWORDS.includes(key))) return;
  throw new OptionError(
    "`view` must be an object with any of `allow`, `deny`, `memberOnly` and `missingOk`, or a " +
      "function that returns one.",
  );
};

module.exports = { View, assertKeywords };
