// The OpenAI Agents SDK: `run(agent, prompt, guard(agent))`.
//
// The SDK keeps each tool's parser in a table of its own module, and its ES and CommonJS builds are
// different modules. So each of the two entry points hands in a loader of its own build. An older
// SDK lacks the modules, and a static import would fail before its version could be named.
"use strict";

const { OptionError } = require("../index.js");
const { quoted } = require("../lib/json.js");
const { Turn, turns } = require("./agents-turn.js");
const { keyOf } = require("./cache.js");
const { Guard } = require("./guard.js");
const { installedVersion, requireVersion, unsupported } = require("./versions.js");

/**
 * @import { Agent, AgentInputItem, CallModelInputFilter } from "@openai/agents-core"
 * @import { Sdk } from "./agents-turn.js"
 * @typedef {Agent<any, any>} AnyAgent
 * @typedef {() => Promise<Sdk>} LoadSdk
 */

const PACKAGE = "@openai/agents-core";
const OLDEST = "0.19";
const INSTALLED = installedVersion(PACKAGE);
/** @type {(keyof Sdk)[]} */
const NEEDED = [
  "getFunctionToolDisplayName",
  "hasDynamicFunctionToolApprovalPolicy",
  "hasInspectableFunctionToolArguments",
  "prepareFunctionToolInput",
];

/** How the SDK's answer to text that is not JSON begins. No hook sees such a call. */
const UNPARSED = "An error occurred while parsing tool arguments.";

/** @type {WeakMap<object, { checker: Guard, isClone: boolean }>} Each guarded agent's guard. */
const installed = new WeakMap();

/**
 * @param {LoadSdk} load
 * @returns {typeof import("./types/openai-agents.js").guard}
 */
function guardFor(load) {
  /** @type {Promise<Sdk> | undefined} */
  let loading;
  const loadSdk = () => (loading ??= loadHelpers(load));
  return (agent, { toolErrorFormatter, callModelInputFilter: theirs, ...options } = {}) => {
    requireVersion(PACKAGE, OLDEST, INSTALLED);
    install(loadSdk, agent, new Guard(options));
    /** @type {CallModelInputFilter} */
    const filter = (request) => {
      const checker = installed.get(request.agent)?.checker;
      const { input } = request.modelData;
      const modelData = { ...request.modelData, input: checker ? reword(input, checker) : input };
      return theirs ? theirs({ ...request, modelData }) : modelData;
    };
    filter.preserveInputIdentity = !theirs || theirs.preserveInputIdentity;
    return {
      toolNotFoundBehavior: "return_error_to_model",
      async toolErrorFormatter(failure) {
        const { kind, toolName, runContext } = failure;
        const turn = kind === "tool_not_found" ? turns.get(runContext) : undefined;
        return (await turn?.refuseName(toolName, runContext)) ?? toolErrorFormatter?.(failure);
      },
      callModelInputFilter: filter,
    };
  };
}

/**
 * The SDK's helpers, if it has them all. A bundle hides the version, and a later one may move them.
 * @param {LoadSdk} load
 */
async function loadHelpers(load) {
  const found = `found ${INSTALLED ?? "a version"}`;
  const sdk = await load().catch((cause) => {
    throw unsupported(PACKAGE, OLDEST, `${found} whose \`utils\` cannot be loaded`, cause);
  });
  const missing = NEEDED.find((name) => !sdk[name]);
  if (missing) throw unsupported(PACKAGE, OLDEST, `${found} without \`${missing}\``);
  return sdk;
}

/** @param {LoadSdk} loadSdk @param {AnyAgent} agent @param {Guard} checker */
function install(loadSdk, agent, checker, isClone = false) {
  const earlier = installed.get(agent);
  // Other runs may be using the agent, and must not get another caller's view.
  if (earlier && !earlier.isClone && viewKey(earlier.checker) !== viewKey(checker)) {
    throw new OptionError(
      `The agent ${quoted(agent.name)} is already guarded with another \`view\`. Guard it once, ` +
        "with a function from the run's context to the view.",
    );
  }
  installed.set(agent, { checker, isClone });
  installInHandoffs(loadSdk, agent, checker);
  if (earlier) return;

  const { getAllTools, clone } = agent;
  const current = () => installed.get(agent)?.checker ?? checker;
  /** @type {Pick<AnyAgent, "getAllTools" | "clone">} */
  const members = {
    async getAllTools(context, ...rest) {
      installInHandoffs(loadSdk, agent, current());
      const tools = await getAllTools.call(agent, context, ...rest);
      return new Turn(await loadSdk(), current(), agent).offer(tools, context);
    },
    clone(config) {
      const copy = clone.call(agent, config);
      install(loadSdk, copy, current(), true);
      return copy;
    },
  };
  for (const [key, value] of Object.entries(members)) {
    Object.defineProperty(agent, key, { value, writable: true, configurable: true });
  }
}

/**
 * What two guards share if they have the same view: its function, or its keywords in any order.
 * @param {Guard} checker
 */
function viewKey({ viewOption }) {
  if (typeof viewOption !== "object") return viewOption;
  /** @param {any} value */
  const sorted = (value) => (value && typeof value === "object" ? [...value].sort() : value);
  return keyOf(
    Object.keys(viewOption)
      .sort()
      .map((key) => [key, sorted(viewOption[key])]),
  );
}

/**
 * An agent that has a guard keeps it, unless that would leave this guard's view unapplied.
 * @param {LoadSdk} loadSdk @param {AnyAgent} agent @param {Guard} checker
 */
function installInHandoffs(loadSdk, agent, checker) {
  for (const each of agent.handoffs) {
    const target = "agent" in each ? each.agent : each;
    const theirs = installed.get(target)?.checker;
    if (!theirs || (theirs !== checker && checker.viewOption)) install(loadSdk, target, checker);
  }
}

/**
 * The input for the model, with toolvet's refusal in place of each answer to text that is not JSON.
 * @param {AgentInputItem[]} input @param {Guard} checker
 * @returns {AgentInputItem[]}
 */
function reword(input, checker) {
  const isResult = (/** @type {AgentInputItem} */ item) => item.type === "function_call_result";
  const firstNew = input.findLastIndex((item) => !isResult(item)) + 1;
  return input.map((item, at) => {
    if (item.type !== "function_call_result") return item;
    if (!String(Object(item.output).text).startsWith(UNPARSED)) return item;
    const call = input.findLast(
      (it, before) => before < at && it.type === "function_call" && it.callId === item.callId,
    );
    const error = call?.type === "function_call" && checker.diagnoseText(call.name, call.arguments);
    if (!error) return item;
    if (at >= firstNew) checker.report({ name: item.name, error });
    return checker.observes ? item : { ...item, output: String(error) };
  });
}

module.exports = { guardFor };
