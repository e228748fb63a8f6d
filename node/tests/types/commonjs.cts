// `require` has the same types, and they fit the SDKs' CommonJS declarations too.
import type Anthropic from "@anthropic-ai/sdk";
import type { Tool } from "@aws-sdk/client-bedrock-runtime";
import type { FunctionDeclaration } from "@google/genai" with { "resolution-mode": "import" };
import type OpenAI from "openai";
import { InvalidArgumentsError, Registry } from "toolvet";
import { Registry as WasmRegistry } from "toolvet/wasm";
import { z } from "zod";
import { is } from "./assert.cjs";

const registry = new Registry([
  { name: "weather", inputSchema: z.object({ city: z.string() }) },
  { name: "volume", inputSchema: z.object({ level: z.number().default(1) }) },
]);
registry satisfies WasmRegistry;

const call = registry.vet("anthropic", {});
if (call.name === "volume") is<{ level?: number }>()(call.arguments);
if (!call.ok) call.reply satisfies Anthropic.ToolResultBlockParam;
// @ts-expect-error: this is the reply of another API.
if (!call.ok) call.reply satisfies OpenAI.ChatCompletionMessageParam;
new InvalidArgumentsError("No.").render("openai") satisfies OpenAI.ChatCompletionMessageParam;

registry.listTools("openai") satisfies OpenAI.ChatCompletionTool[];
registry.listTools("openai_responses") satisfies OpenAI.Responses.Tool[];
registry.listTools("anthropic") satisfies Anthropic.Tool[];
registry.listTools("gemini") satisfies FunctionDeclaration[];
registry.listTools("bedrock") satisfies Tool[];
// @ts-expect-error: these are the tools of another API.
registry.listTools("openai") satisfies Anthropic.ToolUnion[];
