import type { LanguageModel, ToolCallRepairFunction, ToolSet } from "ai";
import type { GuardOptions } from "./options.js";

export type { CallEvent, GuardOptions } from "./options.js";

export type AiGuardOptions = GuardOptions & {
  /** The model, whose stop reason and raw text show whether a call was cut off. */
  model?: LanguageModel | undefined;
  /** A hook of your own, for the calls that toolvet cannot repair. What it returns is checked. */
  repairToolCall?: ToolCallRepairFunction<ToolSet> | undefined;
};

/** Settings to spread into `generateText`, `streamText` or an agent. */
export interface Guarded<Tools extends ToolSet> {
  /** The tools as they are when this is read, each of which checks its input. */
  readonly tools: Tools;
  /** Words the refusals, and repairs names and text. */
  repairToolCall: ToolCallRepairFunction<Tools>;
  /** The same hook, under its name in version 6. */
  experimental_repairToolCall: ToolCallRepairFunction<Tools>;
}

/** Settings under which the tool calls that toolvet refuses do not run. */
export function guard<Tools extends ToolSet>(
  tools: Tools,
  options: Omit<AiGuardOptions, "model"> & { model: LanguageModel },
): Guarded<Tools> & { model: LanguageModel };
export function guard<Tools extends ToolSet>(
  tools: Tools,
  options?: AiGuardOptions,
): Guarded<Tools>;
