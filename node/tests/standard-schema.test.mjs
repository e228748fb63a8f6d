import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CatalogError, OptionError, Registry } from "toolvet";
import * as v from "valibot";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { thrown } from "./support.mjs";

const WEATHER = {
  Zod: z.object({ city: z.string(), days: z.number().default(1) }),
  ArkType: type({ city: "string", days: "number = 1" }),
  Valibot: toStandardJsonSchema(v.object({ city: v.string(), days: v.optional(v.number(), 1) })),
};

const name = "weather";
const CATALOGS = {
  mcp: (inputSchema) => [{ name, inputSchema }],
  "a set": (inputSchema) => new Set([{ name, inputSchema }]),
  "{ tools }": (inputSchema) => ({ tools: [{ name, inputSchema }] }),
  "a reply": (inputSchema) => ({ jsonrpc: "2.0", result: { tools: [{ name, inputSchema }] } }),
  openai: (parameters) => [{ type: "function", function: { name, parameters } }],
  "beside the wrapper": (parameters) => [{ type: "function", function: { name }, parameters }],
  openai_responses: (parameters) => [{ type: "function", name, parameters }],
  "a namespace": (parameters) => [{ type: "namespace", name: "n", tools: [{ name, parameters }] }],
  anthropic: (input_schema) => [{ name, input_schema }],
  gemini: (parametersJsonSchema) => [{ functionDeclarations: [{ name, parametersJsonSchema }] }],
  "gemini's parameters": (parameters) => [{ functionDeclarations: [{ name, parameters }] }],
  "a gemini tool": (parameters) => ({ function_declarations: [{ name, parameters }] }),
  bedrock: (json) => [{ toolSpec: { name, inputSchema: { json } } }],
};
const LOADERS = {
  new: (catalog) => new Registry(catalog),
  updated: (catalog) => new Registry([]).updated(catalog),
  view: (catalog) => new Registry(catalog).view({ names: "openai" }),
  fromServers: (catalog) => Registry.fromServers({ s: catalog }),
  "fromServers with a Map": (catalog) => Registry.fromServers(new Map([["s", catalog]])),
  "updated servers": (catalog) => Registry.fromServers({}).updated({ s: catalog }),
  "one updated server": (catalog) => Registry.fromServers({}).updated(catalog, { server: "s" }),
  "another updated server": (catalog) => Registry.fromServers({ s: catalog }).updated([], "t"),
};
const HUGE = "100000000000000000001";

for (const [library, schema] of Object.entries(WEATHER)) {
  describe(library, () => {
    for (const [form, catalogOf] of Object.entries(CATALOGS)) {
      test(`a schema loads in the form of ${form}, by every way to load`, () => {
        for (const [way, load] of Object.entries(LOADERS)) {
          const registry = load(catalogOf(schema));
          assert.deepEqual(registry.diagnostics, [], way);
          const [tool] = registry;
          assert.deepEqual(registry.parse(tool.name, { city: "Oslo" }).arguments, { city: "Oslo" });
          assert.deepEqual(pathsOf(registry.diagnose(tool.name, { days: "1" })), [
            "/city",
            "/days",
          ]);
          const call = registry.parse(tool.name, `{"city": "Oslo", "days": ${HUGE}}`);
          assert.equal(call.arguments.days, 1e20, way);
        }
      });
    }
  });
}

function pathsOf(error) {
  return error.issues.map((issue) => issue.path);
}

test("a result is checked against the output side of its schema", () => {
  for (const key of ["outputSchema", "output_schema", "responseJsonSchema", "response"]) {
    const registry = new Registry([{ name, [key]: WEATHER.Zod }]);
    registry.checkResult(name, { city: "Oslo", days: 1 });
    assert.deepEqual(pathsOf(thrown(() => registry.checkResult(name, { city: "" }))), ["/days"]);
  }
});

test("a resource may be a library's schema", () => {
  const resources = new Map([["urn:weather", WEATHER.Zod]]);
  const registry = new Registry([{ name, inputSchema: { $ref: "urn:weather" } }], { resources });
  assert.deepEqual(pathsOf(registry.diagnose(name, {})), ["/city"]);
  const error = thrown(() => new Registry([], { resources: { "urn:at": z.date() } }));
  assert(error instanceof OptionError);
  assert.match(error.message, /^The resource "urn:at" cannot be written as JSON Schema/);
});

test("no transform is applied, and the catalog is not altered", () => {
  const inputSchema = z.object({ level: z.string().transform(Number) });
  const tools = Object.freeze([Object.freeze({ name, inputSchema })]);
  assert.deepEqual(new Registry(tools).parse(name, '{"level": "3"}').arguments, { level: "3" });
});

test("a recursive schema is followed to any depth", () => {
  const tree = z.object({
    get children() {
      return z.array(tree);
    },
  });
  const registry = new Registry([{ name, inputSchema: tree.meta({ id: "Tree" }) }]);
  const error = registry.diagnose(name, { children: [{ children: [{}] }] });
  assert.deepEqual(pathsOf(error), ["/children/0/children/0/children"]);
});

test("each answer has the tool's name", () => {
  const registry = new Registry([{ name: "a.b" }]).view({ names: "openai" });
  const [{ listedName }] = registry;
  for (const args of ["{}", {}]) assert.equal(registry.parse(listedName, args).name, "a.b");
  assert.equal(registry.vet("anthropic", { name: listedName, input: {} }).name, "a.b");
  assert.equal(registry.vet("anthropic", { name: "other", input: {} }).name, null);
  assert.equal(registry.repair(listedName).name, listedName);
});

test("only a typed tool gets a number for an integer beyond 2^53", () => {
  const typed = [{ name, inputSchema: z.object({ list: z.array(z.number()) }) }];
  const untyped = [{ name, inputSchema: { type: "object" } }];
  const text = `{"list": [${HUGE}]}`;
  const firstItems = (registry, name) =>
    [
      registry.parse(name, text),
      registry.parse(name, new TextEncoder().encode(text)),
      registry.parse(name, { list: [BigInt(HUGE)] }),
      registry.repair(name, text),
      registry.vet("openai", { function: { name, arguments: text } }),
    ].map((call) => call.arguments.list[0]);
  const [rounded, exact] = [Array(5).fill(1e20), Array(5).fill(BigInt(HUGE))];

  const registry = Registry.fromServers({ a: typed, b: untyped });
  assert.deepEqual(firstItems(registry, "a__weather"), rounded);
  assert.deepEqual(firstItems(registry, "b__weather"), exact);
  assert.deepEqual(firstItems(registry.updated(untyped, "a"), "a__weather"), exact);
  assert.deepEqual(firstItems(new Registry(typed).updated(untyped), name), exact);
});

test("what `z.toJSONSchema` has written is taken as it is", () => {
  const inputSchema = z.toJSONSchema(z.object({ at: z.date() }), { unrepresentable: "any" });
  inputSchema.title = "Edited";
  const registry = new Registry([{ name, inputSchema }]);
  assert.deepEqual(registry.resolve(name).inputSchema, { ...inputSchema });
  assert.equal(registry.parse(name, `{"at": ${HUGE}}`).arguments.at, BigInt(HUGE));
});

test("a JSON Schema with the key `~standard` is data", () => {
  const inputSchema = { type: "object", "~standard": { jsonSchema: { input: "" } } };
  assert.deepEqual(new Registry([{ name, inputSchema }]).resolve(name).inputSchema, inputSchema);
});

test("a library that writes only draft 7 is read in that draft", () => {
  const input = ({ target }) => {
    assert.equal(target, "draft-07");
    return { type: "object", properties: { pair: { items: [{ type: "string" }] } } };
  };
  const inputSchema = { "~standard": { version: 1, vendor: "old", jsonSchema: { input } } };
  const registry = new Registry([{ name, inputSchema }]);
  assert.deepEqual(registry.diagnostics, []);
  assert.deepEqual(pathsOf(registry.diagnose(name, { pair: [1] })), ["/pair/0"]);
});

const standard = (members) => ({ "~standard": { version: 1, vendor: "own", ...members } });
for (const [what, inputSchema, words] of [
  ["Zod 3", z3.object({}), /is from Zod 3.*Use `zod` 4.2/],
  ["Zod Mini", mini.object({}), /Zod Mini.*z.toJSONSchema\(schema, { io: "input" }\)/],
  ["bare Valibot", v.object({}), /Wrap it in `toStandardJsonSchema`/],
  ["a validator alone", standard({ validate() {} }), /"own".*Standard JSON Schema/],
  ["a date", z.object({ at: z.date() }), /cannot be written as JSON Schema: "Date cannot be/],
  ["Valibot's date", toStandardJsonSchema(v.object({ at: v.date() })), /date.*cannot be converted/],
  [
    "an async converter",
    standard({ jsonSchema: { async input() {} } }),
    /did not return an object/,
  ],
  ["a bare shape", { city: z.string() }, /under "city".*z\.object/],
]) {
  test(`${what} is refused with the tool's name and the cause`, (context) => {
    const tools = [{ name, inputSchema }];
    const error = thrown(() => new Registry(tools));
    assert(error instanceof CatalogError);
    assert.match(error.message, /the input schema of "weather"/);
    assert.match(error.message, words);

    context.mock.method(process, "emitWarning", () => {});
    const joined = Registry.fromServers({ bad: tools, good: [{ name }] });
    assert.equal(joined.size, 1);
    assert.match(joined.diagnostics[0].message, /the input schema of \W*weather/);
  });
}

test("the library's own error is the cause", () => {
  const outputSchema = z.string().transform(Number);
  const error = thrown(() => new Registry([{ name, outputSchema }]));
  assert.match(error.message, /the output schema of "weather"/);
  assert.equal(error.cause.message, "Transforms cannot be represented in JSON Schema");
});
