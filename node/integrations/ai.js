// Vercel's AI SDK: `generateText({ prompt, ...guard(tools, { model }) })`.
"use strict";

const { TypeValidationError, asSchema, jsonSchema } = require("ai");
const { version } = require("ai/package.json");
const { InvalidRequestError } = require("../index.js");
const { screened } = require("./ai-model.js");
const { CUT_OFF, Guard, textFault } = require("./guard.js");
const { tryParse } = require("./validator.js");
const { textOf } = require("./verdict.js");
const { requireVersion } = require("./versions.js");

/**
 * @import { Schema, Tool, ToolCallRepairFunction, ToolSet } from "ai"
 * @import { Registry } from "../index.js"
 * @import { Validator } from "./validator.js"
 * @import { Verdict } from "./verdict.js"
 * @typedef {ToolCallRepairFunction<ToolSet>} RepairHook
 */

/** Text with these faults has no one reading, so no hook may mend it. */
const BEYOND_REPAIR = ["truncated", "duplicate_key"];

/** @type {WeakMap<object, string | typeof CUT_OFF>} What each call was before it was made unreadable. */
const texts = new WeakMap();
/** @type {WeakMap<object, Verdict>} The verdict behind each error that a tool's check has given. */
const verdicts = new WeakMap();

/** @type {(tools: ToolSet, options?: import("./types/ai.js").AiGuardOptions) => object} */
function guard(tools, { model, repairToolCall, ...options } = {}) {
  requireVersion("ai", "6.0", version);
  const checks = new Checks(tools, new Guard(options));
  /** @type {RepairHook} */
  const hook = (failure) => checks.repair(failure, repairToolCall);
  return {
    // A proxy would follow `tools` more closely, but makes each step of a run several times slower.
    get tools() {
      return checks.tools();
    },
    // Version 7 reads the first name, and version 6 the second.
    repairToolCall: hook,
    experimental_repairToolCall: hook,
    ...(model && { model: screened(model, (call, isCutOff) => checks.screen(call, isCutOff)) }),
  };
}

/** The three places where the SDK shows a call: the model, the tool's schema, and the hook. */
class Checks {
  #tools;
  #guard;
  /** @type {[name: string, original: Tool, checked: Tool][]} */
  #known = [];
  /** @type {ToolSet | undefined} */
  #checked;
  /** @type {Set<string>} Calls that are reported already, and have yet to reach their schema. */
  #reported = new Set();

  /** @param {ToolSet} tools @param {Guard} checker */
  constructor(tools, checker) {
    this.#tools = tools;
    this.#guard = checker;
  }

  /** The tools that the view permits, each with toolvet's check ahead of its own. */
  tools() {
    const [tools, known, view] = [this.#tools, this.#known, this.#guard.view()];
    view?.verify(Object.keys(tools));
    const names = view ? Object.keys(tools).filter((it) => view.permits(it)) : Object.keys(tools);
    /** @type {(name: string, at: number) => boolean} */
    const isKnown = (name, at) => known[at]?.[0] === name && known[at][1] === tools[name];
    if (this.#checked && names.length === known.length && names.every(isKnown))
      return this.#checked;
    this.#known = names.map((name, at) =>
      isKnown(name, at) ? known[at] : [name, tools[name], this.#withCheck(name, tools[name])],
    );
    const checked = Object.fromEntries(this.#known.map(([name, , tool]) => [name, tool]));
    // It has no prototype, since a model may well ask for "constructor".
    return (this.#checked = Object.setPrototypeOf(checked, null));
  }

  /**
   * Makes a call unreadable if the SDK would misread it, so that it comes to the repair hook.
   * @type {import("./ai-model.js").Screen}
   */
  screen(call, isCutOff) {
    const fault = textFault(call.input);
    // Text that is plainly unfinished comes to the hook anyway.
    if (isCutOff ? fault === "truncated" : fault !== "duplicate_key") return call;
    const name = call.toolName;
    const text = isCutOff ? CUT_OFF : call.input;
    if (!this.#guard.observes) {
      const unreadable = { ...call, input: "{" };
      texts.set(unreadable, text);
      return unreadable;
    }
    if (this.#checked?.[name] && this.#markReported(name, call.input)) {
      const error = this.#guard.diagnoseText(name, text);
      this.#guard.report({ name, ...(error && { error }) });
    }
    return call;
  }

  /**
   * The SDK calls this with the text of a call that has failed, and the tools that were active.
   * @param {Parameters<RepairHook>[0]} failure @param {RepairHook | undefined} theirs
   */
  async repair(failure, theirs) {
    const { toolCall, tools, error } = failure;
    const isProviders = tools[toolCall.toolName]?.type === "provider";
    const text = texts.get(toolCall) ?? toolCall.input;
    const verdict = TypeValidationError.isInstance(error.cause)
      ? verdicts.get(Object(error.cause.cause))
      : !isProviders && (await this.#vetText(toolCall.toolName, text, tools));
    if (verdict && verdict.error) {
      // The SDK sends this error's message to the model. One thrown from here would be reworded.
      Object.assign(error, { message: textOf(verdict), cause: verdict.error });
      const fault = text === CUT_OFF ? "truncated" : textFault(text);
      if (fault && BEYOND_REPAIR.includes(fault) && !this.#guard.observes) return null;
    } else if (verdict && verdict.changes) {
      const { name: toolName, arguments: args } = verdict;
      const input = typeof args === "string" ? args : JSON.stringify(args);
      this.#markReported(toolName, input);
      return { ...toolCall, toolName, input };
    }
    return (await theirs?.(failure)) ?? null;
  }

  /** @param {string} name @param {unknown} text @param {ToolSet} active */
  #vetText(name, text, active) {
    /** @param {string} name */
    const parameters = async (name) => {
      const schema = asSchema((this.#tools[name] ?? active[name]).inputSchema);
      const registry = this.#guard.compile(name, await schema.jsonSchema);
      return { registry, validator: validatorOf(schema) };
    };
    return this.#guard.vet(name, text, { names: Object.keys(active), parameters });
  }

  /** @param {string} name @param {Tool} tool @returns {Tool} */
  #withCheck(name, tool) {
    // A provider's own tool is not described to the model by its schema.
    if (!tool || tool.type === "provider") return tool;
    const schema = asSchema(tool.inputSchema);
    /** @type {Registry | undefined} */
    let compiled;
    /** @type {Schema["validate"]} */
    const validate = async (value) => {
      const registry = (compiled ??= this.#guard.compile(name, await schema.jsonSchema));
      // To the registry, a bare string is JSON text and null is `{}`.
      const input = typeof value === "object" && value ? value : JSON.stringify(value);
      const report = !this.#reported.size || !this.#reported.delete(callKey(name, value));
      if (!report || !this.#guard.accepts(name, registry, input)) {
        const parameters = () => ({ registry, validator: validatorOf(schema) });
        const offer = { names: Object.keys(this.#tools), parameters };
        const verdict = await this.#guard.vet(name, input, offer, { report });
        if (verdict.error) {
          verdicts.set(verdict.error, verdict);
          return { success: false, error: verdict.error };
        }
        if (verdict.changes) value = verdict.arguments;
      }
      return schema.validate ? schema.validate(value) : { success: true, value };
    };
    const inputSchema = jsonSchema(() => schema.jsonSchema, { validate });
    const execute = tool.execute && { execute: withWholeRefusals(tool.execute.bind(tool)) };
    return /** @type {Tool} */ ({ ...tool, inputSchema, ...execute });
  }

  /**
   * Says whether the SDK can read `text`. If so, the tool's check will not report the call again.
   * @param {string} name @param {string} text
   */
  #markReported(name, text) {
    const value = tryParse(text.trim() || "{}");
    return value !== undefined && !!this.#reported.add(callKey(name, value));
  }
}

/**
 * The SDK sends the model an error's `message`, which lacks a refusal's issues and hint.
 * @param {(...args: any[]) => any} execute
 * @returns {(...args: any[]) => any}
 */
function withWholeRefusals(execute) {
  /** @param {unknown} cause */
  const rethrow = (cause) => {
    throw cause instanceof InvalidRequestError ? new Error(String(cause), { cause }) : cause;
  };
  /** @param {AsyncIterable<unknown>} outputs */
  async function* streamed(outputs) {
    try {
      yield* outputs;
    } catch (error) {
      rethrow(error);
    }
  }
  return (...args) => {
    try {
      const result = execute(...args);
      if (result?.[Symbol.asyncIterator]) return streamed(result);
      return result instanceof Promise ? result.catch(rethrow) : result;
    } catch (error) {
      return rethrow(error);
    }
  };
}

/** @param {string} name @param {unknown} value */
function callKey(name, value) {
  return JSON.stringify([name, value]);
}

/** @param {Schema} schema @returns {Validator | undefined} */
function validatorOf({ validate }) {
  return (
    validate &&
    (async (input) => {
      const result = await validate(input);
      return result.success ? result : { issues: Object(result.error).issues ?? [] };
    })
  );
}

module.exports = { guard };
