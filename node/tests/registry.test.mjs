// What is JavaScript's own in the registry. The conformance cases have the engine's answers.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { CatalogError, OptionError, Registry, Tool } from "toolvet";
import { TOOLS, inProcess, thrown } from "./support.mjs";

const registry = new Registry(TOOLS);
const names = (tools) => Array.from(tools, (tool) => tool.listedName);

test("a catalog is data, text, bytes or a file", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "toolvet-é-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const text = JSON.stringify({ tools: TOOLS }, null, 2);
  writeFileSync(join(folder, "tools.json"), `\ufeff${text.replaceAll("\n", "\r\n")}`);
  const same = [
    { tools: TOOLS, nextCursor: undefined },
    text,
    Buffer.from(text),
    new Set(TOOLS),
  ].map((tools) => new Registry(tools));
  for (const other of [...same, Registry.fromFile(join(folder, "tools.json"))]) {
    assert.equal(other.fingerprint, registry.fingerprint);
  }
  assert.throws(() => Registry.fromFile(join(folder, "absent.json")), { code: "ENOENT" });
});

test("servers are an object or a Map, of catalogs in any form", () => {
  const servers = {
    a: [TOOLS[0]],
    b: JSON.stringify([TOOLS[0]]),
    c: Buffer.from(JSON.stringify([TOOLS[0]])),
  };
  for (const given of [servers, new Map(Object.entries(servers))]) {
    assert.deepEqual(names(Registry.fromServers(given, { separator: "-" })), [
      "a-any",
      "b-any",
      "c-any",
    ]);
  }
});

test("a catalog that JSON would change is refused, with the cause", () => {
  class ZodObject {}
  const cycle = { name: "a" };
  cycle.inputSchema = cycle;
  let doubled = ["x".repeat(1 << 20)];
  for (let level = 0; level < 60; level++) doubled = [doubled, doubled];
  const cases = [
    [[{ name: "a", inputSchema: new ZodObject() }], /ZodObject at "0.inputSchema".*toJSONSchema/],
    [[{ name: "a", run() {} }], /type function at "0.run"/],
    [[cycle], /contains itself/],
    [doubled, /over the limit/],
    [undefined, /type undefined/],
  ];
  for (const [catalog, cause] of cases) {
    const error = thrown(() => new Registry(catalog));
    assert(error instanceof CatalogError);
    assert.match(error.message, cause);
  }
});

test("a schema that cannot be read disables its own tool, with one warning", () => {
  const run = inProcess((require) => {
    let deep = {};
    for (let level = 0; level < 100_000; level++) deep = { not: deep };
    const schemas = { deep, fine: {}, half: { title: "\ud800" }, nan: { maximum: NaN } };
    const tools = Object.entries(schemas).map(([name, inputSchema]) => ({ name, inputSchema }));
    const registry = new (require("toolvet").Registry)(tools);
    console.log([...registry.view().updated(tools)].map((tool) => tool.name).join());
  });
  assert.equal(run.stdout, "fine", run.stderr);
  assert.equal(run.stderr.match(/DisabledToolWarning: 3 tools are disabled/g).length, 1);
});

test("a wrong option, filter or format is an OptionError", () => {
  const mistakes = [
    () => new Registry(TOOLS, { maxByte: 1 }),
    () => new Registry(TOOLS, { maxBytes: NaN }),
    () => new Registry(TOOLS, "platform"),
    () => new Registry(TOOLS).updated(TOOLS, { server: 1 }),
    () => new Registry(TOOLS).updated(TOOLS, { sever: "a" }),
    () => registry.view({ deny: "any" }),
    () => registry.view({ deny: ["anny"] }),
    () => registry.view({ denied: ["any"] }),
    () => registry.view({ memberOnly: ["any"], member_only: [] }),
    () => registry.view(Object.create({ deny: ["any"] })),
    () => registry.view(["any"]),
    () => registry.repair("any", {}, { kinds: "name" }),
    () => registry.repair("any", {}, { kind: ["name"] }),
    () => registry.vet("openai", { name: "any" }, { repair: ["typo"] }),
    () => registry.vet("claude", { name: "any" }),
    () => registry.listTools("claude"),
  ];
  for (const mistake of mistakes) assert.throws(mistake, OptionError, String(mistake));
});

test("a name that is not text is a TypeError", () => {
  for (const name of [undefined, null, 1, {}, ["any"], new Uint16Array(1)]) {
    assert.throws(() => registry.check(name, {}), TypeError);
    assert.equal(registry.has(name), false);
  }
});

test("what every object inherits is an ordinary name and an ordinary key", () => {
  for (const name of ["constructor", "__proto__", "toString"]) {
    assert.equal(registry.diagnose(name).code, "unknown_tool");
    const inputSchema = { properties: { [name]: { type: "integer" } }, required: [name] };
    const own = new Registry([{ name, inputSchema }]);
    assert.deepEqual(own.resolve(name).inputSchema.properties, inputSchema.properties);
    assert.equal(own.check(name, { [name]: 1 }).name, name);
    assert.equal(own.diagnose(name, {}).issues[0].keyword, "required");
    assert.deepEqual(names(Registry.fromServers({ [name]: [TOOLS[0]] })), [`${name}__any`]);
  }
});

test("a tool is one frozen object, in views too", () => {
  const tool = registry.resolve("get.weather");
  assert(tool instanceof Tool && Object.isFrozen(tool));
  assert.equal(registry.check(Buffer.from(tool.name), { city: "Oslo" }), tool);
  assert.equal(registry.view({ deny: new Set(["any"]) }).resolve(tool.name), tool);
  // MCP lists only an output schema that is an object's.
  assert.deepEqual({ ...tool.definition(), outputSchema: tool.outputSchema }, TOOLS[1]);
  assert.equal(tool.definition().outputSchema, undefined);
  assert.deepEqual(tool.definition({ format: "openai" }), registry.listTools("openai")[1]);

  const [, safe] = registry.view({ names: "openai" });
  assert.match(safe.listedName, /^get_weather/);
  assert(safe.equals(tool) && !safe.equals(registry.resolve("any")));
  assert.equal(tool.listedName, "get.weather");
});

test("vet takes an SDK's object, and repairs only when asked", () => {
  const call = {
    id: "1",
    type: "function",
    function: { name: "get.weather", arguments: '{"city":"Oslo","days":"2"}' },
  };
  const refused = registry.vet("openai", call);
  assert.deepEqual(
    [refused.ok, refused.reply],
    [false, refused.error.render("openai", { id: "1" })],
  );
  const repaired = registry.vet("openai", call, { repair: ["type"] });
  assert.deepEqual([repaired.ok, repaired.arguments], [true, { city: "Oslo", days: 2 }]);
});

test("vetAll answers an SDK's object as it does its text", () => {
  const call = (id, name, text) => ({ id, type: "function", function: { name, arguments: text } });
  const sound = [call("é\n", "any", '{"a":"[0]"}'), call(7, "get.weather", { city: "Oslo" })];
  const many = Array.from({ length: 3000 }, (_, id) => call(id, "any", `{"id":${id}}`));
  const others = ["[0]", [0], "", " {}", "{", null].map((text) => call("x", "any", text));
  for (const calls of [sound, many, ...others.map((other) => [...sound, other])]) {
    for (const finish_reason of ["tool_calls", "length", null]) {
      const response = { choices: [{ finish_reason, message: { tool_calls: calls } }] };
      const answers = registry.vetAll("openai", response);
      assert.deepEqual(answers, registry.vetAll("openai", JSON.stringify(response)));
      assert.equal(answers.length, calls.length);
    }
  }
});

test("vet gives a copy of the arguments that it has checked", () => {
  const input = { list: [{ a: 1 }] };
  const call = registry.vet("anthropic", { type: "tool_use", id: "a", name: "any", input });
  input.list[0].a = 2;
  assert.deepEqual(call.arguments, { list: [{ a: 1 }] });
});

test("a subclass is a registry", () => {
  class Mine extends Registry {}
  assert.equal(new Mine(TOOLS).check("any").name, "any");
});

test("an allow that a lookup has not found opens nothing", () => {
  const registry = new Registry([{ name: "t" }]);
  for (const allow of [undefined, null]) {
    assert.throws(() => registry.view({ allow }), { code: "invalid_option" });
  }
  assert.equal(registry.view({ deny: undefined }).size, 1);
});

test("vetAll reads an SDK's own classes, and the text that it has completed", () => {
  const registry = new Registry([{ name: "t", inputSchema: { properties: { n: {} } } }]);
  class GenerateContentResponse {
    candidates = [{ content: { parts: [{ functionCall: { name: "t", args: { n: 1 } } }] } }];
    sdkHttpResponse = { headers: new Headers(), json() {} };
  }
  const [call] = registry.vetAll("gemini", new GenerateContentResponse());
  assert.deepEqual([call.ok, call.id, call.arguments], [true, null, { n: 1 }]);

  const block = { type: "tool_use", id: "a", name: "t", input: { n: 1 } };
  Object.defineProperty(block, "__json_buf", { value: '{"n": 1', enumerable: false });
  assert.equal(registry.vet("anthropic", block).error.reason, "truncated");
  assert.throws(() => registry.vet("anthropic", { ...block, input: { n: new Date() } }), /Date/);
});

test("a bound of 2^53 is worded as in every language", () => {
  const inputSchema = { properties: { n: { maximum: 2 ** 53 } } };
  const error = new Registry([{ name: "t", inputSchema }]).diagnose("t", { n: 2 ** 54 });
  assert.match(error.issues[0].message, /at most 9007199254740992\.$/);
});

test("a failed reply disables only its server", () => {
  for (const git of [new Error("slow"), undefined, new Uint8Array([255]), [{ name: () => 1 }]]) {
    const registry = Registry.fromServers({ git, web: [{ name: "search" }] });
    assert.equal(registry.diagnostics[0].code, "bad_server");
    assert.equal(registry.diagnose("git__push", {}).code, "tool_unavailable");
    const healthy = registry.updated([{ name: "push" }], { server: "git" });
    assert.equal(healthy.size, 2);
    assert.equal(healthy.updated(git, { server: "git" }).size, 1);
  }
});

test("a batch of embeddings is no large result", () => {
  const registry = new Registry([{ name: "embed" }], { maxBytes: 100 });
  const result = { vectors: Array(500).fill(Array(1536).fill(0.25)) };
  assert.equal(registry.checkResult("embed", result).name, "embed");
  assert.equal(registry.checkResultJson("embed", JSON.stringify(result)).name, "embed");
});

test("a provider's view takes the listed form, and gives the tool's own arguments", () => {
  const registry = new Registry(TOOLS);
  const view = registry.view({ provider: "openai_strict" });
  const { listedName } = Array.from(view).find((tool) => tool.name === "get.weather");
  const sent = { city: "Oslo", days: null };
  for (const args of [sent, JSON.stringify(sent), Buffer.from(JSON.stringify(sent))]) {
    const { tool, arguments: own } = view.parse(listedName, args);
    assert.deepEqual([tool, own], [view.resolve(listedName), { city: "Oslo" }]);
  }
  assert.notEqual(listedName, "get.weather");
  assert.equal(registry.resolve("get.weather").listedName, "get.weather");
});

test("lint takes the providers to lint for", () => {
  const registry = new Registry(TOOLS);
  assert.notDeepEqual(registry.lint({ providers: ["openai_strict"] }), registry.lint());
  assert.deepEqual(registry.lint({ providers: undefined }), registry.lint());
  for (const providers of ["openai", ["opneai"]]) {
    assert.throws(() => registry.lint({ providers }), OptionError);
  }
});
