// What the clients of both APIs share: one request out, and its answer or its error back.
"use strict";

const { engine } = require("../lib/best-engine.js");
const { ToolvetError, badOption, perform, unwrap } = require("../lib/errors.js");
const { isText } = require("../lib/json.js");

/** @import * as Api from "./index.js" */

/**
 * @typedef {object} Request
 * @property {string} path
 * @property {string} expected The key that a successful answer has.
 * @property {string} [body]
 * @property {string} [tool]
 */

const TIMEOUT_MS = 60_000;
/** The limits of `VALUE_LIMITS` in the host layer. The server has its own. */
const LIMITS = { maxBytes: 2 ** 30, maxValues: 2 ** 24, maxDepth: 256 };

class Connection {
  #baseUrl;
  #headers;
  #timeout;
  #fetch;

  /**
   * @param {string | URL} baseUrl
   * @param {Api.ClientOptions} options
   */
  constructor(baseUrl, options) {
    const { apiKey, headers, timeout = TIMEOUT_MS, fetch, ...others } = options;
    for (const key of Object.keys(others)) throw badOption(`\`${key}\` is not an option.`);
    this.#baseUrl = new URL(baseUrl).href.replace(/\/$/, "");
    this.#headers = new Headers(headers);
    this.#timeout = timeout;
    this.#fetch = fetch;
    if (apiKey === undefined) return;
    // `Headers` would quote the key in its own error.
    if (typeof apiKey !== "string" || !/^[!-~]+$/.test(apiKey)) {
      throw badOption("`apiKey` must be printable ASCII, with no blank or line break.");
    }
    this.#headers.set("authorization", `Bearer ${apiKey}`);
  }

  /** @type {(request: Request, options?: Api.CallOptions) => Promise<any>} */
  async send(request, { signal } = {}) {
    const headers = new Headers(this.#headers);
    if (request.body) headers.set("content-type", "application/json");
    const timeout = AbortSignal.timeout(this.#timeout);
    const response = await (this.#fetch ?? fetch)(this.#baseUrl + request.path, {
      method: request.body ? "POST" : "GET",
      headers,
      body: request.body,
      // Following one would send the call a second time, perhaps elsewhere.
      redirect: "manual",
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    return read(request, `${response.status}`, new Uint8Array(await response.arrayBuffer()));
  }
}

/** @type {(profile: "platform" | "actions", tool: string, args: unknown) => Request} */
function callRequest(profile, tool, args) {
  args ??= "";
  const input = isText(args) ? args : engine.recorder.record(args, LIMITS);
  return { ...perform(engine, "write_call", profile, tool, input), expected: "result", tool };
}

/** @type {(request: Request, status: string, bytes: Uint8Array) => unknown} */
function read({ expected, tool }, status, bytes) {
  const answer = engine.native.perform("read_answer", status, bytes, expected, tool);
  if (!Array.isArray(answer)) return unwrap(engine, answer);

  // `JSON.parse` would round the large integers in an action's arguments.
  const fields = engine.decoder.decode(answer[0]);
  const { param, request_id: requestId, doc_url: docUrl, action } = fields;
  const error = Object.assign(ToolvetError.of(answer, fields), {
    param,
    requestId,
    docUrl,
    action,
  });
  throw Object.defineProperty(error, "toJSON", { value: () => fields });
}

module.exports = { Connection, callRequest };
