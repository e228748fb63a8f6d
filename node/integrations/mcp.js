// The official MCP SDK, versions 1 and 2: `guard(server)`, for an `McpServer` or a `Server`.
//
// Neither version lets outside code list a server's tools, and version 1 has no middleware, so
// this reaches for the members in `Protocol` below. The tests hold them to both versions.
"use strict";

const { ToolvetError } = require("../index.js");
const { Guard, isPlain } = require("./guard.js");

/**
 * @import { Registry } from "../index.js"
 * @import { AnyServer, McpGuardOptions } from "./types/mcp.js"
 * @typedef {{ name: string, inputSchema: unknown }} Definition
 * @typedef {Record<string, { enabled: boolean }>} Registered
 * @typedef {{ method: string, params?: Record<string, unknown> }} Request
 * @typedef {{ authInfo?: { token: string }, http?: Context, mcpReq?: object }} Context
 * @typedef {(request: Request, context: Context) => Promise<any>} Handler
 * @typedef {(request: Request, context: Context, next: Handler) => Promise<unknown>} Middleware
 * @typedef {AnyServer & {
 *   _requestHandlers: Map<string, Handler>,
 *   _getRequestHandler?: (method: string) => Handler | undefined,
 *   _middlewareFor?: (method: string) => unknown[],
 *   use?: (method: string, middleware: Middleware) => unknown,
 * }} Protocol
 */

const INVALID_PARAMS = -32602;
const KEYS = ["name", "arguments", "_meta"];
const MARKER = "(toolvet)";

/** One answer to `tools/list`, whose tools are compiled as they are called. */
class Listing {
  /** @type {Map<string, Registry>} */
  #compiled = new Map();

  /** @param {Definition[]} tools @param {Guard} checker */
  constructor(tools, checker) {
    this.tools = tools;
    this.checker = checker;
  }

  /** @param {string} name */
  registry(name) {
    const known = this.#compiled.get(name);
    if (known) return known;
    const tool = this.tools.find((tool) => tool.name === name);
    const registry = tool && this.checker.compile(name, tool.inputSchema);
    if (registry) this.#compiled.set(name, registry);
    return registry;
  }

  /**
   * The request to pass on, or throws.
   * @param {Request} request @param {string} sent @param {unknown} args
   */
  vet(request, sent, args) {
    if (isPlain(sent) && this.registry(sent)?.diagnose(sent, args) === null) return request;
    const offered = this.tools.map((tool) => tool.name);
    const name = this.checker.name(sent, offered);
    const registry = /** @type {Registry} */ (this.registry(name));
    args = this.checker.repaired(registry, name, args) ?? args;
    return { ...request, params: { ...request.params, name, arguments: args } };
  }
}

/** @type {typeof import("./types/mcp.js").guard} */
function guard(server, { listPerCall, ...options } = {}) {
  const checker = new Guard(options);
  const protocol = /** @type {Protocol} */ ("server" in server ? server.server : server);
  const registered = /** @type {{ _registeredTools?: Registered }} */ (server)._registeredTools;
  const hasListMiddleware = () => !!protocol._middlewareFor?.("tools/list").length;

  /** @type {{ token: unknown, handler: unknown, listing?: Listing } | undefined} */
  let kept;
  for (const each of new Set([server, protocol])) {
    const send = each.sendToolListChanged;
    each.sendToolListChanged = () => ((kept = undefined), send.call(each));
  }

  intercept(protocol, async (request, context, next) => {
    const { name, arguments: args } = wellFormed(request.params);
    const token = (context.http ?? context).authInfo?.token;
    const handler = protocol._requestHandlers.get("tools/list");
    const mustList = listPerCall ?? hasListMiddleware();
    if (mustList || !kept || kept.token !== token || kept.handler !== handler) {
      kept = { token, handler };
    }
    // If the list changes while it is being read, this entry is no longer the one that is kept.
    const entry = kept;
    let { listing } = entry;
    if (!listing) {
      const [tools, isRead] = watch(registered, () => listTools(protocol, request, context));
      listing = new Listing(await tools, checker);
      // Only `McpServer`'s own handler is sure to announce a change, and to list alike for all.
      const isOwn = isRead && listing.tools.length === countEnabled(registered);
      if (isOwn || listPerCall === false) entry.listing = listing;
    }
    try {
      request = listing.vet(request, name, args);
    } catch (error) {
      return answer(error);
    }
    return next(request, context);
  });
  return server;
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
 * What `list` returns, and whether it has read an `McpServer`'s private table of tools. That tells
 * the SDK's own list handler from one that has replaced it.
 * @template T @param {Registered | undefined} registered @param {() => T} list
 * @returns {[T, boolean]}
 */
function watch(registered, list) {
  if (!registered) return [list(), false];
  let isRead = false;
  const get = () => ((isRead = true), { enabled: false });
  Object.defineProperty(registered, MARKER, { get, enumerable: true, configurable: true });
  try {
    return [list(), isRead];
  } finally {
    delete registered[MARKER];
  }
}

/** @param {Registered} registered */
function countEnabled(registered = {}) {
  return Object.values(registered).filter((tool) => tool.enabled).length;
}

/** @param {Protocol} protocol @param {Middleware} middleware */
function intercept(protocol, middleware) {
  if (protocol.use) return void protocol.use("tools/call", middleware);
  // Wrapped as it is looked up, because `McpServer` sets the handler with its first tool.
  const handlers = protocol._requestHandlers;
  const get = handlers.get.bind(handlers);
  handlers.get = (method) => {
    const handler = get(method);
    if (method !== "tools/call" || !handler) return handler;
    return (request, context) => middleware(request, context, handler);
  };
}

/**
 * What `tools/list` would tell the sender of `call`.
 * @param {Protocol} protocol @param {Request} call @param {Context} context
 */
async function listTools(protocol, call, context) {
  const method = "tools/list";
  const list = protocol._getRequestHandler?.(method) ?? protocol._requestHandlers.get(method);
  if (!list) throw new Error("toolvet cannot guard a server that has no tools/list handler.");
  if (context.mcpReq) context = { ...context, mcpReq: { ...context.mcpReq, method } };
  /** @type {Definition[]} */
  let tools = [];
  for (let cursor, seen = new Set(); !seen.has(cursor);) {
    seen.add(cursor);
    const params = { _meta: call.params?._meta, cursor };
    const page = await list({ ...call, method, params }, context);
    tools = tools.length ? tools.concat(page.tools) : page.tools;
    cursor = page.nextCursor ?? undefined;
  }
  return tools;
}

/**
 * The `isError` result for a refusal. A wrong name is thrown, as the protocol error it is.
 * @param {unknown} error
 */
function answer(error) {
  if (!(error instanceof ToolvetError)) throw error;
  /** @type {{ error?: { message: string }, result: { resultType?: string } }} */
  const response = error.render("mcp");
  if (response.error) throw Object.assign(new Error(), response.error);
  // The SDK adds it for the revisions that have it.
  delete response.result.resultType;
  return response.result;
}

module.exports = { guard };
