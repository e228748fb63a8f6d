// What is particular to the OpenAI Agents SDK: handoffs, approvals, unparsed text and MCP.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { RunState, handoff } from "@openai/agents-core";
import { ScriptedModel, assistantMessage, functionCall } from "@openai/agents-core/testing";
import { guard } from "toolvet/integrations/openai-agents";
import { z } from "zod";
import { AGENTS_HOSTS, VOLUME, plain } from "./hosts.mjs";

const withZod = AGENTS_HOSTS["Agents SDK with Zod"];
const calls = (...pairs) => pairs.map((pair, at) => functionCall(...pair, { callId: `${at}` }));

for (const [name, make] of Object.entries(AGENTS_HOSTS)) {
  test(`${name}: faults in the text are refused, and reported once`, async () => {
    const reasons = [];
    const host = make({ onEvent: (event) => reasons.push(event.reason) });
    const texts = ['{"level": 1', '{"level": 1, "level": 2}', "{level: 1}", '{"level": 1}'];
    const sent = calls(...texts.map((text) => ["set_volume", text]));
    sent[3].status = "incomplete";
    await host.result(sent);
    assert.deepEqual(reasons, ["truncated", "duplicate_key", "syntax", "truncated"]);
    assert.ok(
      host.answers().every((text) => /^The (arguments for|call to) "set_volume"/.test(text)),
    );
    assert.deepEqual(host.ran, []);
  });

  test(`${name}: an approved call is checked and repaired`, async () => {
    const host = make();
    host.add("dim", VOLUME, { needsApproval: true });
    for (const level of ["loud", "3"]) {
      const { state, interruptions } = await host.result(calls(["dim", { level }]));
      state.approve(interruptions[0]);
      assert.equal((await host.result([], state)).finalOutput, "finished");
    }
    assert.deepEqual(host.ran, [["dim", { level: 3 }]]);
  });
}

test("an approval function gets the parsed arguments, and no repair is made after it", async () => {
  const host = withZod();
  const needsApproval = async (_, { level }) => level === 11;
  host.add("dim", z.object({ level: z.number().default(11) }), { needsApproval });
  const { state, interruptions } = await host.result(calls(["dim", {}]));
  assert.match((await host.call("dim", { level: "11" })).text, /^The arguments/);
  assert.deepEqual(host.ran, []);
  state.approve(interruptions[0]);
  await host.result([], state);
  assert.deepEqual(host.ran, [["dim", { level: 11 }]]);
});

test("an agent that is handed off to is guarded", async () => {
  for (const wrap of [(agent) => agent, handoff]) {
    const [expert, host] = [withZod(null), withZod({ view: { deny: ["get_weather"] } })];
    Object.assign(expert.agent, { name: "expert", handoffs: [host.agent] });
    host.agent.handoffs.push(wrap(expert.agent));
    await host.result(
      calls(
        ["transfer_to_exprt", {}],
        ["transfer_to_expert", {}],
        ["set_volume", { level: "loud" }],
        ["get_weather", { city: "Oslo" }],
      ),
    );
    const [typo, , invalid, withheld] = host.answers();
    assert.match(typo, /Did you mean "transfer_to_expert"/);
    assert.match(invalid, /^The arguments/);
    assert.match(withheld, /^There is no tool/);
    assert.deepEqual(expert.ran, []);
  }
});

test("a clone keeps the guard, and only a clone can get another view", async () => {
  const host = withZod({ view: { deny: ["set_volume"] } });
  assert.throws(() => guard(host.agent), /already guarded/);
  host.agent = host.agent.clone({});
  assert.deepEqual(await host.listed(), ["get_weather"]);
  guard(host.agent, { view: { deny: ["get_weather"] } });
  assert.deepEqual(await host.listed(), ["set_volume"]);
});

test("hooks of the user's stand beside ours", async () => {
  const host = withZod({
    toolErrorFormatter: () => "Not now.",
    callModelInputFilter: ({ modelData }) => ({ ...modelData, instructions: "Be brief." }),
  });
  host.add("dim", VOLUME, { needsApproval: true });
  const { state, interruptions } = await host.result(calls(["dimm", {}], ["dim", { level: 1 }]));
  state.reject(interruptions[0]);
  await host.result([], state);
  assert.match(host.answers().join(), /Did you mean "dim".*,Not now\.$/);
  assert.equal(host.model.calls[0].request.systemInstructions, "Be brief.");
});

test("the tools of an MCP server are guarded", async () => {
  const host = withZod();
  host.agent.mcpServers.push({
    name: "lights",
    listTools: async () => [{ name: "dim", inputSchema: plain(VOLUME) }],
    callTool: async (name, args) => (host.ran.push([name, args]), []),
  });
  assert.match((await host.call("dim", { level: "low" })).text, /^The arguments/);
  await host.call("dim", { level: "3" });
  assert.deepEqual(host.ran, [["dim", { level: 3 }]]);
});

test("the CommonJS build of the SDK is guarded too", async () => {
  const require = createRequire(import.meta.url);
  const { Agent, Runner, tool } = require("@openai/agents-core");
  const { ScriptedModel } = require("@openai/agents-core/testing");
  const parameters = z.object({ code: z.string().trim().max(3) });
  const tools = [tool({ name: "book", parameters, execute: ({ code }) => code })];
  const model = new ScriptedModel([calls(["book", { code: " OSL " }])]);
  const agent = new Agent({ name: "test", model, tools, toolUseBehavior: "stop_on_first_tool" });
  const settings = require("toolvet/integrations/openai-agents").guard(agent);
  const result = await new Runner({ tracingDisabled: true }).run(agent, "Go.", settings);
  assert.equal(result.finalOutput, "OSL");
});

test("an agent that serves as a tool has its own guard, and its approvals resume", async () => {
  const [inner, host] = [withZod(), withZod()];
  inner.add("dim", VOLUME, { needsApproval: true });
  const steps = [...calls(["dim", { level: "3" }]), assistantMessage("Dimmed.")];
  Object.assign(inner.agent, { name: "inner", model: new ScriptedModel(steps.map((it) => [it])) });
  host.agent.tools.push(inner.agent.asTool({ toolName: "ask" }));
  const paused = await host.result([calls(["ask", { input: "Dim." }], ["dimm", {}])]);
  const state = await RunState.fromString(host.agent, paused.state.toString());
  state.approve(state.getInterruptions()[0]);
  await host.result([], state);
  assert.deepEqual(inner.ran, [["dim", { level: 3 }]]);
  assert.match(host.answers().sort().join(), /^Dimmed.,There is no tool.*No tool has a name like/);
});

test("a run resumes after a repaired call beside one that awaits approval", async () => {
  const host = withZod();
  host.add("dim", VOLUME, { needsApproval: true });
  const paused = await host.result([calls(["set_volume", { level: "3" }], ["dim", { level: 1 }])]);
  const state = await RunState.fromString(host.agent, paused.state.toString());
  state.approve(state.getInterruptions()[0]);
  await host.result([], state);
  assert.deepEqual(host.ran, [
    ["set_volume", { level: 3 }],
    ["dim", { level: 1 }],
  ]);
});
