// The options of a registry, of a view and of a repair.

import type { List, Optional } from "./json.js";
import type { Api } from "./providers.js";

export type Profile = "mcp" | "platform" | "actions";

export type RepairKind =
  | "name"
  | "syntax"
  | "shape"
  | "type"
  | "key"
  | "enum"
  | "drop_empty"
  | "drop_null"
  | "drop_unknown";

/** The repairs that may be made before a call is judged: none by default. */
export type VetOptions = Optional<{ repair: List<RepairKind> }> | List<RepairKind>;

/** An API, or one mode of an API, with its own rules for names and schemas. */
export type Provider = Api | "openai_strict" | "anthropic_strict" | "gemini_openapi" | "portable";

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
  /** As `names`, and the schemas are listed in that provider's dialect too. */
  provider: Provider;
  /** Whether a literal name may match no tool. By default that is an error. */
  missingOk: boolean;
}>;
