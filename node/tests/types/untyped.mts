// Catalogs of plain JSON Schema, options and errors.
import toolvet, {
  InvalidArgumentsError,
  InvalidRequestError,
  Registry,
  ToolvetError,
  UnknownToolError,
} from "toolvet";
import type {
  Code,
  DefinitionReason,
  Filter,
  Format,
  Options,
  JsonObject,
  MissReason,
  Parsed,
  Tool,
  ValueReason,
  Vetted,
} from "toolvet";
import { z } from "zod";
import implemented from "../../lib/errors.js";
import { is } from "./assert.cjs";

const registry: Registry = new toolvet.Registry([{ name: "a" }], {
  maxBytes: 1,
  profile: undefined,
});
is<Tool[]>()([...registry]);

const refusal = registry.diagnose("a", {});
if (refusal?.code === "unknown_tool") is<MissReason>()(refusal.reason);
if (refusal?.code === "invalid_arguments") is<ValueReason>()(refusal.reason);
if (refusal) is<Code>()(refusal.code);

try {
  registry.check("a");
} catch (error) {
  if (error instanceof ToolvetError && error.code === "tool_unavailable")
    is<DefinitionReason>()(error.reason);
  if (error instanceof InvalidRequestError && error.code === "unknown_tool")
    is<MissReason>()(error.reason);
  if (error instanceof UnknownToolError) is<"unknown_tool" | "tool_unknown">()(error.code);
  if (error instanceof InvalidArgumentsError) is<ValueReason>()(error.reason);
  // @ts-expect-error: there is no such code.
  if (error instanceof ToolvetError && error.code === "unknown") throw error;
}

const vetted = registry.vet("openai", {}, { repair: ["name"] });
if (vetted.ok) is<Tool>()(vetted.tool);
else is<string>()(vetted.error.hint);
if (!vetted.ok) [{ role: "tool" as const }].push(vetted.reply);

is<Registry>()(registry.updated([], { server: "files" }).updated([], "files"));
// @ts-expect-error: a bare string is not a list.
registry.view({ deny: "a" });
// @ts-expect-error: options are in camelCase.
new Registry([], { max_bytes: 1 });
// @ts-expect-error: a misspelt option is found beside a right one too.
new Registry([], { strict: true, maxByte: 1 });
// @ts-expect-error: so is a misspelt filter.
registry.view({ deny: ["a"], alow: ["b"] });
// @ts-expect-error: there is no such provider.
registry.view({ provider: "openai_lax" });
registry.view({ provider: "gemini_openapi" }).lint({ providers: ["openai_strict", "bedrock"] });
registry.view({ provider: "openai_responses" }).lint({ providers: ["gemini_interactions"] });
is<boolean>()(registry.diff(registry).details[0].breaking);
registry.repair("a", "{}", ["syntax", "shape", "drop_null", "drop_unknown"]);

// A catalog without a library's schema gives the plain `Registry`, however it is written.
const plain = new Registry([{ name: "a", inputSchema: { type: "object" } }]);
const joined = Registry.fromServers(
  { a: [{ name: "b" }], c: new Error(), d: "[]" },
  { separator: "." },
);
is<Registry>()(plain);
is<Registry>()(plain.view({ names: "openai" }).updated([{ name: "b" }]));
is<Registry>()(joined.updated([{ name: "c" }], { server: "a" }).updated({ a: [] }));
is<Registry>()(new Registry(JSON.parse("[]")));
is<Registry>()(Registry.fromFile("tools.json"));
const converted = z.toJSONSchema(z.object({ city: z.string() }), { io: "input" });
for (const each of [plain, new Registry([{ name: "a", inputSchema: converted }])]) {
  const call = each.parse("a", "{}");
  is<string>()(call.tool.name);
  is<JsonObject>()(call.arguments);
}
const handlers: ((call: Parsed | Vetted) => void)[] = [];
handlers[0](plain.repair("a"));
handlers[0](plain.vet("anthropic", {}));
plain.listTools("bedrock") satisfies JsonObject[];
plain.listTools() satisfies JsonObject[];

// The caller may still name a type, or pass a format that is known only when the program runs.
declare const format: Format;
is<{ own: 1 }[]>()(plain.listTools<{ own: 1 }>("openai"));
is<{ own: 1 }>()(plain.resolve("a").definition<{ own: 1 }>({ format: "openai" }));
is<{ own: 1 } | null>()(plain.vetAll<{ own: 1 }>("openai", {})[0].reply);
is<{ own: 1 } | undefined>()(refusal?.render<{ own: 1 }>("openai", "call_1"));
is<JsonObject[]>()(plain.listTools(format));
plain.vet(format, {}).reply.content satisfies string;

export function load<Tools extends object>(
  tools: Tools,
  options?: Options,
  filter?: Filter,
): Registry {
  const loaded = new Registry(tools, options);
  loaded.parse("a").arguments satisfies JsonObject;
  return loaded.view(filter);
}

class Logged extends Registry {
  override check(name: string, args?: unknown) {
    return super.check(name, args);
  }
}
const unknown: unknown = new Logged([], { strict: true });
if (unknown instanceof Registry) is<Registry>()(unknown);

// `Registry` and `Tool` say `@implements`; this holds the errors to their declaration.
export const error: ToolvetError<string, string> = new implemented.ToolvetError();
