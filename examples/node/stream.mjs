import { Registry } from "toolvet";

const registry = new Registry([{ name: "list_files" }]);

// What `openai.chat.completions.create({ stream: true, ... })` might yield.
const chunk = (call) => ({ choices: [{ index: 0, delta: { tool_calls: [call] } }] });
const chunks = [
  chunk({ index: 0, id: "a", function: { name: "drop_table", arguments: "{}" } }),
  chunk({ index: 1, id: "b", function: { name: "list_files", arguments: "{" } }),
  chunk({ index: 1, function: { arguments: "}" } }),
  { choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }] },
];

const stream = registry.stream("openai");
for await (const event of chunks) {
  for (const call of stream.feed(event)) console.log("refused early:", call.id, call.error.code);
}
for (const call of stream.finish()) console.log(call.id, call.ok ? "runs" : "gets its reply");
