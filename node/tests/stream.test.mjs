// Streams, fed with what the providers' SDKs yield. The conformance cases have the rules.
import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { OptionError, Registry } from "toolvet";

const inputSchema = { properties: { city: { type: "string" }, days: { type: "integer" } } };
const registry = new Registry([{ name: "weather", inputSchema }]);

/** An SDK's options, with a `fetch` that answers with these events and reaches no network. */
function replaying(events) {
  const lines = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
  );
  const headers = { "content-type": "text/event-stream" };
  const fetch = async () => new Response(lines.join(""), { headers });
  return { apiKey: "none", baseURL: "http://127.0.0.1", fetch };
}

const chunk = (delta, finish_reason = null) => ({
  id: "c",
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason }],
});
const piece = (index, text) => chunk({ tool_calls: [{ index, function: { arguments: text } }] });
const opening = (index, name) =>
  chunk({
    role: "assistant",
    tool_calls: [{ index, id: `call_${index}`, type: "function", function: { name } }],
  });

async function collect(stream, events) {
  const early = [];
  for await (const event of events) early.push(...stream.feed(event));
  return [early, stream.finish()];
}

test("OpenAI's chunks, with a character that two of them share", async () => {
  const { chat } = new OpenAI(
    replaying([
      ...[opening(0, "weather"), piece(0, '{"city": "\ud83c'), piece(0, '\udf0d", "days": "2"}')],
      ...[opening(1, "clock"), piece(1, "{}"), chunk({}, "tool_calls")],
    ]),
  );
  const request = { model: "m", messages: [], stream: true };
  for (const method of ["create", "stream"]) {
    const events = await chat.completions[method](request);
    const stream = registry.stream("openai", { repair: ["type"] });
    const [early, [first, second]] = await collect(stream, events);
    assert.deepEqual([first.tool, first.id], [registry.resolve("weather"), "call_0"]);
    assert.deepEqual(first.arguments, { city: "🌍", days: 2 });
    assert.deepEqual([second.ok, second.reply.tool_call_id], [false, "call_1"]);
    assert.deepEqual(early, [second]);
  }
});

test("Anthropic's events, whose helper writes into the first of them", async () => {
  const content_block = { type: "tool_use", id: "toolu_1", name: "weather", input: {} };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const { messages } = new Anthropic(
    replaying([
      { type: "message_start", message: { id: "m", role: "assistant", content: [], usage } },
      { type: "content_block_start", index: 0, content_block },
      ...['{"days": 90071992', "54740993}"].map((partial_json) => ({
        type: "content_block_delta",
        index: 0,
        delta: { type: "input_json_delta", partial_json },
      })),
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
      { type: "message_stop" },
    ]),
  );
  const request = { model: "m", messages: [], max_tokens: 1, stream: true };
  const late = [];
  for await (const event of messages.stream(request)) late.push(event);
  for (const start of [
    () => late,
    () => messages.create(request),
    () => messages.stream(request),
  ]) {
    const [early, answers] = await collect(registry.stream("anthropic"), await start());
    assert.deepEqual(early, []);
    assert.deepEqual(
      answers.map((answer) => answer.arguments),
      [{ days: 9007199254740993n }],
    );
  }
});

test("a call is refused if an event that cannot be read may have held a piece of it", () => {
  const stream = registry.stream("openai");
  const cycle = piece(0, "0");
  cycle.self = cycle;
  stream.feed(opening(0, "weather"));
  stream.feed(piece(0, '{"days": 1'));
  assert.throws(() => stream.feed(cycle), OptionError);
  stream.feed(piece(0, "}"));
  stream.feed(chunk({}, "tool_calls"));
  assert.equal(stream.finish()[0].ok, false);
});

test("a format without streams, a wrong option and a finished stream are refused", () => {
  const finished = registry.stream("openai");
  assert.deepEqual(finished.finish(), []);
  assert.throws(() => finished.feed(chunk({})), OptionError);
  for (const args of [["mcp"], [], ["openai", { kinds: [] }]]) {
    assert.throws(() => registry.stream(...args), OptionError);
  }
});
