// An immutable set of tools. ../types/registry.d.ts documents each method.
"use strict";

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
const { joined } = require("./recorder.js");
const { readFile, warn } = require("./runtime.js");
const { Stream } = require("./stream.js");
const { Tool } = require("./tool.js");
const { TypedTools } = require("./typed-tools.js");

/** @import * as Api from "../index.js" */
/** @import { Engine } from "./engine.js" */
/** @import { Handle, Input, Native, Refusal, Text } from "./native.js" */
/** @import { Limits } from "./recorder.js" */
/** @typedef {{ name: string, tool: Tool, arguments: any }} Parsed */
/** @typedef {Api.Accepted<Api.Signature, any> | Api.Refused<any>} Vetted */
/** @typedef {[format: string, kinds: string | null]} VetSettings */

/** The engine's answer if a fast path does not apply, as when `5.0` must be given as `5`. */
const NOT_PLAIN = -1;

/** A registry that the engine has already made. The constructor takes one in place of a catalog. */
class Loaded {
  /**
   * @param {Engine} engine
   * @param {Handle} handle
   * @param {{ limits?: Limits, tools?: Tool[] }} [shared] What a view has in common with its source.
   */
  constructor(engine, handle, { limits = limitsOf(engine, handle), tools = [] } = {}) {
    this.handle = handle;
    this.limits = limits;
    this.tools = tools;
  }
}

/** @type {(engine: Engine, operation: string, catalog: unknown, options: unknown) => Loaded} */
function load(engine, operation, catalog, options) {
  const optionsJson = optionsText(options);
  return new Loaded(engine, perform(engine, operation, catalogText(catalog), optionsJson));
}

/** @type {(engine: Engine, handle: Handle, operation?: "limits" | "result_limits") => Limits} */
function limitsOf(engine, handle, operation = "limits") {
  const limits = perform(engine, operation, handle);
  return { maxBytes: limits.max_bytes, maxDepth: limits.max_depth, maxValues: limits.max_values };
}

/** What each engine's `Registry` extends. @implements {Api.Registry} */
class AnyRegistry {
  #engine;
  #native;
  #handle;
  #limits;
  /** @type {Limits | undefined} */
  #knownResultLimits;
  /** Each `Tool` by its rank (its index in the catalog). Made on first use, and then reused. */
  #tools;
  #typed = new TypedTools(false);

  /**
   * @param {Engine} engine
   * @param {Api.Catalog | Loaded} catalog
   * @param {Api.Options} [options]
   */
  constructor(engine, catalog, options) {
    const isLoaded = catalog instanceof Loaded;
    const loaded = isLoaded ? catalog : load(engine, "load", catalog, options);
    this.#engine = engine;
    this.#native = engine.native;
    this.#handle = loaded.handle;
    this.#limits = loaded.limits;
    this.#tools = loaded.tools;
    if (isLoaded) return;
    this.#typed = this.#typed.updated(catalog);
    this.#warn();
  }

  /** @type {(engine: Engine, servers: Api.Servers, options?: Api.Options) => AnyRegistry} */
  static joined(engine, servers, options) {
    const registry = registryOf(
      engine,
      load(engine, "load_servers", serversText(servers), options),
    );
    registry.#typed = new TypedTools(true).updated(servers);
    return registry.#warn();
  }

  /** @param {Text} name */
  resolve(name) {
    return this.#tool(this.#native.resolve(this.#handle, name), name);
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
    const call =
      typeof args === "string" ? this.#parsedText(name, args) : this.#parsedOther(name, args);
    if (Array.isArray(call)) throw ToolvetError.of(call);
    return call;
  }

  /** @type {(name: Text, args: unknown) => Parsed | Refusal} */
  #parsedOther(name, args) {
    if (!isText(args)) return this.#parsedValue(name, args);
    // Bytes are checked as a string, since another thread may write to them afterwards.
    const text = args.length <= this.#limits.maxBytes ? utf8Text(args) : null;
    return text === null ? this.#parsedFully(name, [args]) : this.#parsedText(name, text);
  }

  /** @type {(name: Text, args: string) => Parsed | Refusal} */
  #parsedText(name, args) {
    const text = this.#truncated(args);
    const unescaped = this.#native.parse(this.#handle, name, text);
    if (typeof unescaped === "object") return unescaped;
    if (unescaped === NOT_PLAIN) return this.#parsedFully(name, [text]);
    const rank = this.#engine.decoder.tokenizedRank();
    const value = this.#engine.decoder.build(text, unescaped);
    const tool = this.#tool(rank, name);
    // The digits of a big integer come in `unescaped`, so most calls need no search for one.
    if (typeof unescaped === "string") this.#typed.roundIntegers(tool, value);
    return { name: tool.name, tool, arguments: value };
  }

  /** @type {(name: Text, args: unknown) => Parsed | Refusal} */
  #parsedValue(name, args) {
    const { recorder } = this.#engine;
    const strings = recorder.record(args, this.#limits);
    const rank = this.#native.checkAsRecorded(this.#handle, name, strings);
    const call = rank === NOT_PLAIN ? null : this.#copied(name, rank, recorder.copy(strings));
    return call ?? this.#parsedFully(name, [null, strings]);
  }

  /** @type {(name: Text, rank: number, copy: object | null) => Parsed | null} */
  #copied(name, rank, copy) {
    if (copy === null) return null;
    const tool = this.#tool(rank, name);
    return { name: tool.name, tool, arguments: copy };
  }

  /** @type {(name: Text, input: Input) => Parsed | Refusal} */
  #parsedFully(name, input) {
    const answer = this.#native.parseValue(this.#handle, name, ...input);
    if (typeof answer !== "string") return answer;
    const call = this.#engine.decoder.decode(answer);
    const tool = this.#referred(call.tool);
    this.#typed.roundIntegers(tool, call.arguments);
    return { name: tool.name, tool, arguments: call.arguments };
  }

  /** @type {Api.Registry["repair"]} */
  repair(name, args, options) {
    const kinds = kindsText(soleOption(options, "kinds"), "kinds");
    const call = unwrap(
      this.#engine,
      this.#native.repair(this.#handle, name, kinds, ...this.#input(args)),
    );
    const tool = this.#referred(call.tool);
    this.#typed.roundIntegers(tool, call.arguments);
    return { name: tool.listedName, tool, arguments: call.arguments, changes: call.changes };
  }

  /** @type {Api.Registry["vetAll"]} */
  vetAll(format, response, options) {
    const settings = vetSettings(format, options);
    return (
      this.#vetIfSound(this.#native.findCalls, settings, response) ??
      this.#vetFully(this.#native.vetAll, settings, response).map(this.#vetted, this)
    );
  }

  /** @type {Api.Registry["vet"]} */
  vet(format, call, options) {
    const settings = vetSettings(format, options);
    return (
      this.#vetIfSound(this.#native.findCall, settings, call)?.[0] ??
      this.#vetted(this.#vetFully(this.#native.vet, settings, call))
    );
  }

  /**
   * The fast path for an SDK's object: the answers if each call passes `parse` as it is, or else null.
   * @type {(find: Native["findCalls"], settings: VetSettings, given: unknown) => Vetted[] | null}
   */
  #vetIfSound(find, settings, given) {
    const { decoder, recorder } = this.#engine;
    const strings =
      typeof given !== "object" || ArrayBuffer.isView(given)
        ? null
        : recorder.recordEnvelope(given);
    if (strings === null) return null;
    if (find(this.#handle, settings[0], settings[1], strings, joined(strings)) !== 0) return null;
    // ../src/envelope.rs says what the list holds.
    const found = decoder.build("", 0);
    const answers = [];
    for (let at = 0; at < found.length; at += 5) {
      // A tool has no object before its first use.
      const tool = this.#tools[found[at]];
      if (tool === undefined) return null;
      const id = found[at + 1] === null ? found[at + 2] : strings[found[at + 1]];
      const [string, token] = [found[at + 3], found[at + 4]];
      const call =
        token === null
          ? this.#parsedText(tool.listedName, strings[string])
          : this.#copied(tool.listedName, found[at], recorder.copy(strings, token, string));
      if (call === null || Array.isArray(call)) return null;
      answers.push(accepted(id, tool, call.arguments, []));
    }
    return answers;
  }

  /** @type {(vet: Native["vet"], settings: VetSettings, given: unknown) => any} */
  #vetFully(vet, settings, given) {
    const text = isText(given) ? given : write(given, badArgument, true);
    return unwrap(this.#engine, vet(this.#handle, ...settings, text));
  }

  /** @type {(format: unknown, options?: unknown) => Stream} */
  stream(format, options) {
    const handle = unwrap(
      this.#engine,
      this.#native.stream(this.#handle, ...vetSettings(format, options)),
    );
    return new Stream(this.#engine, handle, (answer) => this.#vetted(answer));
  }

  /** @type {(answer: any) => Vetted} */
  #vetted({ id, tool, arguments: args, changes, error, reply }) {
    if (!tool) {
      const refusal = /** @type {Api.Refusal} */ (ToolvetError.of(error));
      const nothing = { name: null, tool: null, arguments: null };
      return { ok: false, id, ...nothing, changes: [], error: refusal, reply };
    }
    tool = this.#referred(tool);
    this.#typed.roundIntegers(tool, args);
    return accepted(id, tool, args, changes);
  }

  /** @type {Api.Registry["checkResult"]} */
  checkResult(name, value) {
    const strings = this.#engine.recorder.record(value, this.#resultLimits());
    return this.#tool(this.#native.checkResult(this.#handle, name, null, strings), name);
  }

  /** @type {Api.Registry["checkResultJson"]} */
  checkResultJson(name, text) {
    const result = this.#truncated(text, this.#resultLimits());
    return this.#tool(this.#native.checkResult(this.#handle, name, result), name);
  }

  #resultLimits() {
    return (this.#knownResultLimits ??= limitsOf(this.#engine, this.#handle, "result_limits"));
  }

  /** @type {(filter?: Api.Filter) => AnyRegistry} */
  view(filter) {
    const handle = perform(this.#engine, "view", this.#handle, optionsText(filter));
    // A view that lists its tools under other names needs `Tool` objects of its own.
    const tools = this.#native.sharesTools(this.#handle, handle) ? this.#tools : [];
    const view = registryOf(
      this.#engine,
      new Loaded(this.#engine, handle, { limits: this.#limits, tools }),
    );
    view.#typed = this.#typed;
    return view;
  }

  /** @type {Api.Registry["listTools"]} */
  listTools(options) {
    return perform(
      this.#engine,
      "list_tools",
      this.#handle,
      String(soleOption(options, "format") ?? "mcp"),
    );
  }

  /** @type {(catalog: Api.Catalog | Api.Servers, options?: unknown) => any} */
  updated(catalog, options) {
    const server = soleOption(options, "server") ?? undefined;
    if (server !== undefined && !isText(server)) throw badOption("`server` must be a string.");
    const text = server === undefined ? catalogText(catalog) : replyText(catalog);
    const handle = perform(this.#engine, "updated", this.#handle, text, server);
    const registry = registryOf(this.#engine, new Loaded(this.#engine, handle));
    registry.#typed = this.#typed.updated(catalog, server);
    return registry.#warn(this.#describe("load_warning"));
  }

  /** @type {Api.Registry["diff"]} */
  diff(newer) {
    if (!(newer instanceof AnyRegistry)) throw new TypeError("`diff` takes a Registry.");
    const isForeign = newer.#engine !== this.#engine;
    const handle = isForeign
      ? perform(this.#engine, "from_snapshot", newer.#describe("snapshot"))
      : newer.#handle;
    return perform(this.#engine, "diff", this.#handle, handle);
  }

  /** @param {unknown} [options] */
  lint(options) {
    const providers = kindsText(soleOption(options, "providers"), "providers");
    return perform(this.#engine, "lint", this.#handle, providers);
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
    return isText(name) && this.#native.has(this.#handle, name) === 1;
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
    if (isText(args)) return this.#native.check(this.#handle, name, this.#truncated(args));
    return this.#native.check(
      this.#handle,
      name,
      null,
      this.#engine.recorder.record(args, this.#limits),
    );
  }

  /** @type {(args: unknown) => Input} */
  #input(args) {
    args ??= "";
    return isText(args)
      ? [this.#truncated(args)]
      : [null, this.#engine.recorder.record(args, this.#limits)];
  }

  /**
   * Shortens a string that is over the size limit, so that the engine need not copy all of it. The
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
    return (this.#tools[rank] = new Tool(this.#engine, this.#handle, name));
  }

  /** @param {[rank: number, listedName: string]} reference */
  #referred([rank, listedName]) {
    return this.#tool(rank, listedName);
  }

  /** @param {string} operation */
  #describe(operation) {
    return perform(this.#engine, operation, this.#handle);
  }

  /** @param {string | null} [known] The previous registry's warning, which is not repeated. */
  #warn(known) {
    const warning = this.#describe("load_warning");
    if (warning !== null && warning !== known) {
      warn(warning, "DisabledToolWarning", "TOOLVET_DISABLED_TOOL");
    }
    return this;
  }
}

/** @type {(id: any, tool: Api.Tool, args: any, changes: Api.Change[]) => Vetted} */
function accepted(id, tool, args, changes) {
  const { name } = tool;
  return { ok: true, id, name, tool, arguments: args, changes, error: null, reply: null };
}

/** @type {(format: unknown, options: unknown) => VetSettings} */
function vetSettings(format, options) {
  if (typeof format !== "string") throw badOption('Pass a format first, such as "openai".');
  const kinds = soleOption(options, "repair");
  return [format, kinds == null ? null : kindsText(kinds, "repair")];
}

/** @type {import("node:util").TextDecoder | undefined} */
let strictDecoder;

/** @type {(bytes: any) => string | null} The bytes as a string, unless they cannot be decoded. */
function utf8Text(bytes) {
  try {
    strictDecoder ??= new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    return strictDecoder.decode(bytes);
  } catch {
    return null;
  }
}

/** @type {Map<Engine, ReturnType<typeof newClass>>} */
const classes = new Map();

/** The `Registry` of one engine. @param {Engine} engine */
function registryClass(engine) {
  if (!classes.has(engine)) classes.set(engine, newClass(engine));
  return /** @type {ReturnType<typeof newClass>} */ (classes.get(engine));
}

/** @type {(engine: Engine, loaded: Loaded) => AnyRegistry} */
function registryOf(engine, loaded) {
  return new (registryClass(engine))(loaded);
}

/** @param {Engine} engine */
function newClass(engine) {
  return class Registry extends AnyRegistry {
    /**
     * @param {Api.Catalog | Loaded} catalog
     * @param {Api.Options} [options]
     */
    constructor(catalog, options) {
      super(engine, catalog, options);
    }

    /** @type {(path: string | URL, options?: Api.Options) => AnyRegistry} */
    static fromFile(path, options) {
      return new Registry(readFile(path), options);
    }

    /** @type {(servers: Api.Servers, options?: Api.Options) => AnyRegistry} */
    static fromServers(servers, options) {
      return AnyRegistry.joined(engine, servers, options);
    }
  };
}

module.exports = { registryClass };
