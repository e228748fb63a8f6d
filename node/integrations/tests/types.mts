// Compiled, not run: the adapters fit the frameworks' own types.
import { Server as Server1 } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpServer, Server, type ServerContext } from "@modelcontextprotocol/server";
import { Agent, run } from "@openai/agents-core";
import { generateText, tool } from "ai";
import { guard as guardTools } from "toolvet/integrations/ai";
import { guard } from "toolvet/integrations/mcp";
import { guard as guardAgent } from "toolvet/integrations/openai-agents";
import { z } from "zod";

const info = { name: "test", version: "1" };
guard(new McpServer(info), { repair: ["key"], maxDepth: 8 }) satisfies McpServer;
guard(new McpServer1(info), { listPerCall: true }) satisfies McpServer1;
guard(new Server(info)) satisfies Server;
guard(new Server1(info)) satisfies Server1;
guard(new Server(info), {
  mode: "observe",
  onEvent: (event) => event.issues[0].path satisfies string,
  view: async (context: ServerContext) => ({ allow: context.http?.authInfo?.scopes ?? [] }),
});
// @ts-expect-error There is no such kind.
guard(new Server(info), { repair: ["typo"] });

const tools = { dim: tool({ inputSchema: z.object({ level: z.number() }), execute: () => "" }) };
const result = await generateText({ model: "any", prompt: "Go.", ...guardTools(tools) });
result.staticToolCalls[0].input.level satisfies number;
await generateText({ prompt: "Go.", ...guardTools(tools, { model: "any" }) });

const agent = new Agent<{ denied: string[] }>({ name: "test" });
const guarded = guardAgent(agent, { view: ({ context }) => ({ deny: context.denied }) });
await run(agent, "Go.", { ...guarded, context: { denied: ["dim"] } });
