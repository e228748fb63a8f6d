// Reads the names of tools, and the types of their arguments, from the type of a catalog.
// ../lib/definitions.js finds the same schemas when the program runs.

import type { Json, JsonObject, List, Text } from "./json.js";

/**
 * A list of definitions, `{ tools }`, a whole `tools/list` reply, or the JSON text of one. A schema
 * in it is a JSON Schema, or a Standard JSON Schema such as Zod 4's.
 */
export type Catalog = Text | object;
/** Each server's catalog under its name, or the JSON text of that. */
export type Servers = Text | Readonly<Record<string, Reply>> | ReadonlyMap<string, Reply>;
/** One server's catalog, or what came instead. Anything but a catalog disables that server. */
export type Reply = Catalog | Error | null | undefined;

/** What is known of one tool at compile time. A registry's tools are a union of these. */
export interface Signature {
  /** The real name, server included. */
  name: string;
  arguments: JsonObject;
  /** The joined server that the tool came from. */
  server?: string;
}

/** How a registry names its tools, which the types of `updated` and `repair` depend on. */
export interface Naming {
  separator: string;
  /** Whether it was made by `fromServers`. */
  isJoined: boolean;
  /** Whether it is a view that lists its tools under a provider's safe names. */
  isRenamed: boolean;
}

// The tools of a catalog

export type ToolsOf<C, Separator extends string> =
  IsAny<C> extends true
    ? Untyped
    : C extends List<infer Entry>
      ? ToolsOfEntry<Entry, Separator>
      : C extends Wrapper<infer Entry> | { result: Wrapper<infer Entry> }
        ? ToolsOfEntry<Entry, Separator>
        : Untyped;

export type ToolsOfServers<S, Separator extends string> =
  IsAny<S> extends true
    ? Untyped
    : S extends Text
      ? Untyped
      : S extends ReadonlyMap<infer Server extends string, infer C>
        ? ToolsOfServer<C, Server, Separator>
        : keyof S extends never
          ? Untyped
          : {
              [Server in keyof S]-?: ToolsOfServer<
                S[Server],
                `${Server & (string | number)}`,
                Separator
              >;
            }[keyof S];

export type ToolsOfServer<
  C,
  Server extends string,
  Separator extends string,
> = Server extends unknown
  ? Prefixed<
      ToolsOf<Exclude<C, Error | null | undefined>, Separator>,
      `${Server}${Separator}`,
      Server
    >
  : never;

export type ToolsOfUpdate<C, Names extends Naming> = Names["isJoined"] extends false
  ? ToolsOf<C, Names["separator"]>
  : Names["isJoined"] extends true
    ? ToolsOfServers<C, Names["separator"]>
    : C extends List<unknown>
      ? ToolsOf<C, Names["separator"]>
      : Untyped;

/** An entry is a definition, or a group of them: a namespace of OpenAI's, or a tool of Gemini's. */
type ToolsOfEntry<Entry, Separator extends string> =
  IsAny<Entry> extends true
    ? Untyped
    : Entry extends { name: infer Namespace extends string; tools: List<infer Member> }
      ? Prefixed<ToolOf<Member>, `${Namespace}${Separator}`>
      : Entry extends Wrapper<infer Member>
        ? ToolOf<Member>
        : ToolOf<Entry>;

type ToolOf<Definition> =
  IsAny<Definition> extends true
    ? Untyped
    : Definition extends { function: infer Inner extends object }
      ? ToolOfFields<Inner, SchemaOf<Inner>>
      : Definition extends { toolSpec: infer Inner extends object }
        ? ToolOfFields<Inner, Unwrapped<SchemaOf<Inner>>>
        : ToolOfFields<Definition, SchemaOf<Definition>>;

type ToolOfFields<Fields, Schema> = Fields extends { name: infer Name extends string }
  ? Name extends unknown
    ? { name: Name; arguments: [Schema] extends [never] ? JsonObject : ArgumentsOf<Schema> }
    : never
  : Untyped;

type SchemaOf<Fields> = {
  [Key in SchemaKey]: Fields extends Record<Key, infer Schema> ? Schema : never;
}[SchemaKey];
type SchemaKey =
  "inputSchema" | "input_schema" | "parameters" | "parametersJsonSchema" | "parameters_json_schema";
type Unwrapped<Schema> = Schema extends { "~standard": unknown }
  ? Schema
  : Schema extends { json: infer Inner }
    ? Inner
    : Schema;

type Wrapper<Item> =
  | { tools: readonly Item[] }
  | { functionDeclarations: readonly Item[] }
  | { function_declarations: readonly Item[] };

type Prefixed<Tools, Prefix extends string, Server = never> = Tools extends {
  name: infer Name extends string;
  arguments: infer Arguments;
}
  ? [Server] extends [never]
    ? { name: `${Prefix}${Name}`; arguments: Arguments }
    : { name: `${Prefix}${Name}`; arguments: Arguments; server: Server }
  : never;

// The arguments of a tool

/**
 * toolvet applies no defaults and no transforms, so the arguments have the schema's input type. What
 * `z.toJSONSchema` returns has `~standard` too, but is taken as the JSON Schema that it is.
 */
type ArgumentsOf<Schema> = Schema extends { readonly "~standard": { readonly types?: infer Types } }
  ? "$schema" extends keyof Schema
    ? JsonObject
    : NonNullable<Types> extends { readonly input: infer Input }
      ? AsObject<AsJson<Input>>
      : JsonObject
  : JsonObject;

type AsObject<T> =
  IsAny<T> extends true
    ? JsonObject
    : [Extract<T, JsonObject>] extends [never]
      ? JsonObject
      : Extract<T, JsonObject>;

/** A library may let any value through for a type that JSON does not have, such as `Date`. */
type AsJson<T> =
  IsAny<T> extends true
    ? T
    : T extends bigint
      ? Json
      : T extends null | undefined | boolean | number | string
        ? Exclude<T, undefined>
        : T extends readonly unknown[]
          ? AsJsonArray<T>
          : T extends object
            ? T extends NotJson
              ? Json
              : keyof T extends never
                ? Json
                : { -readonly [Key in keyof T]: AsJson<T[Key]> }
            : Json;

/** An array's items are resolved lazily only in the form `X[]`, which a recursive type needs. */
type AsJsonArray<T extends readonly unknown[]> = T[number][] extends T
  ? AsJson<T[number]>[]
  : { -readonly [Index in keyof T]: AsJson<T[Index]> };

type NotJson =
  | Date
  | RegExp
  | URL
  | Promise<unknown>
  | Iterable<unknown>
  | { arrayBuffer(): unknown }
  | ((...args: never) => unknown);

// Changes to a registry's tools

/** The tool of this name. Any other name may reach any tool, as a safe name or through a repair. */
export type Named<Tools extends Signature, Name> =
  IsUntyped<Tools> extends true
    ? Tools
    : Name extends unknown
      ? [Extract<Tools, { name: Name }>] extends [never]
        ? Tools
        : Extract<Tools, { name: Name }>
      : never;

/** The tools that stay when one server's catalog is replaced. */
export type Without<Tools, Server extends string> = Tools extends {
  server: infer Own extends string;
}
  ? [Server, IsLiteral<Own>] extends [Own, true]
    ? never
    : Tools
  : Tools;

export type SeparatorOf<Options> = Options extends { separator: infer Separator extends string }
  ? Separator
  : "separator" extends keyof Options
    ? string
    : ProfileSeparator<"profile" extends keyof Options ? Options["profile"] : undefined>;

type ProfileSeparator<Profile> = Profile extends "platform"
  ? "_"
  : Profile extends "actions"
    ? "."
    : "__";

/** `true` if a view with this filter may list its tools under other names. */
export type Renames<Filter> = Filter extends unknown
  ? keyof Filter & ("names" | "provider") extends never
    ? never
    : true
  : never;

/** Whether no tool has a typed schema. */
export type IsUntyped<Tools> = [Typed<Tools>] extends [never] ? true : false;

type Typed<Tools> = Tools extends { arguments: infer Arguments }
  ? [JsonObject, string] extends [Arguments, keyof Arguments]
    ? never
    : Tools
  : never;

type Untyped = { name: string; arguments: JsonObject };
type IsAny<T> = 0 extends 1 & T ? true : false;
type IsLiteral<Text extends string> =
  Record<never, never> extends Record<Text, unknown> ? false : true;

export {};
