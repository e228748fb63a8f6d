// Times toolvet beside Ajv, ata and TypeBox on the workload in one folder of target/workloads.
import { Registry } from "toolvet";
import { MILLISECONDS, contest, race, readWorkload, report } from "./measure.mjs";
import { ataOnText, ataOnValue, compiled, newAjv, typeBox, warmUp } from "./peers.mjs";

/** Ajv takes too long over a whole catalog to load it many times. */
const LOADED_TOOLS = 100;

const { input, tools, calls: allCalls } = readWorkload(process.argv[2]);

const registry = new Registry(tools);
const peers = Object.entries({ Ajv: newAjv(), "ata-validator": ataOnValue, TypeBox: typeBox }).map(
  ([name, peer]) => [name, compiled(peer, tools)],
);
const textPeer = compiled(ataOnText, tools);
const calls = allCalls.filter(
  ({ name, text, value }) =>
    !registry.diagnose(name, text) &&
    textPeer.get(name)(text) &&
    peers.every(([, validators]) => validators.get(name)(value)),
);
for (const [, validators] of peers) warmUp(validators, calls, "value");
warmUp(textPeer, calls, "text");

/** A pass for each peer, under its name after `prefix`. */
const eachPeer = (prefix, passOf) =>
  Object.fromEntries(peers.map(([name, validators]) => [prefix + name, passOf(validators)]));
const run = (job, ours, theirs) => contest(`${job}, Node`, input, calls.length, ours, theirs);

// Each loop is a function of its own, so that V8 optimises it for its one callee.
const parsing = eachPeer(
  "JSON.parse + ",
  (validators) => () => calls.every(({ name, text }) => validators.get(name)(JSON.parse(text))),
);
run("Check text", () => calls.every(({ name, text }) => registry.check(name, text)), {
  "ata-validator": () => calls.every(({ name, text }) => textPeer.get(name)(text)),
  "JSON.parse + TypeBox": parsing["JSON.parse + TypeBox"],
  "JSON.parse + Ajv": parsing["JSON.parse + Ajv"],
});
run("Parse", () => calls.every(({ name, text }) => registry.parse(name, text).arguments), parsing);
run(
  "Check an object",
  () => calls.every(({ name, value }) => registry.check(name, value)),
  eachPeer("", (validators) => () => calls.every(({ name, value }) => validators.get(name)(value))),
);

/** Each call as an SDK gives it, alone in a response: its fields are those that the API sends. */
function responses(make) {
  const id = (index) => index.toString(36).padStart(24, "x");
  return JSON.parse(JSON.stringify(calls.map((call, index) => make(call, id(index)))));
}

function raceOpenAi() {
  const completions = responses(({ name, text }, id) => {
    const call = { id: `call_${id}`, type: "function", function: { name, arguments: text } };
    const message = { role: "assistant", content: null, tool_calls: [call], refusal: null };
    return {
      ...{ id: `chatcmpl-${id}`, object: "chat.completion", created: 1767225600, model: "gpt-5" },
      choices: [{ index: 0, message, logprobs: null, finish_reason: "tool_calls" }],
      usage: { prompt_tokens: 1200, completion_tokens: 40, total_tokens: 1240 },
    };
  });
  const sent = completions.map(({ choices }) => choices[0].message.tool_calls[0]);
  const byHand = (validators, { function: call }) =>
    validators.get(call.name)(JSON.parse(call.arguments));
  const prefix = "OpenAI: JSON.parse + ";
  run(
    "vet",
    () => sent.every((call) => registry.vet("openai", call).ok),
    eachPeer(prefix, (validators) => () => sent.every((call) => byHand(validators, call))),
  );
  const allByHand = (validators, { choices }) =>
    choices[0].message.tool_calls.map((call) => byHand(validators, call));
  run(
    "vetAll",
    () => completions.every((completion) => registry.vetAll("openai", completion)[0].ok),
    eachPeer(prefix, (validators) => () => completions.every((it) => allByHand(validators, it)[0])),
  );
}

function raceAnthropic() {
  const messages = responses(({ name, value }, id) => ({
    ...{ id: `msg_${id}`, type: "message", role: "assistant", model: "claude-sonnet-4-5" },
    content: [{ type: "tool_use", id: `toolu_${id}`, name, input: value }],
    ...{ stop_reason: "tool_use", stop_sequence: null },
    usage: { input_tokens: 1200, output_tokens: 40 },
  }));
  const sent = messages.map(({ content }) => content[0]);
  const byHand = (validators, block) => validators.get(block.name)(block.input);
  const prefix = "Anthropic: ";
  run(
    "vet",
    () => sent.every((block) => registry.vet("anthropic", block).ok),
    eachPeer(prefix, (validators) => () => sent.every((block) => byHand(validators, block))),
  );
  const allByHand = (validators, { content }) =>
    content.filter(({ type }) => type === "tool_use").map((block) => byHand(validators, block));
  run(
    "vetAll",
    () => messages.every((message) => registry.vetAll("anthropic", message)[0].ok),
    eachPeer(prefix, (validators) => () => messages.every((it) => allByHand(validators, it)[0])),
  );
}

if (tools.length > 1) {
  raceOpenAi();
  raceAnthropic();
  const some = tools.slice(0, LOADED_TOOLS);
  contest("Load a catalog, Node", input, some.length, () => new Registry(some), {
    Ajv: () => compiled(newAjv(), some),
  });
}

// The jobs that no peer does.
if (input === "made-tools") {
  const sent = calls.map(({ name, text }) => [
    `functions.${name}`,
    text.replaceAll(":true", ':"true"'),
  ]);
  for (const [job, count, pass] of [
    ["Repair a call", sent.length, () => sent.map((call) => registry.repair(...call))],
    ["List a tool", tools.length, () => registry.listTools("openai")],
    ["Make a view", 1, () => registry.view({ deny: ["*__delete_*"] })],
  ]) {
    report(`${job}, Node`, input, null, race([pass], MILLISECONDS), count);
  }
}
