// The same bad call in the OpenAI Agents SDK, before and after one line.
import { Agent, run, setTracingDisabled, tool } from "@openai/agents-core";
import { ScriptedModel, assistantMessage, functionCall } from "@openai/agents-core/testing";
import { guard } from "toolvet/integrations/openai-agents";
import { z } from "zod";

const setVolume = tool({
  name: "set_volume",
  description: "Sets the volume.",
  parameters: z.object({ level: z.number() }),
  execute: ({ level }) => `Volume: ${level}`,
});

function scriptedAgent() {
  const call = functionCall("set_volum", { level: 3 }, { callId: "1" });
  const model = new ScriptedModel([[call], [assistantMessage("Done.")]]);
  return new Agent({ name: "assistant", model, tools: [setVolume] });
}

setTracingDisabled(true);
await run(scriptedAgent(), "Louder.").catch((error) => console.log("Before:", error.message));
const agent = scriptedAgent();
const result = await run(agent, "Louder.", guard(agent));
console.log("After:", result.newItems[1].output);
