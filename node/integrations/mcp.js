// The official MCP SDK, versions 1 and 2: `guard(server)`, for an `McpServer` or a `Server`.
"use strict";

const { InvalidRequestError } = require("../index.js");
const { Guard } = require("./guard.js");
const { SdkServer, allPages } = require("./mcp-server.js");
const { textOf } = require("./verdict.js");

/**
 * @import { Registry, ToolvetError } from "../index.js"
 * @import { Definition, Middleware, Request } from "./mcp-server.js"
 * @import { View } from "./view.js"
 */

const INVALID_PARAMS = -32602;
const KEYS = ["name", "arguments", "_meta"];
/** Marks the context of a list that the adapter reads for itself. */
const UNFILTERED = { isToolvetListing: true };

/** One answer to `tools/list`, whose tools are compiled as they are called. */
class Listing {
  /** @type {Map<string, Registry>} */
  #compiled = new Map();

  /** @type {Map<string, number>} Where each tool that was called last stood in the list. */
  #positions;

  /** @param {Definition[]} tools @param {Guard} checker @param {Listing} [earlier] */
  constructor(tools, checker, earlier) {
    this.tools = tools;
    this.checker = checker;
    this.#positions = earlier ? earlier.#positions : new Map();
  }

  /** @param {string} name */
  registry(name) {
    const known = this.#compiled.get(name);
    if (known) return known;
    let at = this.#positions.get(name) ?? 0;
    if (this.tools[at]?.name !== name) at = this.tools.findIndex((tool) => tool.name === name);
    if (at < 0) return undefined;
    this.#positions.set(name, at);
    const registry = this.checker.compile(name, this.tools[at].inputSchema);
    this.#compiled.set(name, registry);
    return registry;
  }
}

/** @type {typeof import("./types/mcp.js").guard} */
function guard(server, { listPerCall, ...options } = {}) {
  const checker = new Guard(options);
  const sdk = new SdkServer(server, listPerCall);
  if (checker.viewOption) sdk.intercept("tools/list", listWithin(checker));
  sdk.catchToolErrors(answerOwnRefusal);

  /** @type {Listing | undefined} */
  let kept;
  sdk.intercept("tools/call", async (request, context, next) => {
    const { name, arguments: args } = wellFormed(request.params);
    const view = checker.viewOption && (await checker.viewAsync(context));
    let tools = sdk.keptTools(context);
    const listing = tools && kept?.tools === tools ? kept : undefined;
    tools ??= await sdk.readTools(request, view ? { ...context, ...UNFILTERED } : context);
    const offered = listing ?? (kept = new Listing(tools, checker, kept));
    if (view && !view.isVerified) view.verify(namesOf(tools));

    const registry = !view || view.permits(name) ? offered.registry(name) : undefined;
    if (!registry || !checker.accepts(name, registry, args)) {
      const verdict = await checker.vet(name, args, offerOf(offered, sdk, view));
      if (verdict.error) return answer(verdict.error, textOf(verdict));
      const call = { name: verdict.name, arguments: verdict.arguments };
      if (verdict.changes) request = { ...request, params: { ...request.params, ...call } };
    }
    try {
      return await next(request, context);
    } catch (error) {
      return answerOwnRefusal(error);
    }
  });
  return server;
}

/**
 * Middleware that leaves out of the list what the view withholds.
 * @param {Guard} checker
 * @returns {Middleware}
 */
function listWithin(checker) {
  return async (request, context, next) => {
    if ("isToolvetListing" in context) return next(request, context);
    const view = /** @type {View} */ (await checker.viewAsync(context));
    if (!view.isVerified) view.verify(namesOf(await allPages(next, request, context)));
    /** @type {{ tools: Definition[] }} */
    const page = await next(request, context);
    view.verify(namesOf(page.tools));
    const tools = page.tools.filter((tool) => view.permits(tool.name));
    // A list that depends on the caller must stay out of shared caches.
    const scope = typeof checker.viewOption === "function" && { cacheScope: "private" };
    return { ...page, tools, ...scope };
  };
}

/**
 * @param {Listing} listing @param {SdkServer} sdk @param {View | undefined} view
 * @returns {import("./guard.js").Offer}
 */
function offerOf(listing, sdk, view) {
  /** @param {string} name */
  const parameters = (name) => ({
    registry: /** @type {Registry} */ (listing.registry(name)),
    validator: sdk.validator(name),
  });
  return { names: namesOf(listing.tools), parameters, view };
}

/** @param {Definition[]} tools */
function namesOf(tools) {
  return tools.map((tool) => tool.name);
}

/**
 * The parameters of a call, or throws the protocol's error. Version 1 would report an internal one.
 * @param {Request["params"]} params
 */
function wellFormed(params = {}) {
  const { name, arguments: args = {} } = params;
  // A server that ignores case would read `Name` for `name`.
  for (const key in params) {
    if (!KEYS.includes(key) && KEYS.includes(key.toUpperCase().toLowerCase())) {
      throw malformed(
        'The keys "name", "arguments" and "_meta" of "params" must be in lower case.',
      );
    }
  }
  if (typeof name === "string" && typeof args === "object" && args && !Array.isArray(args)) {
    return { name, arguments: args };
  }
  throw malformed('"params" must have a string under "name", and an object under "arguments".');
}

/** @param {string} message */
function malformed(message) {
  return Object.assign(new Error(message), { code: INVALID_PARAMS });
}

/**
 * The `isError` result for a refusal. A wrong name is thrown, as the protocol error it is.
 * @param {ToolvetError} error @param {string} text
 */
function answer(error, text) {
  activeSpan()?.setAttributes({ "toolvet.code": error.code, "toolvet.reason": error.reason });
  const response = error.render("mcp");
  if (response.error) throw Object.assign(new Error(), response.error);
  // The SDK adds `resultType` for the revisions that have it.
  const { isError, _meta } = response.result;
  return { content: [{ type: "text", text }], isError, _meta };
}

/**
 * The answer for a refusal that a tool has thrown. Any other error is thrown again.
 * @param {unknown} error
 */
function answerOwnRefusal(error) {
  if (!(error instanceof InvalidRequestError)) throw error;
  return answer(error, String(error));
}

/** The active span, read where OpenTelemetry's API keeps it, so that it is no dependency. */
function activeSpan() {
  const api = Reflect.get(globalThis, Symbol.for("opentelemetry.js.api.1"));
  return api?.context?.active().getValue(Symbol.for("OpenTelemetry Context Key SPAN"));
}

module.exports = { guard };
