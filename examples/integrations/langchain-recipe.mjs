// A middleware that checks the tool calls of a LangChain.js agent, and four calls through it.
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { FakeToolCallingModel, ToolMessage, createAgent, createMiddleware, tool } from "langchain";
import { Registry } from "toolvet";
import { z } from "zod";

function toolvetMiddleware(tools) {
  const registry = new Registry(
    // Without `io: "input"`, a key that has a default is required.
    tools.map(({ name, schema }) => ({ name, inputSchema: toJsonSchema(schema, { io: "input" }) })),
  );
  return createMiddleware({
    name: "toolvet",
    wrapToolCall(request, handler) {
      const { id, name, args } = request.toolCall;
      const message = request.state.messages.findLast((each) => each.type === "ai");
      const { finish_reason, stop_reason, status } = message.response_metadata;
      const ranOut = /length|max_tokens|incomplete/i.test(finish_reason ?? stop_reason ?? status);
      // LangChain completes JSON that was cut off, so such a call is checked as unfinished text.
      const isCutOff = ranOut && message.tool_calls.at(-1).id === id;
      const error = registry.diagnose(name, isCutOff ? "{" : args);
      if (!error) return handler(request);
      return new ToolMessage({ content: String(error), tool_call_id: id, name, status: "error" });
    },
  });
}

const getWeather = tool(({ city, days }) => `${city}: sunny for ${days} day(s)`, {
  name: "get_weather",
  schema: z.object({ city: z.string(), days: z.number().default(1) }),
});

for (const [name, args, finish_reason] of [
  ["get_weather", { city: "Oslo" }],
  ["get_weather", { city: "Oslo", dayz: 5 }],
  ["get_wether", { city: "Oslo" }],
  ["get_weather", { city: "Os" }, "length"],
]) {
  const model = new FakeToolCallingModel({ toolCalls: [[{ id: "1", name, args }], []] });
  const stopReason = createMiddleware({
    name: "scripted stop reason",
    wrapModelCall: async (request, handler) =>
      Object.assign(await handler(request), { response_metadata: { finish_reason } }),
  });
  const middleware = [stopReason, toolvetMiddleware([getWeather])];
  const agent = createAgent({ model, tools: [getWeather], middleware });
  const { messages } = await agent.invoke({ messages: ["Weather in Oslo?"] });
  console.log(messages[2].content);
}
