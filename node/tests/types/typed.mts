// Catalogs with the schemas of Zod, ArkType and Valibot.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { Registry, type Json, type JsonObject, type Options, type Vetted } from "toolvet";
import { Registry as WasmRegistry } from "toolvet/wasm";
import * as v from "valibot";
import { z } from "zod";
import { is } from "./assert.cjs";

declare const text: string;
declare const dynamic: { name: string; inputSchema: object }[];

const weather = z.object({ city: z.string(), days: z.int().default(1) });
const volume = z.object({ level: z.string().transform(Number) });
type Weather = { city: string; days?: number };
type Volume = { level: string };

const tools = [
  { name: "weather", inputSchema: weather, outputSchema: volume },
  { name: "volume", inputSchema: volume },
  { name: "plain", inputSchema: { type: "object" } },
] as const;
const registry = new Registry(tools);

// Each answer narrows by its name, to the input type: no default or transform is applied.
const stream = registry.stream("openai", { repair: ["type"] });
const vetted = [registry.vet("openai", {}), ...registry.vetAll("openai", {}), ...stream.finish()];
for (const call of [registry.parse(text, text), registry.repair(text, text), ...vetted]) {
  if (call.name === "weather") is<Weather>()(call.arguments);
  else if (call.name === "volume") is<Volume>()(call.arguments);
  else if (call.name === "plain") is<JsonObject>()(call.arguments);
  else is<false>()(call.ok);
  // @ts-expect-error: there is no such tool.
  if (call.name === "wether") break;
  // @ts-expect-error: the tool is not known yet.
  is<string>()(call.arguments?.city);
}
is<false>()(stream.feed({})[0].ok);
is<Weather>()(registry.parse("weather", text).arguments);
is<"volume">()(registry.repair("volume", text).tool.name);
is<"weather" | "volume" | "plain">()(registry.repair("Weather", text).name);
is<"weather" | "volume" | "plain">()(registry.parse(new Uint8Array(), text).name);
is<Weather>()(new WasmRegistry(tools).parse("weather").arguments);

// Code that takes any registry, or any answer, takes a typed one.
registry satisfies Registry;
registry.diff(registry.view({ provider: "openai" }));
vetted satisfies Vetted[];

// Every form of a definition and of a catalog.
const mixed = new Registry({
  result: {
    tools: [
      { type: "function", function: { name: "chat", parameters: weather } },
      { type: "function", name: "responses", parameters: weather },
      { type: "namespace", name: "crm", tools: [{ name: "find", parameters: weather }] },
      { name: "anthropic", input_schema: weather },
      { functionDeclarations: [{ name: "gemini", parametersJsonSchema: weather }] },
      { toolSpec: { name: "bedrock", inputSchema: { json: weather } } },
    ],
  },
});
is<"chat" | "responses" | "crm__find" | "anthropic" | "gemini" | "bedrock">()(
  mixed.parse(text).name,
);
is<Weather>()(mixed.parse(text).arguments);
is<Weather>()(new Registry({ tools }).parse("weather").arguments);
is<Weather>()(new Registry(new Set(tools)).parse("weather").arguments);

// Other libraries.
const others = new Registry([
  { name: "ark", inputSchema: type({ level: "string.numeric.parse", "at?": "Date" }) },
  {
    name: "valibot",
    inputSchema: toStandardJsonSchema(
      v.object({ city: v.string(), days: v.optional(v.number(), 1) }),
    ),
  },
]);
is<{ level: string; at?: Json }>()(others.parse("ark").arguments);
is<Weather>()(others.parse("valibot").arguments);

// Schemas of every build.
const tree = z.object({
  label: z.string().nullable(),
  get children() {
    return z.array(tree).optional();
  },
});
const odd = new Registry([
  { name: "tree", inputSchema: tree },
  { name: "none", inputSchema: z.object({}) },
  { name: "loose", inputSchema: z.looseObject({ id: z.string() }) },
  {
    name: "values",
    inputSchema: z.object({
      any: z.json(),
      count: z.coerce.number(),
      at: z.tuple([z.number(), z.string()]),
      map: z.record(z.string(), z.boolean()),
    }),
  },
  {
    name: "union",
    inputSchema: z.discriminatedUnion("by", [
      z.object({ by: z.literal("id"), id: z.int() }),
      z.object({ by: z.literal("name"), name: z.string() }),
    ]),
  },
]);
odd satisfies Registry;
is<string | null | undefined>()(odd.parse("tree").arguments.children?.[0].children?.[0].label);
is<string>()(odd.parse("loose").arguments.id);
is<"none">()(odd.parse("none").name);
const values = odd.parse("values").arguments;
values.any satisfies Json;
is<Json>()(values.count);
is<[number, string]>()(values.at);
is<Record<string, boolean>>()(values.map);
const union = odd.parse("union").arguments;
if (union.by === "id") is<number>()(union.id);

interface Node {
  next?: Node | undefined;
  tags: readonly string[];
}
declare const [node, anySchema]: [z.ZodType<Node, Node>, z.ZodType];
const vague = new Registry([
  { name: "node", inputSchema: node },
  { name: "object", inputSchema: type({ id: "string", meta: "object" }) },
  { name: "unknown", inputSchema: anySchema },
]);
is<string[] | undefined>()(vague.parse("node").arguments.next?.next?.tags);
is<{ id: string; meta: Json }>()(vague.parse("object").arguments);
is<JsonObject>()(vague.parse("unknown").arguments);

// A name that is only a `string` may belong to any of the tools that have one.
const widened = [
  { name: "weather", inputSchema: weather },
  { name: "volume", inputSchema: volume },
];
is<Weather | Volume>()(new Registry(widened).parse("weather").arguments);
const partly = new Registry([...tools, ...dynamic]);
is<Weather>()(partly.parse("weather").arguments);
is<string>()(partly.parse(text).name);

// A view keeps the types. `repair` gives the listed name, which a provider's rules may change.
is<"weather">()(registry.view({ deny: ["volume"] }).repair("weather").name);
const strict = registry.view({ provider: "openai_strict" }).view();
is<string>()(strict.repair(text).name);
is<"weather" | "volume" | "plain">()(strict.parse(text).name);
is<Weather>()(strict.parse("weather").arguments);

// An update has the types of its own catalog.
is<Volume>()(registry.updated([{ name: "weather", inputSchema: volume }]).parse(text).arguments);
is<Registry>()(registry.updated(text));
is<Weather>()(new Registry([]).updated(tools).parse("weather").arguments);

// Servers.
const read = [{ name: "read", inputSchema: weather }] as const;
const write = [{ name: "write", inputSchema: volume }] as const;
const joined = Registry.fromServers({ a: read, b: { tools: write }, remote: text });
const call = joined.parse(text);
is<"a__read" | "b__write" | `remote__${string}`>()(call.name);
if (call.name === "a__read") is<Weather>()(call.arguments);
is<"a__write" | "b__write" | `remote__${string}`>()(
  joined.updated(write, { server: "a" }).parse(text).name,
);
is<"tools__read">()(joined.updated({ tools: read }).parse(text).name);
is<Registry>()(joined.updated(read, { server: text as string | undefined }));
is<"a.read">()(Registry.fromServers({ a: read }, { separator: "." }).parse(text).name);
is<"a__read">()(Registry.fromServers(new Map([["a", read]] as const)).parse(text).name);
is<`a${string}read`>()(Registry.fromServers({ a: read }, {} as Options).parse(text).name);
const platform = Registry.fromServers({ a: read, a_b: read }, { profile: "platform" });
is<"a_write" | "a_b_read">()(platform.updated(write, "a").parse(text).name);
is<"a_read" | "a_b_read" | `${string}_write`>()(platform.updated(write, text).parse(text).name);
