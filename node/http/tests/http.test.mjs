// Against the Python server over loopback. It needs the Python package, which `scripts/test` builds.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { InvalidRequestError, OptionError, ToolvetError, UnknownToolError } from "toolvet";
import { ActionsClient, PlatformClient, isErrorAnswer } from "toolvet/http";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const thrown = (promise) => promise.then(assert.fail, (error) => error);
const quiet = { warn() {} };
let folder, server, url;

before(async () => {
  folder = mkdtempSync(join(tmpdir(), "toolvet-"));
  const line = [here("../../../python/tests/http/server.py"), join(folder, "ledger.db")];
  server = spawn("python", line, { stdio: ["ignore", "pipe", "ignore"] });
  const [port] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  assert.ok(Buffer.isBuffer(port), "the server did not start: run `scripts/test python http`");
  url = `http://127.0.0.1:${Number(port)}`;
});

after(() => {
  server.kill("SIGKILL");
  rmSync(folder, { recursive: true });
});

test("the Python and TypeScript clients see the same, ids and times aside", async () => {
  const names = ["", ".", "..", "a/b", "a?b#c", "%41", "a".repeat(201), "\ud800", "a\nb", "search"];
  const calls = [
    ["platform", "wuuuh_pay", "wuuuh_crash"],
    ["actions", "bank.pay", "fake.crash"],
  ].flatMap(([api, pay, crash]) => [
    ...[
      ...names,
      pay.toUpperCase(),
      pay.replace("a", "\u0430"),
      "senatus_admin",
      "world_inbox",
    ].map((name) => [api, "alice", name, {}]),
    ...[
      { items: [{ amount: 1 }] },
      { items: [{ amount: "1" }, {}] },
      [],
      null,
      "{",
      '{"a":1,"a":2}',
    ].map((args) => [api, "alice", pay, args]),
    [api, "alice", pay, { text: "x".repeat(200_000) }],
    [api, "alice", crash, {}],
    [api, "guest", pay, {}],
    [api, "wrong", pay, {}],
  ]);
  const outcomes = [];
  for (const [api, apiKey, name, args] of calls) {
    try {
      const client =
        api === "platform"
          ? await PlatformClient.connect(url, { apiKey, logger: quiet })
          : new ActionsClient(url, { apiKey });
      outcomes.push(await client.call(name, args));
    } catch (error) {
      assert.ok(error instanceof ToolvetError, error);
      outcomes.push([error.name, String(error), error, error.render("mcp", 1)]);
    }
  }
  const input = JSON.stringify(calls);
  const python = execFileSync("python", [here("peer.py"), url], { input, stdio: "pipe" });
  const settled = (json) => JSON.parse(json.replace(/(req|act)_\w{26}|\d{4}-[\d:T.-]+Z/g, ""));
  assert.deepEqual(settled(JSON.stringify(outcomes)), settled(String(python)));

  const codes = new Set(outcomes.map((outcome) => outcome[2]?.code ?? "none"));
  const expected = `body_too_large invalid_arguments none tool_failed tool_unknown unauthorized
    unknown_tool validation_failed world_tools_unavailable`;
  assert.deepEqual([...codes].sort(), expected.split(/\s+/));
});

test("tool_unknown is an InvalidRequestError with the recorded action", async () => {
  const client = new ActionsClient(url, { apiKey: "bob" });
  const error = await thrown(client.call("fake.ecko"));
  assert.ok(error instanceof InvalidRequestError && isErrorAnswer(error));
  assert.deepEqual([error.code, error.status, error.retryable], ["tool_unknown", 404, false]);
  assert.match(error.hint, /"fake\.echo"/);
  assert.equal(error.docUrl, "https://docs.example/errors/tool_unknown");
  assert.equal(error.requestId, error.action.request_id);
  assert.deepEqual(await client.action(error.action.id), error.action);
  const other = new ActionsClient(url, { apiKey: "eve" });
  assert.equal((await thrown(other.action(error.action.id))).code, "not_found");
});

test("values cross exactly, or are refused before they are sent", async () => {
  const client = new ActionsClient(`${url}/`, { apiKey: "carol" });
  const items = [{ amount: 2n ** 70n }];
  const { result } = await client.call("bank.pay", { items, absent: undefined });
  assert.deepEqual(result, { items });
  for (const value of [NaN, new Map(), new Date()]) {
    const error = await thrown(client.call("fake.echo", { value }));
    assert.deepEqual([error.code, error.reason], ["validation_failed", "not_json"]);
    assert.ok(!isErrorAnswer(error));
  }
});

test("actions are read a page at a time", async () => {
  const client = new ActionsClient(url, { apiKey: "dave" });
  const made = await Promise.all(Array.from({ length: 101 }, () => client.call("fake.echo")));
  await thrown(client.call("fake.ecko"));
  const listed = [];
  for await (const action of client.actions({ status: "executed" })) listed.push(action.id);
  assert.deepEqual(listed.sort(), made.map(({ action }) => action.id).sort());
});

/** A platform client whose requests and warnings are noted. */
function watched(options) {
  const watch = { seen: [], warnings: [], isListDown: false };
  watch.client = PlatformClient.connect(url, {
    apiKey: "alice",
    logger: { warn: (message) => watch.warnings.push(message) },
    async fetch(address, request) {
      watch.seen.push(request.method);
      if (watch.isListDown && request.method === "GET") throw new TypeError("fetch failed");
      return fetch(address, request);
    },
    ...options,
  });
  return watch;
}

test("configured names are checked at start-up", async () => {
  const watch = watched({ tools: ["wuuuh_feed", "senatus-search", "senatus_admin"] });
  const error = await thrown(watch.client);
  assert.ok(error instanceof UnknownToolError);
  assert.deepEqual([error.tool, error.suggestions], ["senatus-search", ["senatus_search"]]);
  assert.deepEqual([watch.seen, watch.warnings.length], [["GET"], 2]);
});

test("calls that miss together refresh the list once, and none is retried", async () => {
  const watch = watched({ tools: ["wuuuh_feed"] });
  const client = await watch.client;
  const cached = client.tools;
  await client.call("wuuuh_feed");
  await thrown(client.call("wuuuh_feed", { text: 1 }));
  assert.equal(client.tools, cached);
  assert.deepEqual(watch.seen.splice(0), ["GET", "POST", "POST"]);

  const errors = await Promise.all(Array.from({ length: 20 }, () => thrown(client.call("feed"))));
  assert.deepEqual(watch.seen.splice(0), [...Array(20).fill("POST"), "GET"]);
  assert.notEqual(client.tools, cached);
  assert.ok(watch.warnings[0].includes('"feed"') && watch.warnings[0].includes(errors[0].hint));

  watch.isListDown = true;
  assert.equal((await thrown(client.call("feed"))).code, "unknown_tool");
  assert.deepEqual([watch.seen, client.tools], [["POST", "GET"], cached]);
});

test("an answer that is not ours is still a clear error", async (t) => {
  const cases = [
    [502, "<html>Bad gateway</html>", "ToolvetError", "unexpected_answer"],
    [200, "<html>Log in</html>", "ToolvetError", "unexpected_answer"],
    [307, "", "ToolvetError", "unexpected_answer"],
    [404, '{"error": {"code": "tool_unknown"}}', "UnknownToolError", "tool_unknown"],
    [409, '{"error": {"code": "new", "hint": 1}}', "InvalidRequestError", "new"],
  ];
  const answers = cases.values();
  const proxy = createServer((_, response) => {
    const [status, body] = answers.next().value ?? [];
    if (status) response.writeHead(status, { location: "/elsewhere" }).end(body);
  });
  t.after(() => proxy.close().closeAllConnections());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${proxy.address().port}`;
  for (const [status, , name, code] of cases) {
    const error = await thrown(new ActionsClient(address).call("fake.echo"));
    assert.deepEqual([error.name, error.code, error.status], [name, code, status]);
    assert.deepEqual([typeof error.hint, error.action], ["string", null]);
  }
  const silence = await thrown(new ActionsClient(address, { timeout: 20 }).call("fake.echo"));
  assert.equal(silence.name, "TimeoutError");
  const signal = AbortSignal.abort();
  assert.equal(
    (await thrown(new ActionsClient(address).call("a.b", {}, { signal }))).name,
    "AbortError",
  );
});

test("bad options are refused, and a key is never quoted", async () => {
  assert.throws(() => new ActionsClient(url, { api_key: "a" }), OptionError);
  assert.throws(
    () => new ActionsClient(url, { apiKey: "secret\n" }),
    (error) => error instanceof OptionError && !String(error).includes("secret"),
  );
  await assert.rejects(PlatformClient.connect(url, { tools: "wuuuh_feed" }), OptionError);
  assert.throws(() => new PlatformClient(url), /connect/);
});

test("import and require give the same clients", () => {
  assert.equal(createRequire(import.meta.url)("toolvet/http").ActionsClient, ActionsClient);
});
