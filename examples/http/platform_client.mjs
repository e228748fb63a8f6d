// Calls platform_server.py: `API_KEY=... node platform_client.mjs`.
import { InvalidRequestError } from "toolvet";
import { PlatformClient } from "toolvet/http";

const url = `http://127.0.0.1:${process.env.PORT ?? 8000}`;
const options = { apiKey: process.env.API_KEY, tools: ["senatus_search"] };
const client = await PlatformClient.connect(url, options);
console.log((await client.call("senatus_search", { query: "postal" }))[0]);
try {
  await client.call("senatus-search", { query: "postal" });
} catch (error) {
  if (!(error instanceof InvalidRequestError)) throw error;
  console.log(error.code, error.hint);
}
