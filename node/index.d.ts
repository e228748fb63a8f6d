/** Resolves tool names, checks arguments, and refuses with errors that can be fixed in one try. */

export const VERSION: string;

/** A name or JSON text. Bytes are UTF-8. */
export type Text = string | Uint8Array;

/** JSON data. An integer beyond `Number.MAX_SAFE_INTEGER` is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** A list of definitions, `{ tools }`, a whole `tools/list` reply, or the JSON text of one. */
export type Catalog = Text | object;
/** Each server's catalog under its name, or the JSON text of that. */
export type Servers = Text | Readonly<Record<string, Reply>> | ReadonlyMap<string, Reply>;
/** One server's catalog, or what came instead. Anything but a catalog disables that server. */
export type Reply = Catalog | Error | null | undefined;

export type Profile = "mcp" | "platform" | "actions";
export type Api =
  | "mcp"
  | "openai"
  | "openai_responses"
  | "anthropic"
  | "gemini"
  | "gemini_interactions"
  | "bedrock";
/** A shape of tool definitions, of calls, and of the replies to them. */
export type Format = Api | "http";
export type Envelope = Format;
export type RepairKind = "name" | "type" | "key" | "enum" | "drop_empty";
export type CallId = string | number | bigint | null | undefined;
export type List<T> = readonly T[] | ReadonlySet<T>;

/** Each member may also be `undefined` or `null`, which is its default. */
type Optional<T> = { [K in keyof T]?: T[K] | null | undefined };

export type Options = Optional<{
  /** The grammar of names, the spelling of codes, and the HTTP envelope. `"mcp"` by default. */
  profile: Profile;
  /** What becomes of a key that the schema does not declare. `"refuse"` by default. */
  undeclared: "refuse" | "near_miss" | "allow";
  /** Root keys that clients add by themselves, which the `undeclared` rule passes over. */
  ignoreKeys: List<string>;
  /** Joins a server's name to a tool's: `__`, or `_` under `platform` and `.` under `actions`. */
  separator: string;
  /** The websites, connectors or servers that names may begin with. Any, by default. */
  prefixes: List<string>;
  /** The name that profile `actions` shows as an example. */
  exampleTool: string;
  /** The base of `doc_url` under profile `actions`. */
  docsUrl: string;
  /** Whether `format` is asserted. By default it is not. */
  formats: boolean;
  /** The schema that each URI in a `$ref` leads to. Nothing is ever fetched. */
  resources: Readonly<Record<string, unknown>> | ReadonlyMap<string, unknown>;
  /** Whether an unusable definition fails the load. By default it disables that tool alone. */
  strict: boolean;
  /** The most bytes of arguments or of a result: 16 MiB by default. */
  maxBytes: number;
  /** The most levels of nesting: 64 by default, and at most 256. */
  maxDepth: number;
  /** The most values at any depth: 250,000 by default. */
  maxValues: number;
}>;

/** Each list holds real names, or globs with `*` and `?`. */
export type Filter = {
  /** Only these are offered. An empty list allows nothing; `null` or `undefined` is an error. */
  allow?: List<string>;
} & Optional<{
  /** These are not offered. A tool of a server is also matched by its own name. */
  deny: List<string>;
  /** These are not offered, and profile `platform` says that they are for members. */
  memberOnly: List<string>;
  /** The view lists its tools, and resolves them, under names that this provider accepts. */
  names: Api | "portable";
  /** Whether a literal name may match no tool. By default that is an error. */
  missingOk: boolean;
}>;

/** An immutable set of tools. A method that refuses throws a {@link Refusal}. */
export class Registry implements Iterable<Tool> {
  constructor(tools: Catalog, options?: Options);
  /** Loads the catalog in a JSON file. */
  static fromFile(path: string | URL, options?: Options): Registry;
  /** Joins the catalogs of several servers, naming each tool `<server><separator><tool>`. */
  static fromServers(servers: Servers, options?: Options): Registry;

  /** The tool of exactly this name. */
  resolve(name: Text): Tool;
  /**
   * The tool, if the call may run. A string or a `Uint8Array` is JSON text, and anything else is a
   * value. `undefined`, `null` and blank text mean `{}`.
   */
  check(name: Text, args?: unknown): Tool;
  /** The error that `check` would throw, or `null`. */
  diagnose(name: Text, args?: unknown): Refusal | null;
  /** `check`, and a copy of the value that was checked. */
  parse(name: Text, args?: unknown): Parsed;
  /** A call that passes `check`, made by changes of these kinds: all but `drop_empty` by default. */
  repair(
    name: Text,
    args?: unknown,
    options?: Optional<{ kinds: List<RepairKind> }> | List<RepairKind>,
  ): Repaired;
  /**
   * Checks each tool call in a response as a provider's SDK returns it, after any repairs: none by
   * default. If the output ran out, the call that it ends in is refused as `truncated`.
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- each SDK has its own reply type
  vetAll<Reply = any>(
    format: Format,
    response: Text | object,
    options?: Optional<{ repair: List<RepairKind> }> | List<RepairKind>,
  ): Vetted<Reply>[];
  /** `vetAll` for one call, which cannot see why the response ended. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- each SDK has its own reply type
  vet<Reply = any>(
    format: Envelope,
    call: Text | object,
    options?: Optional<{ repair: List<RepairKind> }> | List<RepairKind>,
  ): Vetted<Reply>;
  /** Checks a value, which may be a string, against the tool's `outputSchema`. */
  checkResult(name: Text, value: unknown): Tool;
  /** Checks JSON text against the tool's `outputSchema`. */
  checkResultJson(name: Text, text: Text): Tool;

  /** The registry as one caller sees it. A view of a view only narrows. */
  view(filter?: Filter): Registry;
  /** The callable tools, in the order of their real names, in one API's shape: MCP's by default. */
  listTools<Definition = JsonObject>(format?: Format | Optional<{ format: Format }>): Definition[];
  /** A registry of a newer catalog, with this one's options and filters. */
  updated(tools: Catalog | Servers): Registry;
  /** The same, where `tools` replaces the catalog of one joined server and the others stay. */
  updated(tools: Reply, options?: string | Optional<{ server: string }>): Registry;
  /** What has changed from this registry to `newer`. */
  diff(newer: Registry): Diff;
  /** `diagnostics`, and the names and misspelt keywords that invite trouble. */
  lint(): Diagnostic[];
  /** A digest of the callable tools that ignores order and spacing. */
  get fingerprint(): string;
  /** What loading found. */
  get diagnostics(): Diagnostic[];
  get profile(): Profile;
  /** How many tools can be called. */
  get size(): number;
  /** Whether a tool of this name can be called. */
  has(name: unknown): boolean;
  /** The callable tools, in the order of their real names. */
  [Symbol.iterator](): IterableIterator<Tool>;
}

/** A tool of a registry, which hands out the same object each time. */
export class Tool {
  private constructor();
  /** The real name, server included. */
  readonly name: string;
  /** The name by which the view that gave out this tool knows it. */
  readonly listedName: string;
  /** The server, or the namespace, that the tool belongs to. */
  readonly server: string | null;
  /** The name that its server knows it by. */
  readonly localName: string;
  get description(): string | null;
  /** The schema that arguments are checked against. */
  get inputSchema(): JsonObject;
  /** The schema that results are checked against, if there is a usable one. */
  get outputSchema(): JsonObject | boolean | null;
  /** SHA-256, in hex, of the definition. Key order and spacing do not count. */
  get fingerprint(): string;
  /** The definition as `Registry.listTools` writes it. */
  definition<Definition = JsonObject>(format?: Format | Optional<{ format: Format }>): Definition;
  /** Whether the definitions are the same. */
  equals(other: Tool): boolean;
}

/** A call that passed, and the value that was checked. */
export interface Parsed {
  tool: Tool;
  arguments: JsonObject;
}

/** A call that passes `check`, and what was changed to make it so. */
export interface Repaired extends Parsed {
  /** The tool's name in the registry that made the repair. */
  name: string;
  changes: Change[];
}

/** What to do with a provider's tool call: run `tool` with `arguments`, or send `reply` back. */
export type Vetted<Reply = JsonObject> = {
  /** The call's id, or `null` if it has none. */
  id: string | number | bigint | null;
} & (
  | { ok: true; tool: Tool; arguments: JsonObject; changes: Change[]; error: null; reply: null }
  | { ok: false; tool: null; arguments: null; changes: []; error: Refusal; reply: Reply }
);

/** One change that a repair made. */
export interface Change {
  kind: RepairKind;
  /** A JSON Pointer, or `null` for the name. */
  path: string | null;
  message: string;
}

/** How the callable tools of two registries differ, as sorted lists of real names. */
export interface Diff {
  added: string[];
  removed: string[];
  changed: string[];
}

/** One finding about a catalog. */
export interface Diagnostic {
  tool: string | null;
  severity: "error" | "warning";
  code: string;
  /** A JSON Pointer into the definition, in its MCP form. */
  path: string;
  message: string;
}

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
  render<Reply = JsonObject>(format: Envelope, options?: { id?: CallId } | CallId): Reply;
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
