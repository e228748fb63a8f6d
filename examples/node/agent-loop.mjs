// One turn of an agent loop: run the tool calls that pass, and answer the others with a refusal.
import { Registry } from "toolvet";

const path = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
const catalog = Registry.fromServers({
  files: [
    { name: "read", inputSchema: path },
    { name: "delete", inputSchema: path },
  ],
});
const handlers = new Map([["files__read", ({ path }) => `The text of ${path}`]]);

// Send `registry.listTools("openai")` to the model as `tools`.
const registry = catalog.view({ deny: ["*__delete"], names: "openai" });

// What the model might answer with.
const toolCalls = [
  { id: "call_1", function: { name: "functions.files__read", arguments: '{"Path": "a.txt"}' } },
  { id: "call_2", function: { name: "files__delete", arguments: '{"path": "a.txt"}' } },
];
const completion = {
  choices: [{ finish_reason: "tool_calls", message: { tool_calls: toolCalls } }],
};

const messages = registry.vetAll("openai", completion, { repair: ["name", "key"] }).map((call) => {
  if (!call.ok) return call.reply;
  const content = handlers.get(call.name)(call.arguments);
  return { role: "tool", tool_call_id: call.id, content };
});
for (const message of messages) console.log(JSON.stringify(message));
