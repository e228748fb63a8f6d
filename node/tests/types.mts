// Compiled and never run: what the declarations promise.
import toolvet, {
  InvalidArgumentsError,
  InvalidRequestError,
  Registry,
  ToolvetError,
  UnknownToolError,
} from "toolvet";
import type { Code, DefinitionReason, MissReason, Tool, ValueReason } from "toolvet";
import implemented from "../lib/errors.js";

type Same<A, B> = [A, B] extends [B, A] ? (0 extends 1 & (A | B) ? false : true) : false;
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...proof: Same<Actual, Expected> extends true ? [] : [never]
) => void;

const registry: Registry = new toolvet.Registry([{ name: "a" }], {
  maxBytes: 1,
  profile: undefined,
});
is<Tool[]>()([...registry]);

const refusal = registry.diagnose("a", {});
if (refusal?.code === "unknown_tool") is<MissReason>()(refusal.reason);
if (refusal?.code === "invalid_arguments") is<ValueReason>()(refusal.reason);
if (refusal) is<Code>()(refusal.code);

try {
  registry.check("a");
} catch (error) {
  if (error instanceof ToolvetError && error.code === "tool_unavailable")
    is<DefinitionReason>()(error.reason);
  if (error instanceof InvalidRequestError && error.code === "unknown_tool")
    is<MissReason>()(error.reason);
  if (error instanceof UnknownToolError) is<"unknown_tool" | "tool_unknown">()(error.code);
  if (error instanceof InvalidArgumentsError) is<ValueReason>()(error.reason);
  // @ts-expect-error: there is no such code.
  if (error instanceof ToolvetError && error.code === "unknown") throw error;
}

const vetted = registry.vet("openai", {}, { repair: ["name"] });
if (vetted.ok) is<Tool>()(vetted.tool);
else is<string>()(vetted.error.hint);
if (!vetted.ok) [{ role: "tool" as const }].push(vetted.reply);

is<Registry>()(registry.updated([], { server: "files" }).updated([], "files"));
// @ts-expect-error: a bare string is not a list.
registry.view({ deny: "a" });
// @ts-expect-error: options are in camelCase.
new Registry([], { max_bytes: 1 });

// `Registry` and `Tool` say `@implements`; this holds the errors to their declaration.
export const error: ToolvetError<string, string> = new implemented.ToolvetError();
