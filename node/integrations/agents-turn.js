// One turn of an agent of the OpenAI Agents SDK. Toolvet's check is each tool's first guardrail.
"use strict";

const { CUT_OFF } = require("./guard.js");
const { textOf } = require("./verdict.js");

/**
 * @import { Agent, FunctionTool, RunContext, Tool } from "@openai/agents-core"
 * @import { Guard } from "./guard.js"
 * @import { Validator } from "./validator.js"
 * @typedef {typeof import("@openai/agents-core/utils/internal") &
 *   typeof import("@openai/agents-core/utils")} Sdk
 * @typedef {FunctionTool<any, any, any>} AnyTool
 * @typedef {NonNullable<AnyTool["inputGuardrails"]>[number]} Guardrail
 */

/** @type {WeakMap<AnyTool["invoke"], boolean>} Whether each tool's parser checks anything. */
const validates = new WeakMap();
/** @type {WeakMap<RunContext<any>, Turn>} The latest turn of each run. */
const turns = new WeakMap();

/** The tools that one request to the model offers, and the checks of the calls to them. */
class Turn {
  #sdk;
  #guard;
  #agent;
  /** @type {string[]} */
  #names = [];

  /** @param {Sdk} sdk @param {Guard} checker @param {Agent<any, any>} agent */
  constructor(sdk, checker, agent) {
    this.#sdk = sdk;
    this.#guard = checker;
    this.#agent = agent;
  }

  /**
   * The tools that the view permits, each function with toolvet's check.
   * @param {Tool<any>[]} tools @param {RunContext<any>} context
   */
  async offer(tools, context) {
    const names = tools.map((tool) => this.#sdk.getFunctionToolDisplayName(tool) ?? tool.name);
    const view = await this.#guard.viewAsync(context);
    view?.verify(names);
    turns.set(context, this);
    return tools
      .map((tool, at) => (!view || view.permits(names[at])) && this.#checked(tool, names[at]))
      .filter((tool) => !!tool);
  }

  /** @param {string} name @param {RunContext<any>} context */
  async refuseName(name, context) {
    const handoffs = (await this.#agent.getEnabledHandoffs(context)).map((it) => it.toolName);
    const verdict = this.#guard.resolve(name, { names: [...this.#names, ...handoffs] }, false);
    if (!verdict.error) return undefined;
    this.#guard.report(verdict);
    return textOf(verdict);
  }

  /** @param {Tool<any>} tool @param {string} name */
  #checked(tool, name) {
    if (tool.type !== "function") return tool;
    this.#names.push(name);
    const copy = { ...tool };
    /** @type {Guardrail} */
    const ours = { type: "tool_input", name: "toolvet", run: (it) => this.#check(tool, name, it) };
    copy.inputGuardrails = tool.inputGuardrails ? [ours].concat(tool.inputGuardrails) : [ours];
    if (!hasValidator(this.#sdk, tool)) return copy;
    // The SDK finds a tool's parser by its `invoke`, and may hide from the guardrails a call that
    // the parser refuses. Behind another `invoke`, the parser runs after them.
    copy.invoke = (context, input, details) => {
      // An agent that serves as a tool takes its own turns in the same context.
      turns.delete(context);
      return tool.invoke(context, input, details).finally(() => turns.set(context, this));
    };
    if (this.#sdk.hasDynamicFunctionToolApprovalPolicy(tool)) {
      copy.needsApproval = approvalOfParsed(this.#sdk, tool);
    }
    return copy;
  }

  /**
   * @param {AnyTool} tool @param {string} name @param {Parameters<Guardrail["run"]>[0]} data
   * @returns {ReturnType<Guardrail["run"]>}
   */
  async #check(tool, name, { toolCall }) {
    const sdk = this.#sdk;
    const parameters = () => ({
      registry: this.#guard.compile(name, tool.parameters),
      validator: hasValidator(sdk, tool) ? validatorOf(sdk, tool) : undefined,
    });
    const isCutOff = toolCall.status === "incomplete";
    // An approval function has judged the call as it came, so nothing else may run.
    const repair = !sdk.hasDynamicFunctionToolApprovalPolicy(tool);
    const text = isCutOff ? CUT_OFF : toolCall.arguments;
    const verdict = await this.#guard.vet(
      name,
      text,
      { names: this.#names, parameters },
      { repair },
    );
    if (verdict.error) return { behavior: { type: "rejectContent", message: textOf(verdict) } };
    if (verdict.changes) toolCall.arguments = JSON.stringify(verdict.arguments);
    return { behavior: { type: "allow" } };
  }
}

/**
 * False if the tool's parser only reads JSON, as that of a tool with a plain JSON Schema does.
 * @param {Sdk} sdk @param {AnyTool} tool
 */
function hasValidator(sdk, tool) {
  let has = validates.get(tool.invoke);
  if (has === undefined) validates.set(tool.invoke, (has = "issues" in validatorOf(sdk, tool)(0)));
  return has;
}

/**
 * @param {Sdk} sdk @param {AnyTool} tool
 * @returns {Validator}
 */
function validatorOf(sdk, tool) {
  return (input) => {
    const result = sdk.prepareFunctionToolInput(tool, JSON.stringify(input))?.result;
    return !result || result.success
      ? { ...result }
      : { issues: Object(result.error).issues ?? [] };
  };
}

/**
 * Gives the tool's approval function the parsed arguments, as the SDK does unguarded.
 * @param {Sdk} sdk @param {AnyTool} tool
 * @returns {AnyTool["needsApproval"]}
 */
function approvalOfParsed(sdk, tool) {
  return async (context, input, callId) => {
    const result = sdk.prepareFunctionToolInput(tool, JSON.stringify(input))?.result;
    const value = result?.success ? result.value : input;
    const isInspectable = sdk.hasInspectableFunctionToolArguments(value);
    return !isInspectable || tool.needsApproval(context, value, callId);
  };
}

module.exports = { Turn, turns };
