// Shows the AI SDK adapter each tool call as the model sent it. The SDK's other hooks get neither
// the raw text of a call that parses, nor the reason why the model stopped.
"use strict";

const { gateway } = require("ai");

/**
 * @import { LanguageModel } from "ai"
 * @typedef {{ type: string, [key: string]: any }} Part
 * @typedef {(call: Part, isCutOff: boolean) => Part} Screen
 */

const EARLY_STOPS = ["length", "content-filter", "error"];
/** The parts of a stream that add nothing to what the model has said. */
const SILENT = /-end$|^(raw|response-metadata|text-start|error)$/;

/**
 * `model`, with each call for the client to run replaced by what `screen` returns.
 * @param {LanguageModel} model @param {Screen} screen
 * @returns {LanguageModel}
 */
function screened(model, screen) {
  const byDefault = globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway;
  /** @type {any} */
  const target = typeof model === "string" ? byDefault.languageModel(model) : model;
  /** @param {unknown} request */
  const doGenerate = async (request) => {
    const result = await target.doGenerate(request);
    /** @type {Part[]} */
    const parts = result.content;
    const last = isEarly(result.finishReason) && parts.filter(saysSomething).at(-1);
    const content = parts.map((part) => (isCall(part) ? screen(part, part === last) : part));
    return { ...result, content };
  };
  /** @param {unknown} request */
  const doStream = async (request) => {
    const result = await target.doStream(request);
    return { ...result, stream: result.stream.pipeThrough(screenStream(screen)) };
  };
  // `wrapLanguageModel` would overwrite `specificationVersion`, and so break an older model.
  const { specificationVersion, provider, modelId, supportedUrls } = target;
  const members = { specificationVersion, provider, modelId, supportedUrls, doGenerate, doStream };
  return Object.setPrototypeOf(members, target);
}

/**
 * Holds each call back until the model goes on, or says why it has stopped.
 * @param {Screen} screen
 */
function screenStream(screen) {
  /** @type {Part[]} The latest call, and the silent parts that have followed it. */
  let held = [];
  /** @type {(output: TransformStreamDefaultController<Part>, isCutOff: boolean) => void} */
  const release = (output, isCutOff) => {
    held.forEach((part, at) => output.enqueue(at ? part : screen(part, isCutOff)));
    held = [];
  };
  return new TransformStream({
    /** @param {Part} part */
    transform(part, output) {
      if (held.length && !saysSomething(part)) return void held.push(part);
      release(output, part.type === "finish" && isEarly(part.finishReason));
      if (isCall(part)) held = [part];
      else output.enqueue(part);
    },
    // A stream that ends with no reason has broken off.
    flush: (output) => release(output, true),
  });
}

/** @param {Part} part */
function isCall(part) {
  return part.type === "tool-call" && !part.providerExecuted;
}

/** @param {Part} part */
function saysSomething(part) {
  return !SILENT.test(part.type) && (part.text ?? part.delta) !== "";
}

/** @param {string | { unified: string }} reason */
function isEarly(reason) {
  return EARLY_STOPS.includes(typeof reason === "string" ? reason : reason.unified);
}

module.exports = { screened };
