// The answers about a call. With typed tools, each is a union that its `name` narrows.

import type { Signature } from "./catalog.js";
import type { Refusal } from "./errors.js";
import type { JsonObject, Text } from "./json.js";
import type { RepairKind } from "./options.js";
import type { Tool } from "./registry.js";

/** A call that passed, and the value that was checked. */
export type Parsed<Tools extends Signature = Signature> = Tools extends unknown
  ? {
      /** The tool's real name. Testing it narrows `arguments`, which testing `tool.name` cannot. */
      name: Tools["name"];
      tool: Tool<Tools["name"]>;
      arguments: Tools["arguments"];
    }
  : never;

/** A call that passes `check`, and what was changed to make it so. */
export type Repaired<
  Tools extends Signature = Signature,
  IsRenamed extends boolean = boolean,
> = Tools extends unknown
  ? {
      /** The tool's name in the registry that made the repair, which a view may have renamed. */
      name: IsRenamed extends false ? Tools["name"] : string;
      tool: Tool<Tools["name"]>;
      arguments: Tools["arguments"];
      changes: Change[];
    }
  : never;

/** What to do with a provider's tool call: run `tool` with `arguments`, or send `reply` back. */
export type Vetted<Reply = JsonObject, Tools extends Signature = Signature> =
  Accepted<Tools, IdOf<Reply>> | Refused<Reply>;

type AnyId = string | number | bigint | null;

/** Where a reply needs its call's id as a string, the API's own types promise one. */
type IdOf<Reply> = Reply extends
  | { tool_call_id: string }
  | { call_id: string }
  | { tool_use_id: string }
  | { toolResult: { toolUseId: string } }
  ? string
  : AnyId;

/** A provider's tool call that may run. */
export type Accepted<Tools extends Signature = Signature, Id = AnyId> = Parsed<Tools> & {
  ok: true;
  /** The call's id, or `null` if it has none. */
  id: Id;
  changes: Change[];
  error: null;
  reply: null;
};

/** A provider's tool call that must not run, and the message to answer it with. */
export interface Refused<Reply = JsonObject> {
  ok: false;
  /** The call's id, or `null` if it has none. */
  id: AnyId;
  name: null;
  tool: null;
  arguments: null;
  changes: [];
  error: Refusal;
  reply: Reply;
}

/** Collects the tool calls of one streamed response. */
export interface Stream<Reply = JsonObject, Tools extends Signature = Signature> {
  /** Takes the provider's next event, and gives the refusals that have just become certain. */
  feed(event: Text | object): Refused<Reply>[];
  /** Every call's answer, in order. No call may run before this has accepted it. */
  finish(): Vetted<Reply, Tools>[];
}

/** One change that a repair made. */
export interface Change {
  kind: RepairKind;
  /** A JSON Pointer, or `null` for the name. */
  path: string | null;
  message: string;
}
