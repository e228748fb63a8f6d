// Accepts one call, and refuses two.
import { InvalidRequestError, Registry } from "toolvet";

const registry = new Registry([
  {
    name: "get_weather",
    inputSchema: {
      type: "object",
      properties: { city: { type: "string" }, unit: { enum: ["celsius", "fahrenheit"] } },
      required: ["city"],
    },
  },
]);

for (const [name, text] of [
  ["get_weather", '{"city": "Oslo"}'],
  ["get_wether", '{"city": "Oslo"}'],
  ["get_weather", '{"unit": "Celsius"}'],
]) {
  try {
    const call = registry.parse(name, text);
    console.log("run", call.name, call.arguments);
  } catch (error) {
    if (!(error instanceof InvalidRequestError)) throw error;
    console.log(`${error.code}: ${error}`);
  }
}
