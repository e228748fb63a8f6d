// Calls actions_server.py: `API_KEY=... node actions_client.mjs`.
import { InvalidRequestError } from "toolvet";
import { ActionsClient } from "toolvet/http";

const url = `http://127.0.0.1:${process.env.PORT ?? 8000}`;
const client = new ActionsClient(url, { apiKey: process.env.API_KEY });
const { action, result } = await client.call("fake.echo", { text: "hi" });
console.log(action.status, result.echo);
try {
  await client.call("fake.ecko", { text: "hi" });
} catch (error) {
  if (!(error instanceof InvalidRequestError)) throw error;
  console.log(error.code, error.action?.status, error.hint);
}
