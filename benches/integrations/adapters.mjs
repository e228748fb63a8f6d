// What each Node adapter adds to a valid call, beside the framework's own time for that call.
//
// A call is made through an in-memory client, or by a scripted model in a run of two steps. Bare
// and guarded calls alternate: "theirs" is the median bare call, and "ours" the median difference
// of a pair. An addition that is smaller than the noise can come out below zero.
import * as agents from "@openai/agents-core";
import { assistantMessage, functionCall } from "@openai/agents-core/testing";
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { guard as guardTools } from "toolvet/integrations/ai";
import { guard } from "toolvet/integrations/mcp";
import { guard as guardAgent } from "toolvet/integrations/openai-agents";
import {
  INFO,
  V1,
  V2,
  WEATHER,
  plain,
  scriptedModel,
} from "../../node/integrations/tests/hosts.mjs";

const ARGUMENTS = { city: "Oslo", days: 3 };
const MILLISECONDS = 1000;
const forecast = () => ({ content: [{ type: "text", text: "sunny" }] });

async function throughClient(sdk, server, name) {
  const [near, far] = sdk.InMemoryTransport.createLinkedPair();
  const client = new sdk.Client(INFO);
  await server.connect(far);
  await client.connect(near);
  return () => client.callTool({ name, arguments: ARGUMENTS });
}

const withMcpServer = (sdk) => (names, name, isGuarded) => {
  const server = new sdk.McpServer(INFO);
  for (const each of names) server.registerTool(each, { inputSchema: WEATHER }, forecast);
  return throughClient(sdk, isGuarded ? guard(server) : server, name);
};

const withServer = (sdk) => (names, name, isGuarded) => {
  const server = new sdk.Server(INFO, { capabilities: { tools: {} } });
  const tools = names.map((name) => ({ name, inputSchema: plain(WEATHER) }));
  server.setRequestHandler(sdk.list, () => ({ tools }));
  server.setRequestHandler(sdk.call, forecast);
  return throughClient(sdk, isGuarded ? guard(server) : server, name);
};

function withAiSdk(names, name, isGuarded) {
  const make = () => tool({ inputSchema: jsonSchema(plain(WEATHER)), execute: forecast });
  const tools = Object.fromEntries(names.map((name) => [name, make()]));
  const model = scriptedModel(name, JSON.stringify(ARGUMENTS));
  const settings = isGuarded ? guardTools(tools, { model }) : { model, tools };
  return () => generateText({ prompt: "Go.", stopWhen: stepCountIs(2), ...settings });
}

function withAgentsSdk(names, name, isGuarded) {
  const template = agents.tool({ name, parameters: WEATHER, execute: () => "sunny" });
  const getResponse = async ({ input }) => {
    const call = functionCall(name, ARGUMENTS, { callId: "1" });
    return {
      output: [input.length > 1 ? assistantMessage("Done.") : call],
      usage: new agents.Usage(),
    };
  };
  const tools = names.map((name) => ({ ...template, name }));
  const agent = new agents.Agent({ name: "bench", model: { getResponse }, tools });
  const settings = isGuarded ? guardAgent(agent) : {};
  const runner = new agents.Runner({ tracingDisabled: true });
  return () => runner.run(agent, "Go.", settings);
}

async function timed(call) {
  const start = process.hrtime.bigint();
  await call();
  return Number(process.hrtime.bigint() - start);
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

async function compare(bare, guarded) {
  const pairs = [];
  for (const end = Date.now() + MILLISECONDS; Date.now() < end;) {
    pairs.push([await timed(bare), await timed(guarded)]);
    pairs.push([await timed(guarded), await timed(bare)].reverse());
  }
  // The first half is the compiler's warm-up.
  pairs.splice(0, pairs.length / 2);
  const ours = median(pairs.map(([before, after]) => after - before));
  return { ours, theirs: median(pairs.map(([before]) => before)), unit: "ns" };
}

for (const [peer, make] of [
  ["MCP TypeScript SDK 1, McpServer", withMcpServer(V1)],
  ["MCP TypeScript SDK 1, low-level Server", withServer(V1)],
  ["MCP TypeScript SDK 2, McpServer", withMcpServer(V2)],
  ["MCP TypeScript SDK 2, low-level Server", withServer(V2)],
  ["AI SDK", withAiSdk],
  ["OpenAI Agents SDK", withAgentsSdk],
]) {
  for (const count of [10, 1000]) {
    const names = Array.from({ length: count }, (_, index) => `get_weather_${index}`);
    const name = names[count / 2];
    const times = await compare(await make(names, name, false), await make(names, name, true));
    const job = { job: "Adapter's added time, Node", input: `${count} tools`, peer };
    console.log(JSON.stringify({ ...job, ...times }));
  }
}
