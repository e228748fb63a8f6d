// What toolvet writes fits the SDK that it is for, and no other. What an SDK gives fits toolvet.
import type Anthropic from "@anthropic-ai/sdk";
import type * as Bedrock from "@aws-sdk/client-bedrock-runtime";
import type * as Gemini from "@google/genai";
import type * as Mcp from "@modelcontextprotocol/sdk/types.js";
import type OpenAI from "openai";
import { Registry, type Api, type Definitions, type Replies } from "toolvet";
import { is } from "./assert.cjs";

interface SdkDefinitions {
  mcp: Mcp.Tool;
  openai: OpenAI.ChatCompletionTool;
  openai_responses: OpenAI.Responses.Tool;
  anthropic: Anthropic.ToolUnion | Anthropic.Beta.BetaToolUnion;
  gemini: Gemini.FunctionDeclaration;
  gemini_interactions: Gemini.Interactions.Tool;
  bedrock: Bedrock.Tool;
}
interface SdkReplies {
  mcp: Mcp.JSONRPCMessage & { result?: Mcp.CallToolResult };
  openai: OpenAI.ChatCompletionMessageParam;
  openai_responses: OpenAI.Responses.ResponseInputItem;
  anthropic: Anthropic.ContentBlockParam;
  gemini: Gemini.FunctionResponse;
  gemini_interactions: Gemini.Interactions.Step;
  bedrock: Bedrock.ContentBlock;
}

/** For each SDK, the formats that it takes. */
type Taken<Ours extends Record<Api, unknown>, Theirs extends Record<Api, unknown>> = {
  [Sdk in Api]: { [F in Api]: [Ours[F]] extends [Theirs[Sdk]] ? F : never }[Api];
};
declare const definitions: Taken<Definitions, SdkDefinitions>;
declare const replies: Taken<Replies, SdkReplies>;
is<{ [Sdk in Api]: Sdk }>()(definitions);
is<{ [Sdk in Api]: Sdk }>()(replies);

const registry = new Registry([]);
const model = "any";
const tool = registry.resolve("a");

export async function chat(client: OpenAI, messages: OpenAI.ChatCompletionMessageParam[]) {
  const request = { model, messages, tools: registry.listTools("openai") };
  const completion = await client.chat.completions.create(request);
  for (const call of registry.vetAll("openai", completion)) if (!call.ok) messages.push(call.reply);
  for (const call of completion.choices[0].message.tool_calls ?? []) registry.vet("openai", call);
  const stream = registry.stream("openai");
  for await (const chunk of await client.chat.completions.create({ ...request, stream: true })) {
    messages.push(...stream.feed(chunk).map((call) => call.reply));
  }
  // @ts-expect-error: these are the tools of another API.
  await client.chat.completions.create({ model, messages, tools: registry.listTools("anthropic") });
  // @ts-expect-error: without a format, they are MCP's.
  await client.chat.completions.create({ model, messages, tools: registry.listTools() });
  // @ts-expect-error: this is the reply of another API.
  for (const call of registry.vetAll("gemini", completion)) if (!call.ok) messages.push(call.reply);
  // @ts-expect-error: so is this.
  messages.push(registry.diagnose("a")!.render("anthropic", "a"));
}

export async function responses(client: OpenAI, input: OpenAI.Responses.ResponseInput) {
  const request = { model, input, tools: registry.listTools({ format: "openai_responses" }) };
  const response = await client.responses.create(request);
  for (const call of registry.vetAll("openai_responses", response))
    if (!call.ok) input.push(call.reply);
  registry.vet("openai_responses", response.output[0]);
  const stream = registry.stream("openai_responses");
  for await (const event of client.responses.stream(request)) stream.feed(event);
  input.push(registry.diagnose("a")!.render("openai_responses", { id: "a" }));
}

export async function anthropic(client: Anthropic, messages: Anthropic.MessageParam[]) {
  const request = { model, max_tokens: 1, messages, tools: registry.listTools("anthropic") };
  const message = await client.messages.create(request);
  await client.beta.messages.create({ ...request, tools: [tool.definition("anthropic")] });
  const content = registry.vetAll("anthropic", message).flatMap((call) => call.reply ?? []);
  messages.push({ role: "user", content });
  registry.vet("anthropic", message.content[0]);
  const stream = registry.stream("anthropic");
  for await (const event of client.messages.stream(request)) stream.feed(event);
  // @ts-expect-error: these are the tools of another API.
  await client.messages.create({ ...request, tools: registry.listTools("openai") });
}

export async function gemini(client: Gemini.GoogleGenAI, contents: Gemini.Content[]) {
  const config = { tools: [{ functionDeclarations: registry.listTools("gemini") }] };
  const response = await client.models.generateContent({ model, contents, config });
  for (const call of registry.vetAll("gemini", response)) {
    if (!call.ok) contents.push({ role: "user", parts: [{ functionResponse: call.reply }] });
    // @ts-expect-error: the reply belongs under `functionResponse`.
    if (!call.ok) contents.push({ role: "user", parts: [call.reply] });
  }
  for (const call of response.functionCalls ?? []) registry.vet("gemini", call);
  const stream = registry.stream("gemini");
  for await (const chunk of await client.models.generateContentStream({
    model,
    contents,
    config,
  })) {
    stream.feed(chunk);
  }
  // @ts-expect-error: the declarations belong under `functionDeclarations`.
  registry.listTools("gemini") satisfies Gemini.Tool[];
  // @ts-expect-error: these are the tools of another API.
  registry.listTools("anthropic") satisfies Gemini.FunctionDeclaration[];
}

export async function interactions(client: Gemini.GoogleGenAI) {
  const tools = registry.listTools("gemini_interactions");
  const interaction = await client.interactions.create({ model, input: "Go.", tools });
  const input = registry.vetAll("gemini_interactions", interaction).flatMap((it) => it.reply ?? []);
  const stream = registry.stream("gemini_interactions");
  for await (const event of await client.interactions.create({ model, input, stream: true })) {
    stream.feed(event);
  }
}

export async function bedrock(client: Bedrock.BedrockRuntime, messages: Bedrock.Message[]) {
  const request = {
    modelId: model,
    messages,
    toolConfig: { tools: registry.listTools("bedrock") },
  };
  const response = await client.converse(request);
  const content = registry.vetAll("bedrock", response).flatMap((call) => call.reply ?? []);
  messages.push({ role: "user", content });
  const stream = registry.stream("bedrock");
  for await (const event of (await client.converseStream(request)).stream ?? []) stream.feed(event);
}

// The SDKs' own tool objects are catalogs, of which nothing is known at compile time.
declare const theirs: { [Sdk in Api]: SdkDefinitions[Sdk][] };
is<Registry>()(new Registry(theirs.openai));
is<Registry>()(Registry.fromServers(theirs));
is<Registry>()(new Registry([] as Gemini.Tool[]));
is<Registry>()(new Registry({} as Mcp.ListToolsResult));
({ tools: registry.listTools() }) satisfies Mcp.ListToolsResult;
