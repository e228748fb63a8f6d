// What the MCP adapter needs of a server of the official SDK, in versions 1 and 2.
//
// Neither version lets outside code list a server's tools, and version 1 has no middleware, so
// this reaches for the private members in `Protocol` below. The tests hold them to both versions.
"use strict";

const { installedVersion } = require("./versions.js");

/**
 * @import { AnyServer } from "./types/mcp.js"
 * @import { Validator } from "./validator.js"
 * @typedef {{ name: string, inputSchema: unknown }} Definition
 * @typedef {{ "~standard"?: { vendor: string, validate: Validator } }} StandardSchema
 * @typedef {Record<string, { enabled: boolean, inputSchema?: StandardSchema }>} Registered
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

const OLDEST = { "@modelcontextprotocol/sdk": "1.0", "@modelcontextprotocol/server": "2.0" };
const LIST = "tools/list";
/** The name of the disabled tool that `watch` adds for a moment, to see whether it is read. */
const MARKER = "(toolvet)";

/** One server of either version: its requests, its list of tools, and their validators. */
class SdkServer {
  #server;
  #protocol;
  /** @type {Registered | undefined} An `McpServer`'s table of tools. */
  #registered;
  /** @type {Set<unknown>} */
  #ours = new Set();
  /** @type {{ token: unknown, handler: unknown, tools?: Definition[] } | undefined} */
  #kept;
  #listPerCall;

  /** @param {AnyServer} server @param {boolean | undefined} listPerCall */
  constructor(server, listPerCall) {
    this.#server = server;
    this.#protocol = /** @type {Protocol} */ (Object(server).server ?? server);
    requireServer(this.#protocol);
    this.#registered = Reflect.get(server, "_registeredTools");
    this.#listPerCall = listPerCall;
    for (const each of new Set([server, this.#protocol])) {
      const send = each.sendToolListChanged;
      each.sendToolListChanged = () => ((this.#kept = undefined), send.call(each));
    }
  }

  /** @param {string} method @param {Middleware} middleware */
  intercept(method, middleware) {
    this.#ours.add(middleware);
    if (this.#protocol.use) return void this.#protocol.use(method, middleware);
    // The handler is wrapped as it is looked up, because `McpServer` sets it with its first tool.
    const handlers = this.#protocol._requestHandlers;
    const get = handlers.get.bind(handlers);
    handlers.get = (asked) => {
      const handler = get(asked);
      if (asked !== method || !handler) return handler;
      return (request, context) => middleware(request, context, handler);
    };
  }

  /**
   * Lets `recover` answer for a tool that throws. An `McpServer` would keep only the error's message.
   * @param {(error: unknown) => unknown} recover
   */
  catchToolErrors(recover) {
    const server =
      /** @type {{ executeToolHandler?: (...args: unknown[]) => Promise<unknown> }} */ (
        this.#server
      );
    const execute = server.executeToolHandler?.bind(server);
    if (execute) server.executeToolHandler = (...args) => execute(...args).catch(recover);
  }

  /**
   * The list that an earlier call has read, if it still holds for this caller.
   * @param {Context} context
   */
  keptTools(context) {
    const token = (context.http ?? context).authInfo?.token;
    const handler = Map.prototype.get.call(this.#protocol._requestHandlers, LIST);
    const mustList =
      this.#listPerCall ?? this.#protocol._middlewareFor?.(LIST).some((it) => !this.#ours.has(it));
    if (mustList || !this.#kept || this.#kept.token !== token || this.#kept.handler !== handler) {
      this.#kept = { token, handler };
    }
    return this.#kept.tools;
  }

  /**
   * What `tools/list` would tell the sender of `call`. Ask `keptTools` first.
   * @param {Request} call @param {Context} context
   */
  async readTools(call, context) {
    const protocol = this.#protocol;
    const list = protocol._getRequestHandler?.(LIST) ?? protocol._requestHandlers.get(LIST);
    if (!list) throw new Error("toolvet cannot guard a server that has no tools/list handler.");
    // If the list changes while it is being read, this entry is no longer the one that is kept.
    const entry = this.#kept;
    const [pending, isRead] = watch(this.#registered, () => allPages(list, call, context));
    const tools = await pending;
    // Only `McpServer`'s own handler is sure to announce a change, and to list alike for everyone.
    const isOwn = isRead && tools.length === countEnabled(this.#registered);
    if (entry && (isOwn || this.#listPerCall === false)) entry.tools = tools;
    return tools;
  }

  /**
   * The validator of an `McpServer`'s tool, unless the SDK has made it from a JSON Schema.
   * @param {string} name
   * @returns {Validator | undefined}
   */
  validator(name) {
    const standard = this.#registered?.[name]?.inputSchema?.["~standard"];
    return standard && standard.vendor !== "mcp" ? (input) => standard.validate(input) : undefined;
  }
}

/**
 * Throws unless `protocol` has what the adapter uses. A server does not say which SDK has made it.
 * @param {Partial<Protocol> | undefined} protocol
 */
function requireServer(protocol) {
  if (protocol?._requestHandlers instanceof Map && protocol.sendToolListChanged) return;
  const installed = Object.keys(OLDEST).flatMap((name) => {
    const version = installedVersion(name);
    return version ? `\`${name}\` ${version}` : [];
  });
  const needed = Object.entries(OLDEST).map(([name, version]) => `\`${name}\` ${version} or later`);
  throw new TypeError(
    `toolvet's adapter needs an \`McpServer\` or a \`Server\` of ${needed.join(", or of ")}. ` +
      `This is neither${installed.length ? `; found ${installed.join(" and ")}` : ""}.`,
  );
}

/**
 * The tools on every page that `list` gives to the sender of `call`.
 * @param {Handler} list @param {Request} call @param {Context} context
 */
async function allPages(list, call, context) {
  if (context.mcpReq) context = { ...context, mcpReq: { ...context.mcpReq, method: LIST } };
  /** @type {Definition[]} */
  let tools = [];
  for (let cursor, seen = new Set(); !seen.has(cursor);) {
    seen.add(cursor);
    const params = { _meta: call.params?._meta, cursor };
    const page = await list({ ...call, method: LIST, params }, context);
    tools = tools.length ? tools.concat(page.tools) : page.tools;
    cursor = page.nextCursor ?? undefined;
  }
  return tools;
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

module.exports = { SdkServer, allPages };
