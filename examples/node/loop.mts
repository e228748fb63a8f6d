import OpenAI from "openai";
import { Registry } from "toolvet";
import { z } from "zod";

const client = new OpenAI();
const registry = new Registry([
  { name: "get_weather", inputSchema: z.object({ city: z.string() }) },
]).view({ provider: "openai_strict" });
const request = { model: process.env.MODEL!, tools: registry.listTools("openai") };
const messages: OpenAI.ChatCompletionMessageParam[] = [
  { role: "user", content: "What is the weather in Oslo?" },
];

for (let turn = 0; turn < 10; turn++) {
  const response = await client.chat.completions.create({ ...request, messages });
  messages.push(response.choices[0].message);
  const calls = registry.vetAll("openai", response);
  if (calls.length === 0) break;
  for (const call of calls) {
    if (call.ok) {
      const content = `4 °C in ${call.arguments.city}`;
      messages.push({ role: "tool", tool_call_id: call.id, content });
    } else {
      messages.push(call.reply);
    }
  }
}
console.log(messages.at(-1)?.content);
