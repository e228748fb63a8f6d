// The same bad call to a server on the official MCP SDK, before and after one line.
import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { guard } from "toolvet/integrations/mcp";
import { z } from "zod";

const server = new McpServer({ name: "weather", version: "1.0.0" });
const inputSchema = z.object({ city: z.string(), days: z.number().default(1) });
server.registerTool("get_weather", { inputSchema }, ({ city, days }) => ({
  content: [{ type: "text", text: `${city}: sunny for ${days} day(s)` }],
}));

const client = new Client({ name: "example", version: "1.0.0" });
const [near, far] = InMemoryTransport.createLinkedPair();
await server.connect(far);
await client.connect(near);

const badCall = { name: "get_weather", arguments: { city: "Oslo", dayz: 5 } };
console.log("Before:", (await client.callTool(badCall)).content[0].text);
guard(server);
console.log("After:", (await client.callTool(badCall)).content[0].text);
