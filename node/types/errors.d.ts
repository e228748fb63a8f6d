// The errors, and their fields.

import type { Text } from "./json.js";
import type { CallId, Format, ReplyOf } from "./providers.js";

/** One thing that is wrong in the arguments. */
export interface Issue {
  /** A JSON Pointer to the value at fault, or to where the missing one belongs. */
  path: string;
  keyword: string;
  message: string;
  /** The keys or enum values that may have been meant, the likeliest first. */
  suggestions: string[];
}

export type NameReason = "empty" | "too_long" | "not_utf8";
export type RequestReason = "syntax" | "not_request" | "bad_call";
export type MissReason = "not_found" | "confusable" | "not_offered";
export type ValueReason =
  | "schema"
  | "syntax"
  | "truncated"
  | "multiple_values"
  | "duplicate_key"
  | "not_object"
  | "not_json"
  | "too_large"
  | "too_deep"
  | "too_complex";
export type DefinitionReason = "bad_schema" | "bad_name" | "duplicate" | "confusable";
export type CatalogReason = DefinitionReason | ValueReason | "not_catalog";

/** Any error that the engine makes. Testing `code` narrows `reason`. */
export type Refusal =
  | InvalidRequestError<"invalid_name" | "validation_failed", NameReason>
  | InvalidRequestError<"world_tools_unavailable", "member_only">
  | InvalidRequestError<"invalid_request", RequestReason>
  | UnknownToolError
  | InvalidArgumentsError
  | InvalidResultError
  | ToolUnavailableError
  | CatalogError
  | OptionError;

type RequestCode =
  | "invalid_request"
  | "invalid_name"
  | "unknown_tool"
  | "world_tools_unavailable"
  | "invalid_arguments"
  | "tool_unknown"
  | "validation_failed";

/** Profile `actions` spells `unknown_tool` as `tool_unknown`, and both 400s as `validation_failed`. */
export type Code =
  RequestCode | "invalid_result" | "tool_unavailable" | "invalid_catalog" | "invalid_option";
export type Reason =
  RequestReason | NameReason | MissReason | "member_only" | CatalogReason | "bad_option";

/** A refusal as JSON, the same in every language. */
export interface ErrorFields<C extends string = Code, R extends string = Reason> {
  /** What is at fault, as the registry's profile spells it. */
  code: C;
  /** The finer cause, which is the same in every profile. */
  reason: R;
  /** The HTTP status. */
  status: number;
  /** Whether the same call could get another answer. */
  retryable: boolean;
  /** The name that was sent, unless it was no name at all. */
  tool: string | null;
  /** What is wrong, in a sentence. */
  message: string;
  /** What to do about it. */
  hint: string;
  /** Up to three tools that may have been meant, the likeliest first. */
  suggestions: string[];
  /** Up to 20 things that are wrong, sorted by path. */
  issues: Issue[];
}

/** A call as an `actions` server has recorded it. */
export interface Action {
  object: "action";
  id: string;
  tool: string;
  state: "allowed" | "sealed";
  status: "denied" | "unfinished" | "executed" | "failed";
  states: string[];
  decision: { outcome: string; source: string; code: string | null; reason: string | null };
  caller: string;
  request_id: string;
  created_at: string;
  sealed_at: string | null;
}

/** Any refusal. `String(error)` is all that a model needs to fix its call. */
export class ToolvetError<C extends string = Code, R extends string = Reason> extends Error {
  /** A refusal of the host's own. Its `code`, `reason` and `status` default to its class's. */
  constructor(fields?: string | Partial<ErrorFields<C, R>>, options?: { cause?: unknown });
  /** The error that this is the JSON of, in its own class. Other JSON is a `TypeError`. */
  static fromJSON(json: Text | ErrorFields<string, string>): Refusal;
  /** `instanceof ToolvetError` gives the union, so that `code` narrows it further. */
  static [Symbol.hasInstance]<T>(this: { prototype: T }, value: unknown): value is Instance<T>;
  /** The field of the request that is at fault. Only a server's answer has these four. */
  param?: string | null;
  /** The id that an `actions` server gave the request. */
  requestId?: string | null;
  /** Where an `actions` server documents the code. */
  docUrl?: string | null;
  /** What an `actions` server has recorded of the call. */
  action?: Action | null;
  toJSON(): ErrorFields<C, R>;
  /** The message, each issue, and the hint. */
  toString(): string;
  /** What to send back, in one protocol's form, for the call or the request `id`. */
  render<Own = never, F extends Format = Format>(
    format: F,
    options?: { id?: CallId } | CallId,
  ): ReplyOf<F, Own>;
}
export interface ToolvetError<
  C extends string = Code,
  R extends string = Reason,
> extends ErrorFields<C, R> {}

type Instance<T> = [Extract<Refusal, T>] extends [never] ? T : Extract<Refusal, T>;

/** The caller is at fault, and can fix the call. */
export class InvalidRequestError<
  C extends string = RequestCode,
  R extends string = RequestReason | NameReason | MissReason | "member_only" | ValueReason,
> extends ToolvetError<C, R> {
  private readonly blamesCaller: never;
}
/** No tool that the caller can see has this name. */
export class UnknownToolError extends InvalidRequestError<
  "unknown_tool" | "tool_unknown",
  MissReason
> {}
/** The arguments cannot be read, or do not fit the tool's schema. */
export class InvalidArgumentsError extends InvalidRequestError<
  "invalid_arguments" | "validation_failed",
  ValueReason
> {}
/** The tool's result cannot be read, or does not fit its output schema. */
export class InvalidResultError extends ToolvetError<"invalid_result", ValueReason> {}
/** The tool's definition cannot be used. */
export class ToolUnavailableError extends ToolvetError<"tool_unavailable", DefinitionReason> {}
/** The catalog cannot be loaded. */
export class CatalogError extends ToolvetError<"invalid_catalog", CatalogReason> {}
/** An option, a filter or a format has the wrong name, type or value. */
export class OptionError extends ToolvetError<"invalid_option", "bad_option"> {}

export {};
