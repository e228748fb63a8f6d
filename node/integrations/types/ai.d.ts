import type { LanguageModel, ToolCallRepairFunction, ToolSet } from "ai";
import type { GuardOptions } from "./options.js";

export type { GuardOptions };

export type AiGuardOptions = GuardOptions & {
  /** The model, whose stop reason and raw text show whether a call was cut off. */
  model?: LanguageModel | undefined;
};

/** Settings to spread into `generateText`, `streamText` or an agent. */
export interface Guarded<Tools extends ToolSet> {
  /** The tools as they are when this is read, each of which checks its input. */
  readonly tools: Tools;
  /** Makes the repairs, and words the refusals. */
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
