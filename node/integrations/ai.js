// Vercel's AI SDK: `generateText({ prompt, ...guard(tools, { model }) })`.
"use strict";

const { asSchema, jsonSchema } = require("ai");
const { ToolvetError } = require("../index.js");
const { screened } = require("./ai-model.js");
const { CUT_OFF, Guard, isPlain, textFault } = require("./guard.js");

/** @import { Schema, Tool, ToolCallRepairFunction, ToolSet } from "ai" */

/** @type {WeakMap<object, string>} The text of the calls that `screen` has made unreadable. */
const texts = new WeakMap();

/** @type {(tools: ToolSet, options?: import("./types/ai.js").AiGuardOptions) => object} */
function guard(tools, { model, ...options } = {}) {
  const checker = new Guard(options);
  /** @type {[name: string, original: Tool, checked: Tool][]} */
  let known = [];
  /** @type {any} */
  let view;
  return {
    // A proxy would follow `tools` more closely, but makes each step of a run several times slower.
    get tools() {
      const names = Object.keys(tools);
      /** @type {(name: string, at: number) => boolean} */
      const isKnown = (name, at) => known[at]?.[0] === name && known[at][1] === tools[name];
      if (view && names.length === known.length && names.every(isKnown)) return view;
      known = names.map((name, at) =>
        isKnown(name, at) ? known[at] : [name, tools[name], checked(name, tools, checker)],
      );
      // With no prototype, since a model may well ask for "constructor".
      view = Object.setPrototypeOf(
        Object.fromEntries(known.map(([name, , it]) => [name, it])),
        null,
      );
      return view;
    },
    /** @type {ToolCallRepairFunction<ToolSet>} */
    experimental_repairToolCall: (failure) => repair(failure, checker),
    ...(model && { model: screened(model, screen) }),
  };
}

/**
 * Makes a call unreadable if the SDK would misread it, so that it comes to the repair hook.
 * @type {import("./ai-model.js").Screen}
 */
function screen(call, isCutOff) {
  const fault = textFault(call.input);
  if (isCutOff ? fault === "truncated" : fault !== "duplicate_key") return call;
  const unreadable = { ...call, input: CUT_OFF };
  if (!isCutOff) texts.set(unreadable, call.input);
  return unreadable;
}

/**
 * The tool of this name, with toolvet's check ahead of any that its schema has.
 * @param {string} name @param {ToolSet} tools @param {Guard} checker
 * @returns {Tool}
 */
function checked(name, tools, checker) {
  const tool = tools[name];
  // A provider's own tool is not described to the model by its schema.
  if (!tool || tool.type === "provider") return tool;
  const schema = asSchema(tool.inputSchema);
  /** @type {import("../index.js").Registry | undefined} */
  let registry;
  /** @type {Schema["validate"]} */
  const validate = async (value) => {
    registry ??= checker.compile(name, await schema.jsonSchema);
    // To the registry, a bare string is JSON text and null is `{}`.
    const input = typeof value === "object" && value ? value : JSON.stringify(value);
    const twin = isPlain(name) ? null : checker.diagnoseName(name, Object.keys(tools));
    const error = twin ?? registry.diagnose(name, input);
    if (error) return { success: false, error };
    return schema.validate ? schema.validate(value) : { success: true, value };
  };
  return { ...tool, inputSchema: jsonSchema(() => schema.jsonSchema, { validate }) };
}

/**
 * The SDK calls this with the text of a call that has failed, and the tools that were active.
 * @param {Parameters<ToolCallRepairFunction<any>>[0]} failure @param {Guard} checker
 */
async function repair({ toolCall, tools, inputSchema, error }, checker) {
  try {
    const toolName = checker.name(toolCall.toolName, Object.keys(tools));
    if (tools[toolName].type === "provider") return null;
    const registry = checker.compile(toolName, await inputSchema({ toolName }));
    const repaired = checker.repaired(registry, toolName, texts.get(toolCall) ?? toolCall.input);
    // With nothing to change, the call has failed a check of the schema's own, such as `refine`.
    if (toolName === toolCall.toolName && !repaired) return null;
    return { ...toolCall, toolName, input: repaired ? JSON.stringify(repaired) : toolCall.input };
  } catch (refusal) {
    if (!(refusal instanceof ToolvetError)) throw refusal;
    // The SDK sends this error's message to the model. One thrown from here would be reworded.
    Object.assign(error, { message: String(refusal), cause: refusal });
    return null;
  }
}

module.exports = { guard };
