// An immutable set of tools. ../index.d.ts documents each method.
"use strict";

const { isUtf8 } = require("node:buffer");
const { readFileSync } = require("node:fs");
const { build, tokenizedRank } = require("./decoder.js");
const {
  ToolvetError,
  badArgument,
  badOption,
  perform,
  soleOption,
  unwrap,
} = require("./errors.js");
const { catalogText, kindsText, optionsText, replyText, serversText } = require("./inputs.js");
const { isText, write } = require("./json.js");
const { native } = require("./native.js");
const { Recorder } = require("./recorder.js");
const { Tool } = require("./tool.js");

/** @import * as Api from "../index.js" */
/** @import { Handle, Input, Refusal, Text } from "./native.js" */
/** @import { Limits } from "./recorder.js" */

/** The addon's answer to `parse` if a number must be rewritten for the tool, as 5.0 to 5. */
const NOT_AS_WRITTEN = -1;

/** A registry that the addon has already made. The constructor takes one in place of a catalog. */
class Loaded {
  /**
   * @param {Handle} handle
   * @param {{ limits?: Limits, tools?: Tool[] }} [shared] What a view has in common with its source.
   */
  constructor(handle, { limits = limitsOf(handle), tools = [] } = {}) {
    this.handle = handle;
    this.limits = limits;
    this.tools = tools;
    sweepAfterCollection();
  }
}

/** @type {(operation: string, catalog: unknown, options: unknown) => Loaded} */
function load(operation, catalog, options) {
  const optionsJson = optionsText(options);
  return new Loaded(perform(operation, catalogText(catalog), optionsJson));
}

/** @type {(handle: Handle, operation?: "limits" | "result_limits") => Limits} */
function limitsOf(handle, operation = "limits") {
  const limits = perform(operation, handle);
  return { maxBytes: limits.max_bytes, maxDepth: limits.max_depth, maxValues: limits.max_values };
}

/** @implements {Api.Registry} */
class Registry {
  #handle;
  #limits;
  /** @type {Limits | undefined} */
  #knownResultLimits;
  /** Each `Tool` by its rank (its index in the catalog). Made on first use, and then reused. */
  #tools;

  /**
   * @param {Api.Catalog | Loaded} catalog
   * @param {Api.Options} [options]
   */
  constructor(catalog, options) {
    const isLoaded = catalog instanceof Loaded;
    const loaded = isLoaded ? catalog : load("load", catalog, options);
    this.#handle = loaded.handle;
    this.#limits = loaded.limits;
    this.#tools = loaded.tools;
    if (!isLoaded) this.#warn();
  }

  /** @type {(path: string | URL, options?: Api.Options) => Registry} */
  static fromFile(path, options) {
    return new Registry(readFileSync(path), options);
  }

  /** @type {(servers: Api.Servers, options?: Api.Options) => Registry} */
  static fromServers(servers, options) {
    return new Registry(load("load_servers", serversText(servers), options)).#warn();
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
    const unescaped = native.parse(this.#handle, name, this.#truncated(args));
    if (typeof unescaped === "object") throw ToolvetError.of(unescaped);
    if (unescaped === NOT_AS_WRITTEN) {
      const { tool, arguments: rewritten } = this.repair(name, args, []);
      return { tool, arguments: rewritten };
    }
    const rank = tokenizedRank();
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
    const call = unwrap(native.parseValue(this.#handle, name, Recorder.record(args, this.#limits)));
    return { tool: this.#referred(call.tool), arguments: call.arguments };
  }

  /** @type {Api.Registry["repair"]} */
  repair(name, args, options) {
    const kinds = kindsText(soleOption(options, "kinds"), "kinds");
    const call = unwrap(native.repair(this.#handle, name, kinds, ...this.#input(args)));
    const tool = this.#referred(call.tool);
    return { name: tool.listedName, tool, arguments: call.arguments, changes: call.changes };
  }

  /** @type {Api.Registry["vetAll"]} */
  vetAll(format, response, options) {
    return this.#vet(native.vetAll, format, response, options).map(this.#vetted, this);
  }

  /** @type {Api.Registry["vet"]} */
  vet(format, call, options) {
    return this.#vetted(this.#vet(native.vet, format, call, options));
  }

  /** @type {(vet: typeof native.vet, format: unknown, given: unknown, options: unknown) => any} */
  #vet(vet, format, given, options) {
    if (typeof format !== "string") throw badOption('Pass a format first, such as "openai".');
    const kinds = kindsText(soleOption(options, "repair") ?? [], "repair");
    const text = isText(given) ? given : write(given, badArgument, true);
    return unwrap(vet(this.#handle, format, kinds, text));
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
    const strings = Recorder.record(value, this.#resultLimits());
    return this.#tool(native.checkResult(this.#handle, name, null, strings), name);
  }

  /** @type {Api.Registry["checkResultJson"]} */
  checkResultJson(name, text) {
    const result = this.#truncated(text, this.#resultLimits());
    return this.#tool(native.checkResult(this.#handle, name, result), name);
  }

  #resultLimits() {
    return (this.#knownResultLimits ??= limitsOf(this.#handle, "result_limits"));
  }

  /** @type {(filter?: Api.Filter) => Registry} */
  view(filter) {
    const handle = perform("view", this.#handle, optionsText(filter));
    // A view that lists its tools under other names needs `Tool` objects of its own.
    const tools = native.sharesTools(this.#handle, handle) ? this.#tools : [];
    return new Registry(new Loaded(handle, { limits: this.#limits, tools }));
  }

  /** @type {Api.Registry["listTools"]} */
  listTools(options) {
    return perform("list_tools", this.#handle, String(soleOption(options, "format") ?? "mcp"));
  }

  /** @type {(catalog: Api.Catalog | Api.Servers, options?: unknown) => Registry} */
  updated(catalog, options) {
    const server = soleOption(options, "server") ?? undefined;
    if (server !== undefined && !isText(server)) throw badOption("`server` must be a string.");
    const text = server === undefined ? catalogText(catalog) : replyText(catalog);
    const loaded = new Loaded(perform("updated", this.#handle, text, server));
    return new Registry(loaded).#warn(this.#describe("load_warning"));
  }

  /** @type {Api.Registry["diff"]} */
  diff(newer) {
    if (!(newer instanceof Registry)) throw new TypeError("`diff` takes a Registry.");
    return perform("diff", this.#handle, newer.#handle);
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
    return this.#describe("listed_names").map(this.resolve, this).values();
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    return `Registry { size: ${this.size} }`;
  }

  /** @type {(name: Text, args: unknown) => number | Refusal} */
  #verdict(name, args) {
    args ??= "";
    if (isText(args)) return native.check(this.#handle, name, this.#truncated(args));
    return native.check(this.#handle, name, null, Recorder.record(args, this.#limits));
  }

  /** @type {(args: unknown) => Input} */
  #input(args) {
    args ??= "";
    return isText(args) ? [this.#truncated(args)] : [null, Recorder.record(args, this.#limits)];
  }

  /**
   * Shortens a string that is over the size limit, so that the addon need not copy all of it. The
   * answer stays the same: the result is over the limit too, and is blank only if `text` is.
   * @type {<T extends Text>(text: T, limits?: Limits) => T | string}
   */
  #truncated(text, { maxBytes } = this.#limits) {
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

  /** @param {string} operation */
  #describe(operation) {
    return perform(operation, this.#handle);
  }

  /** @param {string | null} [known] The previous registry's warning, which is not repeated. */
  #warn(known) {
    const warning = this.#describe("load_warning");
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
