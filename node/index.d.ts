/** Resolves tool names, checks arguments, and refuses with errors that can be fixed in one try. */

export const VERSION: string;

export type * from "./types/calls.js";
export type { Catalog, Naming, Reply, Servers, Signature } from "./types/catalog.js";
export * from "./types/errors.js";
export type { Json, JsonObject, List, Text } from "./types/json.js";
export type * from "./types/options.js";
export type {
  Api,
  CallId,
  Definitions,
  Envelope,
  Format,
  InputSchema,
  JsonSchema,
  JsonSchemaValue,
  Replies,
} from "./types/providers.js";
export * from "./types/registry.js";
export type * from "./types/reports.js";
