// What every adapter does: find the tool that is meant, check its arguments, and report.
//
// A framework may show each caller other tools, so no catalog is kept. Each schema is compiled
// alone, on first use. The list of names is only needed for a name that is not plainly offered.
"use strict";

const { OptionError, Registry, ToolvetError } = require("../index.js");
const { optionsText } = require("../lib/inputs.js");
const { Cache, keyOf } = require("./cache.js");
const { authorMessages, losesKey, outcomeOf, tryParse } = require("./validator.js");
const { reporter } = require("./verdict.js");
const { View, assertKeywords } = require("./view.js");

/**
 * @import { GuardOptions } from "./types/options.js"
 * @import { Validator } from "./validator.js"
 * @import { Verdict } from "./verdict.js"
 * @typedef {{ registry: Registry, validator?: Validator | undefined }} Parameters A tool's compiled
 *   schema, and the validator behind it if there is one.
 * @typedef {object} Offer The tools that one caller is offered.
 * @property {string[]} names
 * @property {(name: string) => Parameters | Promise<Parameters>} parameters
 * @property {View | undefined} [view]
 */

/** Stands for the arguments of a call in which the model's output ran out. */
const CUT_OFF = Symbol("cut off");
const PROBE = new Registry([{ name: "probe", inputSchema: { type: "object" } }]);

// The caches are shared, because a stateless server makes a new guard for every request.
/** @type {Cache<Registry>} */
const compiled = new Cache(4096);
/** @type {Cache<Registry>} */
const lists = new Cache(32);
/** @type {Cache<View>} */
const views = new Cache(256);

/** Checks calls under one choice of the adapters' options. */
class Guard {
  #options;
  #optionsKey;
  #kinds;
  #fixedView;

  /** @param {GuardOptions<any>} options */
  constructor({ repair = ["type"], mode = "enforce", onEvent, view, log, ...options }) {
    if (mode !== "enforce" && mode !== "observe") {
      throw new OptionError('`mode` must be "enforce" or "observe".');
    }
    this.#options = options;
    this.#optionsKey = optionsText(options);
    this.#kinds = repair ?? [];
    // A bad option should fail here, and not on some later call.
    this.#names([]);
    PROBE.repair("probe", null, this.#kinds);
    this.observes = mode === "observe";
    this.report = reporter({ onEvent, log }, this.observes);
    this.viewOption = view;
    if (view !== undefined && typeof view !== "function") this.#fixedView = this.#view(view);
  }

  /**
   * The view for a framework's context, or `undefined` if the option is not set.
   * @param {unknown} [context]
   */
  view(context) {
    const option = this.viewOption;
    return typeof option === "function" ? this.#view(option(context)) : this.#fixedView;
  }

  /**
   * Like `view`, but the option may be an async function.
   * @param {unknown} context
   */
  async viewAsync(context) {
    const option = this.viewOption;
    return typeof option === "function" ? this.#view(await option(context)) : this.#fixedView;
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
   * The refusal of text that cannot be any tool's arguments, or `null`.
   * @param {string} name @param {string | typeof CUT_OFF} text
   */
  diagnoseText(name, text) {
    const registry = this.compile(name, { type: "object" });
    if (text !== CUT_OFF) return registry.diagnose(name, text);
    // The engine words this refusal only for a call whose own status says that it ran out.
    const incomplete = { type: "function_call", name, status: "incomplete" };
    return registry.vet("openai_responses", incomplete).error;
  }

  /**
   * A shortcut for a tool that is known to be offered. If it says no, `vet` decides.
   * @param {string} name @param {Registry} registry @param {unknown} args
   */
  accepts(name, registry, args) {
    const isSound = isPrintableAscii(name) && registry.diagnose(name, args) === null;
    if (isSound) this.report({ name });
    return isSound;
  }

  /**
   * Judges a call and reports it. Without an error or changes, it is to run as it came.
   * @param {string} name @param {unknown} args @param {Offer} offer
   * @returns {Promise<Verdict>}
   */
  async vet(name, args, offer, { repair = true, report = true } = {}) {
    let verdict = this.resolve(name, offer, repair);
    if (!verdict.error) {
      const parameters = await offer.parameters(verdict.name);
      const judged = await this.judge(verdict.name, args, parameters, repair);
      const changes = [...(verdict.changes ?? []), ...(judged.changes ?? [])];
      verdict = changes.length ? { ...judged, changes } : judged;
    }
    if (report) this.report(verdict);
    if (!this.observes) return verdict;
    // Even when observing, a tool that the caller is not offered must not run.
    return isOffered(name, offer) ? { name } : verdict;
  }

  /**
   * The verdict on the name alone.
   * @param {string} name @param {Omit<Offer, "parameters">} offer @param {boolean} repair
   * @returns {Verdict}
   */
  resolve(name, offer, repair) {
    if (isPrintableAscii(name) && isOffered(name, offer)) return { name };
    const names = this.#names(offer.names);
    // An observer repairs nothing, and a call cannot run under a wrong name.
    return this.#repair(offer.view?.of(names) ?? names, name, null, repair && !this.observes);
  }

  /**
   * The verdict on the arguments. The tool's own validator has the last word on values.
   * @param {string} name @param {unknown} args @param {Parameters} parameters
   * @param {boolean} repair
   * @returns {Promise<Verdict>}
   */
  async judge(name, args, { registry, validator }, repair) {
    const asItCame = { name, arguments: args };
    const error =
      args === CUT_OFF ? this.diagnoseText(name, CUT_OFF) : registry.diagnose(name, args);
    if (!error) return asItCame;
    if (args === CUT_OFF) return { name, error };
    let verdict = this.#repair(registry, name, args, repair);
    // The frameworks hold numbers as doubles, so a repair could round a long id: make none.
    if (hasBigInt(verdict.arguments)) verdict = { name, error };
    // A validator that takes a number for the arguments checks nothing.
    if (!validator || error.reason !== "schema" || !(await outcomeOf(validator, 0)).issues) {
      return verdict;
    }
    if (verdict.changes && !(await outcomeOf(validator, verdict.arguments)).issues) return verdict;
    const sent = (typeof args === "string" ? tryParse(args) : args) ?? {};
    const { value, issues } = await outcomeOf(validator, sent);
    if (issues) return { ...verdict, notes: authorMessages(issues) };
    return (await losesKey(validator, sent, value, error.issues)) ? verdict : asItCame;
  }

  /**
   * @param {Registry} registry @param {string} name @param {unknown} args @param {boolean} repair
   * @returns {Verdict}
   */
  #repair(registry, name, args, repair) {
    try {
      const { changes, ...call } = registry.repair(name, args, repair ? this.#kinds : []);
      return { name: call.name, arguments: call.arguments, ...(changes.length && { changes }) };
    } catch (error) {
      if (!(error instanceof ToolvetError)) throw error;
      return { name, error };
    }
  }

  /** @param {unknown} keywords */
  #view(keywords) {
    assertKeywords(keywords);
    const options = this.#options;
    const load = () => new View(keywords, (names) => registryOf(names, options));
    return views.get(this.#optionsKey + keyOf(keywords), load);
  }

  /** @param {string[]} names */
  #names(names) {
    const key = this.#optionsKey + JSON.stringify(names);
    return lists.get(key, () => registryOf(names, this.#options));
  }
}

/** @param {string[]} names @param {import("../index.js").Options} options */
function registryOf(names, options) {
  const definitions = [...new Set(names)].map((name) => ({ name }));
  return new Registry(definitions, options);
}

/** @param {string} name @param {Omit<Offer, "parameters">} offer */
function isOffered(name, { names, view }) {
  return names.includes(name) && (!view || view.permits(name));
}

/**
 * Only the whole list can tell whether a name outside ASCII imitates another.
 * @param {string} name
 */
function isPrintableAscii(name) {
  return !/[^ -~]/.test(name);
}

/**
 * The reason why `text` cannot be any tool's arguments, if there is one.
 * @param {string} text
 */
function textFault(text) {
  return PROBE.diagnose("probe", text)?.reason;
}

/** @param {unknown} value @returns {boolean} */
function hasBigInt(value) {
  if (typeof value === "object" && value) return Object.values(value).some(hasBigInt);
  return typeof value === "bigint";
}

module.exports = { CUT_OFF, Guard, textFault };
