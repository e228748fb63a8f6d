// The program that is deployed. It loads its catalog as the script starts, as most programs do.
import { InvalidArgumentsError, Registry } from "toolvet";
import { isErrorAnswer } from "toolvet/http";

const city = { type: "string", pattern: "^\\p{Lu}" };
const registry = new Registry([{ name: "weather", inputSchema: { properties: { city } } }]);

export function answers() {
  const refusal = registry.view({ allow: ["weather"] }).diagnose("weather", { city: "oslo" });
  return [
    registry.parse("weather", '{"city": "Århus"}').arguments.city,
    refusal instanceof InvalidArgumentsError && !isErrorAnswer(refusal) && refusal.issues[0].path,
    registry.diagnose("wether").suggestions,
  ].join(" ");
}
