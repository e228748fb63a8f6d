import assert from "node:assert/strict";
import { test } from "node:test";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { ROOT_CONTEXT, context, trace } from "@opentelemetry/api";
import { Registry } from "toolvet";
import { guard } from "toolvet/integrations/mcp";
import { z } from "zod";
import { INFO, MCP_HOSTS, V1, V2, VOLUME, highLevel } from "./hosts.mjs";

async function assertChannels(call) {
  await assert.rejects(call("set_volum", {}), (error) => {
    assert.deepEqual([error.code, error.data.suggestions], [-32602, ["set_volume"]]);
    return true;
  });
  const result = await call("set_volume", { level: "loud" });
  assert.deepEqual([result.isError, result.structuredContent], [true, undefined]);
  assert.equal(result._meta["dev.toolvet/error"].issues[0].path, "/level");
}

for (const [name, make] of Object.entries(MCP_HOSTS)) {
  test(`${name}: each refusal takes the channel that the protocol gives it`, () =>
    assertChannels(make().result));

  test(`${name}: an inherited name is unknown`, async () =>
    assert.match((await make().call("constructor", {})).text, /^There is no tool/));

  test(`${name}: a malformed request gets the protocol's error`, async () => {
    const host = make();
    const sound = { name: "set_volume", arguments: { level: 1 } };
    for (const params of [
      undefined,
      {},
      { name: 5 },
      { name: "" },
      ...['{"level": 1}', 5, [], null].map((args) => ({ ...sound, arguments: args })),
      ...["Name", "ARGUMENTS", "argument\u017f", "_Meta"].map((key) => ({ ...sound, [key]: {} })),
    ]) {
      assert.equal((await host.send(params)).error?.code, -32602, JSON.stringify(params));
    }
    assert.deepEqual(host.ran, []);
    assert.ok((await host.send({ ...sound, other: 1 })).result);
  });
}

for (const [version, sdk] of Object.entries({ 1: V1, 2: V2 })) {
  test(`McpServer ${version}: updates, disabling and removal are followed`, async () => {
    const host = highLevel(sdk)();
    const tool = host.add("dim", VOLUME);
    assert.ok(!(await host.call("dim", { level: 1 })).isError);
    const shape = { percent: z.number() };
    tool.update({ paramsSchema: sdk === V1 ? shape : z.object(shape) });
    assert.ok(!(await host.call("dim", { percent: 1 })).isError);
    tool.disable();
    assert.match((await host.call("dim", { percent: 1 })).text, /^There is no tool/);
    tool.enable();
    assert.match((await host.call("dim", { level: 1 })).text, /^The arguments.*percent/s);
    tool.remove();
    assert.match((await host.call("dim", { percent: 1 })).text, /^There is no tool/);
  });

  test(`McpServer ${version}: a tool that a replaced list handler hides does not run`, async () => {
    const host = highLevel(sdk)();
    await host.call("set_volume", { level: 1 });
    let names = ["get_weather", "set_volume"];
    const list = () => ({
      tools: names.map((name) => ({ name, inputSchema: { type: "object" } })),
    });
    host.server.server.setRequestHandler(sdk.list, list);
    await host.call("set_volume", { level: 2 });
    names = ["get_weather"];
    assert.match((await host.call("set_volume", { level: 3 })).text, /^There is no tool/);
    assert.equal(host.ran.length, 2);
  });

  test(`McpServer ${version}: the list is read once, unless asked otherwise`, async () => {
    for (const [options, expected] of [
      [{}, 1],
      [{ view: { deny: ["get_weather"] } }, 1],
      [{ listPerCall: true }, 3],
    ]) {
      const host = highLevel(sdk)(options);
      let lists = 0;
      Object.defineProperty(host.add("dim", VOLUME), "title", { get: () => void lists++ });
      for (const level of [1, 2, 3]) await host.call("set_volume", { level });
      assert.deepEqual([lists, host.ran.length], [expected, 3]);
    }
  });
}

test("a tool that only middleware hides does not run", async () => {
  const host = highLevel(V2)();
  let isHidden = false;
  host.server.server.use("tools/list", async (request, context, next) => {
    const { tools } = await next(request, context);
    return { tools: tools.filter((tool) => !isHidden || tool.name !== "set_volume") };
  });
  await host.call("set_volume", { level: 1 });
  isHidden = true;
  assert.match((await host.call("set_volume", { level: 2 })).text, /^There is no tool/);
  assert.deepEqual(host.ran, [["set_volume", { level: 1 }]]);
});

test("a stateless server is guarded under revision 2026-07-28", async () => {
  const handler = V2.createMcpHandler(() => {
    const server = guard(new V2.McpServer(INFO));
    server.registerTool("set_volume", { inputSchema: VOLUME }, () => ({ content: [] }));
    return server;
  });
  // The requests go straight to the handler: no socket is opened.
  const fetch = (url, init) => handler.fetch(new Request(url, init));
  const client = new V2.Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  await client.connect(new StreamableHTTPClientTransport(new URL("http://localhost/"), { fetch }));
  const call = (name, args) => client.callTool({ name, arguments: args });
  assert.ok(!(await call("set_volume", { level: 1 })).isError);
  await assertChannels(call);
  await client.close();
});

test("a handler's own refusal has its fields, whatever the output schema", async () => {
  for (const make of Object.values(MCP_HOSTS)) {
    const host = make();
    host.run = () => new Registry([{ name: "dim" }]).check("dim", "{");
    if (host.server.registerTool)
      host.server.registerTool("dim", { outputSchema: VOLUME }, host.run);
    else host.add("dim", z.object({}));
    const result = await host.result("dim", {});
    assert.equal(result._meta["dev.toolvet/error"].reason, "truncated");
  }
});

test("the active span gets the code and the reason of a refusal", async (t) => {
  const attributes = [];
  const active = trace.setSpan(ROOT_CONTEXT, { setAttributes: (it) => attributes.push(it) });
  context.setGlobalContextManager({ active: () => active, disable() {} });
  t.after(() => context.disable());
  await highLevel(V2)().call("set_volume", { level: "secret" });
  assert.deepEqual(attributes, [
    { "toolvet.code": "invalid_arguments", "toolvet.reason": "schema" },
  ]);
});

test("a list that depends on the caller is never cached for everyone", async () => {
  const handler = V2.createMcpHandler(() => {
    const cacheHints = { "tools/list": { ttlMs: 1000, cacheScope: "public" } };
    const server = guard(new V2.McpServer(INFO, { cacheHints }), { view: () => ({ allow: [] }) });
    server.registerTool("set_volume", { inputSchema: VOLUME }, () => ({ content: [] }));
    return server;
  });
  const fetch = (url, init) => handler.fetch(new Request(url, init));
  const client = new V2.Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  await client.connect(new StreamableHTTPClientTransport(new URL("http://localhost/"), { fetch }));
  const { tools, cacheScope } = await client.listTools();
  assert.deepEqual([tools, cacheScope], [[], "private"]);
  await client.close();
});
