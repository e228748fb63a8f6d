// Each framework behind one interface, driven by a real client or by a scripted model. Every host
// offers `get_weather` and `set_volume`, and hides `admin_reset` in that framework's own way.
// With `null` for its options, a host is not guarded.
import * as client2 from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server as Server1 } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import * as server2 from "@modelcontextprotocol/server";
import * as agents from "@openai/agents-core";
import { ScriptedModel, assistantMessage, functionCall } from "@openai/agents-core/testing";
import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";
import { guard as guardTools } from "toolvet/integrations/ai";
import { guard } from "toolvet/integrations/mcp";
import { guard as guardAgent } from "toolvet/integrations/openai-agents";
import { z } from "zod";

export const INFO = { name: "test", version: "1" };
export const WEATHER = z.object({ city: z.string(), days: z.number().optional() });
export const VOLUME = z.object({ level: z.number() });

export const V1 = {
  McpServer: McpServer1,
  Server: Server1,
  Client: Client1,
  InMemoryTransport,
  list: ListToolsRequestSchema,
  call: CallToolRequestSchema,
};
export const V2 = { ...server2, Client: client2.Client, list: "tools/list", call: "tools/call" };

/** What a schema looks like to a tool that has no Zod behind it. */
export const plain = (schema) => z.toJSONSchema(schema, { io: "input" });

function withTools(host) {
  host.add("get_weather", WEATHER);
  host.add("set_volume", VOLUME);
  host.add("admin_reset", VOLUME);
  return host;
}

function mcpHost(sdk, server, add) {
  let client;
  const host = {
    server,
    ran: [],
    add,
    run(name, args) {
      host.ran.push([name, args]);
      return { content: [{ type: "text", text: "done" }] };
    },
    async connected() {
      if (!client) {
        const [near, far] = sdk.InMemoryTransport.createLinkedPair();
        client = new sdk.Client(INFO);
        await server.connect(far);
        await client.connect(near);
      }
      return client;
    },
    result: async (name, args) => (await host.connected()).callTool({ name, arguments: args }),
    async listed() {
      const pages = [await (await host.connected()).listTools()];
      for (let cursor; (cursor = pages.at(-1).nextCursor);)
        pages.push(await client.listTools({ cursor }));
      return pages.flatMap((page) => page.tools.map((tool) => tool.name));
    },
    /** Sends `params` as they are, which a client would not, and gives the JSON-RPC response. */
    async send(params) {
      const [near, far] = sdk.InMemoryTransport.createLinkedPair();
      await server.close();
      await server.connect(far);
      return new Promise((resolve) => {
        near.onmessage = resolve;
        near.send({ jsonrpc: "2.0", id: 7, method: "tools/call", params });
      });
    },
    call: (name, args) =>
      host.result(name, args).then(
        (result) => ({ text: result.content[0].text, isError: result.isError === true }),
        (error) => ({ text: error.message.replace("MCP error -32602: ", ""), isError: true }),
      ),
  };
  return host;
}

export const highLevel = (sdk) => (options) => {
  const server = new sdk.McpServer(INFO);
  if (options !== null) guard(server, options);
  const host = mcpHost(sdk, server, (name, inputSchema) => {
    const added = server.registerTool(name, { inputSchema }, (args) => host.run(name, args));
    if (name === "admin_reset") added.disable();
    return added;
  });
  return withTools(host);
};

/** Lists one tool a page, and never announces a change. */
export const lowLevel = (sdk) => (options) => {
  const server = new sdk.Server(INFO, { capabilities: { tools: {} } });
  const tools = [];
  const host = mcpHost(sdk, server, (name, schema) => {
    if (name !== "admin_reset") tools.push({ name, inputSchema: plain(schema) });
  });
  server.setRequestHandler(sdk.list, ({ params }) => {
    const at = Number(params?.cursor ?? 0);
    return { tools: [tools[at]], nextCursor: at + 1 < tools.length ? `${at + 1}` : undefined };
  });
  server.setRequestHandler(sdk.call, ({ params }) => host.run(params.name, params.arguments));
  if (options !== null) guard(server, options);
  return withTools(host);
};

/** Makes one call, and then repeats the answer that it was sent. */
export function scriptedModel(toolName, input, { stop = "tool-calls", after = [] } = {}) {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const doGenerate = async ({ prompt }) => {
    const output = prompt.at(-1).content[0].output;
    const part = output
      ? { type: "text", text: JSON.stringify(output) }
      : { type: "tool-call", toolCallId: "1", toolName, input };
    const finishReason = { unified: output ? "stop" : stop };
    return { content: output ? [part] : [part, ...after], finishReason, usage, warnings: [] };
  };
  const doStream = async (request) => {
    const { content, finishReason } = await doGenerate(request);
    const text = [
      { type: "text-start", id: "1" },
      { type: "text-delta", id: "1", delta: content[0].text },
      { type: "text-end", id: "1" },
    ];
    const parts = content[0].type === "text" ? text : content;
    return { stream: ReadableStream.from([...parts, { type: "finish", finishReason, usage }]) };
  };
  const names = { specificationVersion: "v3", provider: "test", modelId: "scripted" };
  return { ...names, supportedUrls: {}, doGenerate, doStream };
}

export const aiSdk = (generate, toSchema) => (options) => {
  const tools = {};
  const guarded = options === null ? { tools } : guardTools(tools, options);
  const host = {
    ran: [],
    add(name, schema, settings) {
      const execute = (args) => (host.ran.push([name, args]), "done");
      tools[name] = tool({ inputSchema: toSchema(schema), execute, ...settings });
    },
    listed: async () => Object.keys(guarded.tools).filter((name) => name !== "admin_reset"),
    async call(name, args, settings) {
      const result = await generate({
        model: scriptedModel(name, typeof args === "string" ? args : JSON.stringify(args)),
        prompt: "Go.",
        stopWhen: stepCountIs(2),
        activeTools: Object.keys(tools).filter((name) => name !== "admin_reset"),
        ...guarded,
        ...settings,
      });
      const { type, value } = JSON.parse(await result.text);
      // Version 7 puts the name of the error's class first.
      return { text: value.replace(/^(AI_\w+|Error): /, ""), isError: type === "error-text" };
    },
  };
  return withTools(host);
};

export const agentsSdk =
  (toSettings, stream = false) =>
  (options) => {
    const agent = new agents.Agent({ name: "test" });
    const host = {
      agent,
      ran: [],
      settings: options === null ? {} : guardAgent(agent, options),
      add(name, schema, settings) {
        const execute = (args) => (host.ran.push([name, args]), "done");
        const isEnabled = name !== "admin_reset";
        const made = agents.tool({ name, execute, isEnabled, ...toSettings(schema), ...settings });
        // `tool` replaces the letters outside ASCII.
        agent.tools.push({ ...made, name });
      },
      /** Runs a model that makes each of `calls` in a turn of its own, and then finishes. */
      async result(calls, state = "Go.") {
        host.model = new ScriptedModel(
          [...calls, assistantMessage("finished")].map((it) => [it].flat()),
        );
        const runner = new agents.Runner({ model: host.model, tracingDisabled: true });
        const result = await runner.run(host.agent, state, { ...host.settings, stream });
        await result.completed;
        return result;
      },
      /** The answers that the model was last sent. */
      answers: () =>
        host.model.calls
          .at(-1)
          .request.input.filter((item) => item.type === "function_call_result")
          .map(({ output }) => output.text ?? output),
      async call(name, args) {
        await host.result([functionCall(name, args, { callId: "1" })]);
        const [text] = host.answers();
        return { text, isError: text !== "done" };
      },
      async listed() {
        await host.result([]);
        return host.model.calls[0].request.tools.map((tool) => tool.name);
      },
    };
    return withTools(host);
  };

const asJsonSchema = (schema) => jsonSchema(plain(schema));

export const MCP_HOSTS = {
  "McpServer 1": highLevel(V1),
  "McpServer 2": highLevel(V2),
  "Server 1": lowLevel(V1),
  "Server 2": lowLevel(V2),
};
export const AI_HOSTS = {
  "generateText with JSON Schema": aiSdk(generateText, asJsonSchema),
  "streamText with JSON Schema": aiSdk(streamText, asJsonSchema),
  "generateText with Zod": aiSdk(generateText, (schema) => schema),
};
export const AGENTS_HOSTS = {
  "Agents SDK with JSON Schema": agentsSdk((it) => ({
    parameters: { ...plain(it) },
    strict: false,
  })),
  "Agents SDK with Zod": agentsSdk((parameters) => ({ parameters })),
  "Agents SDK with Zod, streamed": agentsSdk((parameters) => ({ parameters }), true),
};
export const HOSTS = { ...MCP_HOSTS, ...AI_HOSTS, ...AGENTS_HOSTS };
