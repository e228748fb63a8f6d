import type { GuardOptions } from "./options.js";

export type McpGuardOptions = GuardOptions & {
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
export function guard<Server extends AnyServer>(server: Server, options?: McpGuardOptions): Server;
