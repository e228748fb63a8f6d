// The same bad call in Vercel's AI SDK, before and after one line.
import { generateText, jsonSchema, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { guard } from "toolvet/integrations/ai";

const tools = {
  set_volume: tool({
    inputSchema: jsonSchema({ type: "object", properties: { level: { type: "integer" } } }),
    execute: ({ level }) => `Volume: ${level}`,
  }),
};

const badCall = { toolCallId: "1", toolName: "set_volume", input: '{"level": "loud"}' };
const model = new MockLanguageModelV3({
  doGenerate: {
    content: [{ type: "tool-call", ...badCall }],
    finishReason: { unified: "tool-calls" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  },
});
const answer = (result) => result.response.messages[1].content[0].output.value;

console.log("Before:", answer(await generateText({ model, prompt: "Louder.", tools })));
const guarded = guard(tools, { model });
console.log("After:", answer(await generateText({ prompt: "Louder.", ...guarded })));
