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

// What the model might answer with, in `message.tool_calls`.
const toolCalls = [
  { id: "call_1", function: { name: "functions.files__read", arguments: '{"Path": "a.txt"}' } },
  { id: "call_2", function: { name: "files__delete", arguments: '{"path": "a.txt"}' } },
];

const messages = toolCalls.map((call) => {
  const vetted = registry.vet("openai", call, { repair: ["name", "key"] });
  if (!vetted.ok) return vetted.reply;
  const content = handlers.get(vetted.tool.name)(vetted.arguments);
  return { role: "tool", tool_call_id: call.id, content };
});
for (const message of messages) console.log(JSON.stringify(message));
