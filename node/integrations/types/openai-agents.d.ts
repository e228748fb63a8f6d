import type {
  Agent,
  AgentOutputType,
  CallModelInputFilter,
  RunContext,
  ToolErrorFormatter,
} from "@openai/agents-core";
import type { AsyncView, GuardOptions } from "./options.js";

export type { CallEvent } from "./options.js";

export type AgentsGuardOptions<Context> = GuardOptions<AsyncView<RunContext<Context>>> & {
  /** Words the errors that are not toolvet's. */
  toolErrorFormatter?: ToolErrorFormatter | undefined;
  /** Runs after toolvet's own filter. */
  callModelInputFilter?: CallModelInputFilter | undefined;
};

/** Options for `run`, under which every refusal reaches the model and the run goes on. */
export interface GuardedRun {
  toolNotFoundBehavior: "return_error_to_model";
  toolErrorFormatter: ToolErrorFormatter;
  callModelInputFilter: CallModelInputFilter;
}

/** Makes `agent`, and each agent that it hands off to, refuse the calls that toolvet refuses. */
export function guard<Context, Output extends AgentOutputType>(
  agent: Agent<Context, Output>,
  options?: AgentsGuardOptions<Context>,
): GuardedRun;
