// The official TypeScript clients get the same from a server with the proxy as without it.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import * as typesV1 from "@modelcontextprotocol/sdk/types.js";

const here = import.meta.dirname;
const toolvet = join(process.env.CARGO_TARGET_DIR ?? join(here, "../../target"), "debug/toolvet");
const folder = realpathSync(mkdtempSync(join(tmpdir(), "toolvet-")));
after(() => rmSync(folder, { recursive: true }));

const published = (name) => join(here, `node_modules/@modelcontextprotocol/server-${name}/dist`);
const filesystem = ["node", published("filesystem"), folder];
const everything = ["node", published("everything")];
const sdk = ["python", join(here, "servers/sdk.py")];
const proxied = (server) => [toolvet, "proxy", "--", ...server];

const INFO = { name: "test", version: "1" };
const capabilities = { sampling: {} };

// Each makes a client of one kind, and hides how the two versions' methods differ.
function version1({ sample, changed }) {
  const client = new ClientV1(INFO, { capabilities });
  client.setRequestHandler(typesV1.CreateMessageRequestSchema, sample);
  client.setNotificationHandler(typesV1.ToolListChangedNotificationSchema, changed);
  const callTool = (params, options) => client.callTool(params, undefined, options);
  return { client, Transport: TransportV1, callTool };
}

const version2 = (mode) => (handlers) => {
  const client = new Client(INFO, { capabilities, versionNegotiation: { mode } });
  client.setRequestHandler("sampling/createMessage", handlers.sample);
  client.setNotificationHandler("notifications/tools/list_changed", handlers.changed);
  return { client, Transport: StdioClientTransport, callTool: client.callTool.bind(client) };
};

/** Runs `script` in one connection, and returns all that the client has seen in it. */
async function visit(makeClient, [command, ...args], script) {
  const seen = [];
  let changed;
  const listChanged = new Promise((resolve) => (changed = () => resolve()));
  const sample = (request) => {
    seen.push(request.params.messages);
    return { role: "assistant", content: { type: "text", text: "Bergen" }, model: "scripted" };
  };
  const { client, Transport, callTool } = makeClient({ sample, changed });
  async function call(name, args = {}) {
    // These clients drop a report that comes in the same read as the result, so one must do.
    const reports = [];
    const onprogress = (report) => reports.push(report);
    const result = await callTool({ name, arguments: args }, { onprogress });
    seen.push(reports[0], result);
    return result.content[0]?.text;
  }
  function cancelAtFirstProgress(name, args = {}) {
    const controller = new AbortController();
    const options = { signal: controller.signal, onprogress: () => controller.abort("Enough") };
    return assert.rejects(callTool({ name, arguments: args }, options), /Enough/);
  }
  await client.connect(new Transport({ command, args, stderr: "ignore" }));
  try {
    await script({ client, seen, listChanged, call, cancelAtFirstProgress });
  } finally {
    await client.close();
  }
  return seen;
}

async function sameWithTheProxy(makeClient, server, script) {
  const seen = await visit(makeClient, server, script);
  assert.deepEqual(await visit(makeClient, proxied(server), script), seen);
  return seen;
}

const timeout = 120_000;
const clients = { "version 1": version1, legacy: version2("legacy"), auto: version2("auto") };

for (const [kind, makeClient] of Object.entries(clients)) {
  const path = join(folder, "note.txt");
  const edits = [{ oldText: "one", newText: "two" }];

  test(`${kind}: the filesystem server`, { timeout }, async () => {
    await sameWithTheProxy(makeClient, filesystem, async ({ client, seen, call }) => {
      seen.push(await client.listTools());
      await call("write_file", { path, content: "one ø" });
      await call("edit_file", { path, edits });
      assert.equal(await call("read_text_file", { path }), "two ø");
      assert.match(await call("read_text_file", { path: `${path}x` }), /ENOENT/);
    });
  });

  test(`${kind}: a misspelt dry run leaves the file untouched`, { timeout }, async () => {
    writeFileSync(path, "one");
    await visit(makeClient, proxied(filesystem), async ({ client, call }) => {
      await client.listTools();
      assert.match(
        await call("edit_file", { path, edits, dry_run: true }),
        /Did you mean "dryRun"/,
      );
      await assert.rejects(call("edit_fle"), { code: -32602 });
    });
    assert.equal(readFileSync(path, "utf8"), "one");
  });

  test(`${kind}: the everything server`, { timeout }, async () => {
    const seen = await sameWithTheProxy(makeClient, everything, async (connection) => {
      const { client, seen, listChanged, call, cancelAtFirstProgress } = connection;
      await listChanged;
      seen.push(await client.listTools(), await client.listPrompts());
      await call("get-tiny-image");
      await call("get-structured-content", { location: "Chicago" });
      await call("trigger-long-running-operation", { duration: 0.4, steps: 2 });
      assert.match(await call("trigger-sampling-request", { prompt: "A city?" }), /Bergen/);
      await cancelAtFirstProgress("trigger-long-running-operation", { duration: 0.4, steps: 2 });
    });
    assert.ok(seen.some((each) => each?.progress === 1 && each.total === 2));
  });
}

test("a server of the stateless revision", { timeout }, async () => {
  await sameWithTheProxy(clients.auto, sdk, async (connection) => {
    const { client, seen, listChanged, call, cancelAtFirstProgress } = connection;
    assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
    await call("count", { steps: 2 });
    assert.equal(await call("sample", { prompt: "A city?" }), "Bergen");
    await cancelAtFirstProgress("hang");
    assert.equal(await call("await_cancellation"), "cancelled");
    await client.listen({ toolsListChanged: true });
    await call("change");
    await listChanged;
    assert.equal(await call("count", { upto: 3 }), "3");
    seen.push(await client.listTools());
  });
});
