// The registry and its tools.

import type { Parsed, Repaired, Stream, Vetted } from "./calls.js";
import type {
  Catalog,
  IsUntyped,
  Named,
  Naming,
  Renames,
  Reply,
  SeparatorOf,
  Servers,
  Signature,
  ToolsOf,
  ToolsOfServer,
  ToolsOfServers,
  ToolsOfUpdate,
  Without,
} from "./catalog.js";
import type { Refusal } from "./errors.js";
import type { JsonObject, List, Optional, Text } from "./json.js";
import type { Filter, Options, Profile, Provider, RepairKind, VetOptions } from "./options.js";
import type { DefaultFormat, DefinitionOf, Format, ReplyOf } from "./providers.js";
import type { Diagnostic, Diff } from "./reports.js";

export const Registry: RegistryConstructor;

/** A class cannot derive its type arguments from those of its constructor, so this is declared apart. */
export interface RegistryConstructor {
  /** Loads a catalog. If its schemas are Zod's or another library's, the answers have their types. */
  new <const C extends Catalog = Catalog>(tools: C): Loaded<C, "__">;
  new <
    const C extends Catalog = Catalog,
    const O extends Options | undefined = Options | undefined,
  >(
    tools: C,
    options?: Exactly<O, Options>,
  ): Loaded<C, SeparatorOf<O>>;
  /** Loads the catalog in a JSON file. The runtime must have a file system. */
  fromFile(path: string | URL, options?: Options): Registry;
  /** Joins the catalogs of several servers, naming each tool `<server><separator><tool>`. */
  fromServers<const S extends Servers, const O extends Options | undefined = undefined>(
    servers: S,
    options?: Exactly<O, Options>,
  ): Joined<S, SeparatorOf<O>>;
  readonly prototype: Registry;
}

/** An immutable set of tools. A method that refuses throws a `Refusal`. */
export interface Registry<
  out Tools extends Signature = Signature,
  out Names extends Naming = Naming,
> extends Iterable<Tool> {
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
  parse<Name extends Text>(name: Name, args?: unknown): Parsed<Named<Tools, Name>>;
  /** A call that passes `check`, made by changes of these kinds: by default, all but the `drop_` ones. */
  repair<Name extends Text>(
    name: Name,
    args?: unknown,
    options?: Optional<{ kinds: List<RepairKind> }> | List<RepairKind>,
  ): Repaired<Named<Tools, Name>, Names["isRenamed"]>;
  /**
   * Checks each tool call in a response as a provider's SDK returns it, after any repairs: none by
   * default. If the output ran out, the call that it ends in is refused as `truncated`.
   */
  vetAll<Own = never, F extends Format = Format>(
    format: F,
    response: Text | object,
    options?: VetOptions,
  ): Vetted<ReplyOf<F, Own>, Tools>[];
  /** `vetAll` for one call, which cannot see why the response ended. */
  vet<Own = never, F extends Format = Format>(
    format: F,
    call: Text | object,
    options?: VetOptions,
  ): Vetted<ReplyOf<F, Own>, Tools>;
  /** `vetAll` for a response that comes as a stream of events. */
  stream<F extends Format>(format: F, options?: VetOptions): Stream<ReplyOf<F>, Tools>;
  /** Checks a value, which may be a string, against the tool's `outputSchema`. */
  checkResult(name: Text, value: unknown): Tool;
  /** Checks JSON text against the tool's `outputSchema`. */
  checkResultJson(name: Text, text: Text): Tool;

  /** The registry as one caller sees it. A view of a view only narrows. */
  view<F extends Filter | undefined = undefined>(
    filter?: Exactly<F, Filter>,
  ): Registry<
    Tools,
    {
      separator: Names["separator"];
      isJoined: Names["isJoined"];
      isRenamed: Names["isRenamed"] | Renames<F>;
    }
  >;
  /** The callable tools, in the order of their real names, in one API's shape: MCP's by default. */
  listTools<Own = never, F extends Format = DefaultFormat<Own>>(
    format?: F | Optional<{ format: F }>,
  ): DefinitionOf<F, Own>[];
  /** A registry of a newer catalog, with this one's options and filters. */
  updated<const C extends Catalog | Servers>(tools: C): RegistryOf<ToolsOfUpdate<C, Names>, Names>;
  /** The same, where `tools` replaces the catalog of one joined server and the others stay. */
  updated<const C extends Reply, Server extends string>(
    tools: C,
    options: Server | { server: Server },
  ): RegistryOf<Without<Tools, Server> | ToolsOfServer<C, Server, Names["separator"]>, Names>;
  /** Either of the above, if only the running program knows which. The tools lose their types. */
  updated(tools: Reply, options?: string | Optional<{ server: string }>): Registry;
  /** What has changed from this registry to `newer`. */
  diff(newer: Registry): Diff;
  /** `diagnostics`, and the names and misspelt keywords that invite trouble, or that these providers reject. */
  lint(options?: Optional<{ providers: List<Provider> }>): Diagnostic[];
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
export class Tool<Name extends string = string> {
  private constructor();
  /** The real name, server included. */
  readonly name: Name;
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
  definition<Own = never, F extends Format = DefaultFormat<Own>>(
    format?: F | Optional<{ format: F }>,
  ): DefinitionOf<F, Own>;
  /** Whether the definitions are the same. */
  equals(other: Tool): boolean;
}

type Loaded<C, Separator extends string> = RegistryOf<
  ToolsOf<C, Separator>,
  { separator: Separator; isJoined: false; isRenamed: false }
>;

type Joined<S, Separator extends string> = RegistryOf<
  ToolsOfServers<S, Separator>,
  { separator: Separator; isJoined: true; isRenamed: false }
>;

/** A catalog with no typed schema gives the plain `Registry`, in which any name is a `string`. */
type RegistryOf<Tools, Names extends Naming> =
  IsUntyped<Tools> extends true ? Registry : Registry<Extract<Tools, Signature>, Names>;

/** Options whose type is inferred. TypeScript would not look for a misspelt key in those. */
type Exactly<Given, Known> = Given & { [Key in Exclude<keyof Given, keyof Known>]: never };

export {};
