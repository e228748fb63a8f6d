// Clients of the `platform` and `actions` HTTP APIs. They throw the error classes of `toolvet`.

import type { Action, JsonObject, ToolvetError } from "../index.js";

export type { Action };

export interface ClientOptions {
  /** Sent as a bearer token. */
  apiKey?: string;
  /** Sent with every request. */
  headers?: ConstructorParameters<typeof Headers>[0];
  /** Milliseconds for each request: 60,000 by default. */
  timeout?: number;
  /** Used in place of the global one. */
  fetch?: typeof fetch;
}

export interface PlatformOptions extends ClientOptions {
  /** Names that must be on the server's list. */
  tools?: readonly string[] | ReadonlySet<string>;
  /** Told of each unknown name, with its hint: `console` by default. */
  logger?: Logger;
}

export interface Logger {
  warn(message: string): void;
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface ListedTool {
  name: string;
  description: string;
  input_schema: JsonObject;
}

/** A client of the `platform` API. It never retries. */
export class PlatformClient {
  private constructor();
  /** Fetches the list of tools, and throws `UnknownToolError` if one of `tools` is absent. */
  static connect(baseUrl: string | URL, options?: PlatformOptions): Promise<PlatformClient>;
  /** The cached list. It is refreshed when a call is answered with `unknown_tool`. */
  readonly tools: readonly ListedTool[];
  /** Fetches the list again. */
  refresh(): Promise<void>;
  /** The tool's result. A string or a `Uint8Array` of arguments is JSON text. */
  call<Result = unknown>(name: string, args?: unknown, options?: CallOptions): Promise<Result>;
}

/** A client of the `actions` API. It never retries. */
export class ActionsClient {
  constructor(baseUrl: string | URL, options?: ClientOptions);
  /** Runs a tool. A string or a `Uint8Array` of arguments is JSON text. */
  call<Result = unknown>(
    tool: string,
    args?: unknown,
    options?: CallOptions,
  ): Promise<{ action: Action; result: Result }>;
  /** One of the caller's own actions. */
  action(id: string, options?: CallOptions): Promise<Action>;
  /** The caller's own actions, the newest first, fetched a page at a time. */
  actions(
    filter?: { tool?: string; status?: Action["status"] },
    options?: CallOptions,
  ): AsyncGenerator<Action, void>;
}

/** An error that a server has answered with. Its `code` need not be one of the engine's. */
export interface ErrorAnswer extends ToolvetError<string, string> {
  param: string | null;
  requestId: string | null;
  docUrl: string | null;
  action: Action | null;
}

/** Narrows to an error of any `code`, where `instanceof` narrows to the engine's codes. */
export function isErrorAnswer(error: unknown): error is ErrorAnswer;
