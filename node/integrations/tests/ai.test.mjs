import assert from "node:assert/strict";
import { test } from "node:test";
import { ToolLoopAgent, generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";
import { InvalidArgumentsError } from "toolvet";
import { guard } from "toolvet/integrations/ai";
import { z } from "zod";
import { AI_HOSTS, VOLUME, plain, scriptedModel } from "./hosts.mjs";

const withJsonSchema = AI_HOSTS["generateText with JSON Schema"];
const withZod = AI_HOSTS["generateText with Zod"];

test("text that is no object is refused, and the run goes on", async () => {
  const host = withJsonSchema({ repair: [] });
  host.add("ping", z.object({}));
  for (const text of ['{"level": 1', "null", "[]", '"{}"']) {
    assert.match((await host.call("ping", text)).text, /^The arguments for "ping"/);
  }
  assert.deepEqual(host.ran, []);
  assert.equal((await host.call("ping", "")).text, "done");
});

test("Zod's defaults, transforms and refinements still apply", async () => {
  const host = withZod();
  const even = z.number().refine((value) => value % 2 === 0, "It must be even.");
  host.add("pair", z.object({ count: even.transform(String), unit: z.string().default("m") }));
  assert.match((await host.call("pair", { count: 3 })).text, /It must be even/);
  await host.call("pair", { count: "2" });
  assert.deepEqual(host.ran, [["pair", { count: "2", unit: "m" }]]);
});

test("the tools refuse even when another repair hook takes the place of ours", async () => {
  const host = withJsonSchema();
  const settings = { experimental_repairToolCall: async () => null };
  assert.ok((await host.call("set_volume", { level: "loud" }, settings)).isError);
  assert.deepEqual(host.ran, []);
});

test("an inherited name is unknown when every tool is active", async () => {
  const answer = await withJsonSchema().call("constructor", {}, { activeTools: undefined });
  assert.match(answer.text, /^There is no tool/);
});

test("the model is shown the same schema, and the program gets the refusal", async () => {
  const model = scriptedModel("set_volume", "{}");
  const { doGenerate } = model;
  let shown;
  model.doGenerate = (request) => ((shown = request.tools), doGenerate(request));
  const tools = Object.freeze({ set_volume: tool({ inputSchema: jsonSchema(plain(VOLUME)) }) });
  const { toolCalls } = await generateText({ model, prompt: "Go.", ...guard(tools) });
  assert.deepEqual(shown[0].inputSchema, plain(VOLUME));
  assert.ok(toolCalls[0].error.cause instanceof InvalidArgumentsError);
});

test("an async or a streaming tool may throw a refusal too", async () => {
  const refusal = new InvalidArgumentsError({ message: "Too much.", hint: "Ask for less." });
  async function* streaming() {
    yield "working";
    throw refusal;
  }
  for (const execute of [() => Promise.reject(refusal), streaming]) {
    const tools = { dim: tool({ inputSchema: VOLUME, execute }) };
    const model = scriptedModel("dim", '{"level": 1}');
    const { content } = await generateText({ model, prompt: "Go.", ...guard(tools) });
    const { message, cause } = content.at(-1).error;
    assert.deepEqual([message, cause], ["Too much. Ask for less.", refusal]);
  }
});

test("an agent takes the same settings", async () => {
  const tools = { set_volume: tool({ inputSchema: VOLUME, execute: ({ level }) => level + 1 }) };
  const model = scriptedModel("set_volume", '{"level": "1"}');
  const { text } = await new ToolLoopAgent({ model, ...guard(tools) }).generate({ prompt: "Go." });
  assert.equal(JSON.parse(text).value, 2);
});

for (const generate of [generateText, streamText]) {
  /** Runs the model's calls to a tool that takes `{}`, and gives the first step. */
  async function firstStep(model, settings) {
    const ran = [];
    const inputSchema = z.object({ path: z.string().optional() });
    const tools = { wipe: tool({ inputSchema, execute: (input) => ran.push(input), ...settings }) };
    const run = { prompt: "Go.", stopWhen: stepCountIs(2), ...guard(tools, { model }) };
    const steps = await (await generate(run)).steps;
    const reasons = steps[0].toolCalls.map((call) => call.error?.cause.reason);
    return { ran, reasons, steps, types: steps[0].content.map((part) => part.type) };
  }

  test(`${generate.name}: the call in which the output ran out is refused`, async () => {
    for (const stop of ["length", "content-filter"]) {
      for (const text of ["", '{"path": "a"}', '{"path": "a", "dryRun": tr']) {
        const { ran, reasons, steps } = await firstStep(scriptedModel("wipe", text, { stop }));
        assert.deepEqual([ran, reasons], [[], ["truncated"]]);
        assert.match(steps[1].text, /cut off/);
      }
    }
  });

  test(`${generate.name}: nobody is asked to approve a cut-off call`, async () => {
    const model = scriptedModel("wipe", "{}", { stop: "length" });
    const { types } = await firstStep(model, { needsApproval: true });
    assert.deepEqual(types, ["tool-call", "tool-error"]);
  });

  test(`${generate.name}: only the last call was cut off`, async () => {
    const after = [{ type: "tool-call", toolCallId: "2", toolName: "wipe", input: "{}" }];
    const { reasons } = await firstStep(scriptedModel("wipe", "{}", { stop: "length", after }));
    assert.deepEqual(reasons, [undefined, "truncated"]);
  });

  test(`${generate.name}: a repeated key is refused, and a sound call runs`, async () => {
    const twice = await firstStep(scriptedModel("wipe", '{"path": "a", "path": "b"}'));
    assert.deepEqual([twice.ran, twice.reasons], [[], ["duplicate_key"]]);
    assert.deepEqual((await firstStep(scriptedModel("wipe", '{"path": "a"}'))).ran, [
      { path: "a" },
    ]);
  });
}

test("a repair hook of the user's gets what ours cannot repair, and its call is checked", async () => {
  const seen = [];
  const repairToolCall = async ({ toolCall, error }) => {
    seen.push(error.cause.reason);
    return { ...toolCall, toolName: "set_volume", input: toolCall.input.replace('"loud"', "11") };
  };
  const host = withJsonSchema({ repairToolCall });
  for (const text of ['{"level": "3"}', '{"level": "loud"}', '{"level": "soft"}', '{"level": 1']) {
    await host.call("set_volume", text);
  }
  await host.call("louder", { level: 5 });
  assert.deepEqual(seen, ["schema", "schema", "not_found"]);
  assert.deepEqual(
    host.ran.map(([, { level }]) => level),
    [3, 11, 5],
  );
});

test("the hook has its name of version 7 too", () => {
  const guarded = guard({});
  assert.equal(typeof guarded.repairToolCall, "function");
  assert.equal(guarded.repairToolCall, guarded.experimental_repairToolCall);
});

test("observing reports a repeated key once, and lets the call run", async () => {
  const [reasons, ran] = [[], []];
  const tools = { dim: tool({ inputSchema: VOLUME, execute: (input) => ran.push(input) }) };
  const model = scriptedModel("dim", '{"level": 1, "level": 2}');
  const onEvent = (event) => reasons.push(event.reason);
  await generateText({ prompt: "Go.", ...guard(tools, { model, mode: "observe", onEvent }) });
  assert.deepEqual([reasons, ran], [["duplicate_key"], [{ level: 2 }]]);
});
