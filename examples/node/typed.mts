import { Registry } from "toolvet";
import { z } from "zod";

const registry = new Registry([
  { name: "get_weather", inputSchema: z.object({ city: z.string(), days: z.int().default(1) }) },
  { name: "set_volume", inputSchema: z.object({ level: z.int().max(10) }) },
]);

// Send `registry.listTools("anthropic")` to the model as `tools`. It might answer with this.
const message = {
  role: "assistant",
  stop_reason: "tool_use",
  content: [
    { type: "tool_use", id: "a", name: "get_weather", input: { city: "Oslo" } },
    { type: "tool_use", id: "b", name: "set_volume", input: { level: 11 } },
    { type: "tool_use", id: "c", name: "get_wether", input: { city: "Oslo" } },
  ],
};

for (const call of registry.vetAll("anthropic", message)) {
  if (!call.ok) {
    console.log(call.reply.content); // `reply` is a `tool_result` block, ready to send back.
  } else if (call.name === "get_weather") {
    const { city, days = 1 } = call.arguments; // { city: string; days?: number }
    console.log(`Forecast for ${city.toUpperCase()}, ${days} day(s)`);
  } else {
    console.log(`Volume ${call.arguments.level.toFixed()}`); // { level: number }
  }
}
