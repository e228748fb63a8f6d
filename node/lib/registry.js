// An immutable set of tools. ../index.d.ts documents each method.
"use strict";

const { isUtf8 } = require("node:buffer");
const { readFileSync } = require("node:fs");
const { ToolvetError, answer, badOption, soleOption, unfitArgument } = require("./errors.js");
const { catalogText, kindsText, optionsText } = require("./inputs.js");
const { isText, write } = require("./json.js");
const { native } = require("./native.js");
const { build, outlinedRank } = require("./outline.js");
const { Tape } = require("./tape.js");
const { Tool } = require("./tool.js");

/** @import * as Api from "../index.js" */
/** @import { Handle, Input, Refusal, Text } from "./native.js" */
/** @import { Limits } from "./tape.js" */

/** What the addon answers if the tool must get other numbers than the text has: 5 for 5.0. */
const NOT_AS_WRITTEN = -1;

/** What the constructor is given, in place of a catalog, for a registry that the addon has made. */
class Made {
  /**
   * @param {Handle | Refusal} handle
   * @param {{ limits?: Limits, tools?: Tool[] }} [shared]
   */
  constructor(handle, { limits, tools = [] } = {}) {
    if (Array.isArray(handle)) throw ToolvetError.of(handle);
    this.handle = handle;
    /** @type {Limits} */
    this.limits = limits ?? answer(native.describe(handle, "limits"));
    this.tools = tools;
    sweepAfterCollection();
  }
}

/** @implements {Api.Registry} */
class Registry {
  #handle;
  #limits;
  /** The object for each rank, made on first use, so that a check creates none. */
  #tools;

  /**
   * @param {Api.Catalog | Made} catalog
   * @param {Api.Options} [options]
   */
  constructor(catalog, options) {
    const isMade = catalog instanceof Made;
    const made = isMade
      ? catalog
      : new Made(native.load(optionsText(options), catalogText(catalog)));
    this.#handle = made.handle;
    this.#limits = made.limits;
    this.#tools = made.tools;
    if (!isMade) this.#warn();
  }

  /** @type {(path: string | URL, options?: Api.Options) => Registry} */
  static fromFile(path, options) {
    return new Registry(readFileSync(path), options);
  }

  /** @type {(servers: Api.Servers, options?: Api.Options) => Registry} */
  static fromServers(servers, options) {
    return new Registry(
      new Made(native.load_servers(optionsText(options), catalogText(servers))),
    ).#warn();
  }

  /** @param {Text} name */
  resolve(name) {
    return this.#tool(native.resolve(this.#handle, name), name);
  }

  /** @type {Api.Registry["check"]} */
  check(name, args) {
    return this.#tool(this.#verdict(name, args), name);
  }

  /** @type {Api.Registry["diagnose"]} */
  diagnose(name, args) {
    const verdict = this.#verdict(name, args);
    return typeof verdict === "number"
      ? null
      : /** @type {Api.Refusal} */ (ToolvetError.of(verdict));
  }

  /** @type {Api.Registry["parse"]} */
  parse(name, args) {
    args ??= "";
    if (typeof args !== "string") return this.#parseOther(name, args);
    const unescaped = native.parse(this.#handle, name, this.#cut(args));
    if (typeof unescaped === "object") throw ToolvetError.of(unescaped);
    if (unescaped === NOT_AS_WRITTEN) {
      const { tool, arguments: rewritten } = this.repair(name, args, []);
      return { tool, arguments: rewritten };
    }
    const rank = outlinedRank();
    const value = build(args, unescaped);
    return { tool: this.#tool(rank, name), arguments: value };
  }

  /** @type {Api.Registry["parse"]} */
  #parseOther(name, args) {
    if (isText(args)) {
      if (args.length > this.#limits.maxBytes) this.check(name, args);
      // A copy, since another thread may write to the bytes after they are checked.
      const bytes = Buffer.from(args);
      if (!isUtf8(bytes)) this.check(name, bytes);
      return this.parse(name, bytes.toString());
    }
    const call = answer(native.parse_value(this.#handle, name, Tape.record(args, this.#limits)));
    return { tool: this.#referred(call.tool), arguments: call.arguments };
  }

  /** @type {Api.Registry["repair"]} */
  repair(name, args, options) {
    const kinds = kindsText(soleOption(options, "kinds"), "kinds");
    const call = answer(native.repair(this.#handle, name, kinds, ...this.#input(args)));
    const tool = this.#referred(call.tool);
    return { name: tool.listedName, tool, arguments: call.arguments, changes: call.changes };
  }

  /** @type {Api.Registry["vetAll"]} */
  vetAll(format, response, options) {
    return this.#vet(native.vet_all, format, response, options).map(this.#vetted, this);
  }

  /** @type {Api.Registry["vet"]} */
  vet(format, call, options) {
    return this.#vetted(this.#vet(native.vet, format, call, options));
  }

  /** @type {(vet: typeof native.vet, format: unknown, given: unknown, options: unknown) => any} */
  #vet(vet, format, given, options) {
    if (typeof format !== "string") throw badOption('Pass a format first, such as "openai".');
    const kinds = kindsText(soleOption(options, "repair") ?? [], "repair");
    const text = isText(given) ? given : write(given, unfitArgument, true);
    return answer(vet(this.#handle, format, kinds, text));
  }

  /** @type {(answer: any) => Api.Vetted<any>} */
  #vetted({ id, tool, arguments: args, changes, error, reply }) {
    if (!tool) {
      const refusal = /** @type {Api.Refusal} */ (ToolvetError.of(error));
      return { ok: false, id, tool: null, arguments: null, changes: [], error: refusal, reply };
    }
    tool = this.#referred(tool);
    return { ok: true, id, tool, arguments: args, changes, error: null, reply: null };
  }

  /** @type {Api.Registry["checkResult"]} */
  checkResult(name, value) {
    const held = Tape.record(value, this.#limits);
    return this.#tool(native.check_result(this.#handle, name, null, held), name);
  }

  /** @type {Api.Registry["checkResultJson"]} */
  checkResultJson(name, text) {
    return this.#tool(native.check_result(this.#handle, name, this.#cut(text)), name);
  }

  /** @type {(filter?: Api.Filter) => Registry} */
  view(filter) {
    const text = optionsText(filter);
    // Other names need other `Tool` objects. A string within the filter has its quotes escaped.
    const tools = text.includes('"names":') ? [] : this.#tools;
    return new Registry(new Made(native.view(this.#handle, text), { limits: this.#limits, tools }));
  }

  /** @type {Api.Registry["listTools"]} */
  listTools(options) {
    return answer(native.list_tools(this.#handle, String(soleOption(options, "format") ?? "mcp")));
  }

  /** @type {(catalog: Api.Catalog | Api.Servers) => Registry} */
  updated(catalog) {
    const made = new Made(native.updated(this.#handle, catalogText(catalog)));
    return new Registry(made).#warn(this.#describe("warning"));
  }

  /** @type {Api.Registry["diff"]} */
  diff(newer) {
    if (!(newer instanceof Registry)) throw new TypeError("`diff` takes a Registry.");
    return answer(native.diff(this.#handle, newer.#handle));
  }

  lint() {
    return this.#describe("lint");
  }

  get fingerprint() {
    return this.#describe("fingerprint");
  }

  get diagnostics() {
    return this.#describe("diagnostics");
  }

  get profile() {
    return this.#describe("profile");
  }

  get size() {
    return this.#describe("size");
  }

  /** @param {unknown} name */
  has(name) {
    return isText(name) && native.has(this.#handle, name) === 1;
  }

  /** @returns {IterableIterator<Tool>} */
  [Symbol.iterator]() {
    return this.#describe("tools").map(this.#referred, this).values();
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    return `Registry { size: ${this.size} }`;
  }

  /** @type {(name: Text, args: unknown) => number | Refusal} */
  #verdict(name, args) {
    args ??= "";
    if (isText(args)) return native.check(this.#handle, name, this.#cut(args));
    return native.check(this.#handle, name, null, Tape.record(args, this.#limits));
  }

  /** @type {(args: unknown) => Input} */
  #input(args) {
    args ??= "";
    return isText(args) ? [this.#cut(args)] : [null, Tape.record(args, this.#limits)];
  }

  /**
   * Of a string that is over the limit, only as much is copied as gets the same answer: a stretch
   * that is over the limit too, and is blank only if all of it is.
   * @type {<T extends Text>(text: T) => T | string}
   */
  #cut(text) {
    const { maxBytes } = this.#limits;
    if (typeof text !== "string" || text.length <= maxBytes) return text;
    const start = Math.max(0, text.search(/[^ \t\r\n]/) - maxBytes);
    return text.slice(start, start + maxBytes + 1);
  }

  /** @type {(verdict: number | Refusal, name: Text) => Tool} */
  #tool(verdict, name) {
    if (typeof verdict !== "number") throw ToolvetError.of(verdict);
    return this.#tools[verdict] ?? this.#newTool(verdict, name);
  }

  /** @type {(rank: number, name: Text) => Tool} */
  #newTool(rank, name) {
    // V8 would turn an array with wide gaps into a slower dictionary.
    while (this.#tools.length < rank) this.#tools.push(/** @type {any} */ (undefined));
    return (this.#tools[rank] = new Tool(this.#handle, name));
  }

  /** @param {[rank: number, listedName: string]} reference */
  #referred([rank, listedName]) {
    return this.#tool(rank, listedName);
  }

  /** @param {string} topic */
  #describe(topic) {
    return answer(native.describe(this.#handle, topic));
  }

  /** @param {string | null} [known] What the registry that this one replaces has warned of. */
  #warn(known) {
    const warning = this.#describe("warning");
    if (warning !== null && warning !== known) {
      process.emitWarning(warning, { type: "DisabledToolWarning", code: "TOOLVET_DISABLED_TOOL" });
    }
    return this;
  }
}

// Each load frees the registries that have been collected. This frees them when no load follows.
let isSweepDue = false;
const collections = new FinalizationRegistry(() => {
  isSweepDue = false;
  if (native.sweep() > 0) sweepAfterCollection();
});

function sweepAfterCollection() {
  if (!isSweepDue) collections.register({}, null);
  isSweepDue = true;
}

module.exports = { Registry };
