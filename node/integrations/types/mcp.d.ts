import type { AsyncView, GuardOptions } from "./options.js";

export type { CallEvent } from "./options.js";

/** A function under `view` is given what the SDK gives a request handler beside the request. */
export type McpGuardOptions<Context = unknown> = GuardOptions<AsyncView<Context>> & {
  /**
   * Whether to run `tools/list` for every call. By default a low-level `Server` does, and so does
   * an `McpServer` with `tools/list` middleware or with a list handler of yours.
   */
  listPerCall?: boolean | undefined;
};

/** What version 1 and version 2 of the SDK's `McpServer` and `Server` have in common. */
export interface AnyServer {
  sendToolListChanged(): unknown;
}

/** Makes `server` refuse the tool calls that toolvet refuses, and returns it. */
export function guard<Server extends AnyServer, Context = unknown>(
  server: Server,
  options?: McpGuardOptions<Context>,
): Server;
