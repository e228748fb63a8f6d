// The WebAssembly module as an engine. It has the addon's functions, and outlives its instances.
"use strict";

const { Engine } = require("../engine.js");
const { Handle } = require("./handle.js");
const { Instance } = require("./instance.js");

/**
 * @import { Native } from "../native.js"
 * @import { Call } from "./handle.js"
 */

/** @type {unknown} */
let compiledModule;
/** @type {Instance | null} Made again when it is next needed, as a trap may have left no stack. */
let current = null;
/** @type {Int32Array} The recorder's array. */
let recording;
/** @type {string[]} In the order in which they were added, so that a new instance can be told. */
let knownKeys = [];
/** @type {Float64Array} The decoder's array. */
let tokens;

try {
  compiledModule = require("#compiled").compiled();
  current = new Instance(compiledModule);
} catch (cause) {
  const problem =
    "WebAssembly" in globalThis ? Object(cause).message : "This runtime has no WebAssembly.";
  throw new Error(`toolvet cannot load its WebAssembly engine. ${problem}`, { cause });
}

function restart() {
  // The new instance numbers keys afresh.
  engine.decoder.forgetKeys();
  const instance = new Instance(compiledModule);
  for (const key of knownKeys) instance.call(["addKnownKey", key]);
  return (current = instance);
}

/** @type {(instance: Instance, cause: unknown) => Error} */
function trapped(instance, cause) {
  current = null;
  instance.close();
  const isOverflow = /call stack|recursion/i.test(Object(cause).message);
  const problem = isOverflow ? "the runtime's stack is too small for this" : "an internal error";
  return new Error(`toolvet: ${problem}; nothing was accepted`, { cause });
}

/** @type {(answer: any) => any} */
function returned(answer) {
  if (typeof answer === "object" && answer instanceof TypeError) throw answer;
  return answer;
}

/**
 * Makes any call.
 * @param {Call} call
 * @param {unknown} [strings] If the call reads the recorded value, its strings.
 */
function invoke(call, strings) {
  const instance = current ?? restart();
  let answer;
  try {
    if (strings === undefined) answer = instance.call(call);
    else answer = instance.call(call, [recording, /** @type {any} */ (strings)]);
  } catch (cause) {
    throw trapped(instance, cause);
  }
  return returned(answer);
}

/** Makes a call that may give a new handle. @type {typeof invoke} */
function make(call, strings) {
  const instance = current ?? restart();
  const wasFull = instance.isFull();
  const answer = invoke(call, strings);
  if (!(answer instanceof Handle)) return answer;
  answer.noteOrigin(call);
  if (wasFull) current = null;
  else instance.watch(answer);
  return answer;
}

/** Makes a call that changes a stream. One that traps leaves it as it was. @param {Call} call */
function change(call) {
  const answer = invoke(call);
  /** @type {Handle} */ (call[1]).noteChange(call);
  return answer;
}

/** @type {(name: string, args: Parameters<Native["findCalls"]>) => any} */
function findCalls(name, args) {
  const instance = current ?? restart();
  let answer;
  try {
    instance.putAll(args);
    instance.putRecording(recording, args[3]);
    answer = instance.tokenized(instance.exports[name], args.length, tokens);
  } catch (cause) {
    throw trapped(instance, cause);
  }
  return returned(answer);
}

/** @type {Native} */
const native = {
  // These three are `invoke` written out, since they are so short that its lists would cost more.
  check(registry, name, text, strings = undefined) {
    const instance = current ?? restart();
    let answer;
    try {
      instance.putHandle(0, /** @type {any} */ (registry));
      instance.putName(1, name);
      if (strings === undefined) instance.put(2, text);
      else instance.putRecording(recording, strings);
      answer = instance.answer(instance.exports.check(strings === undefined ? 3 : 4));
    } catch (cause) {
      throw trapped(instance, cause);
    }
    return returned(answer);
  },

  parse(registry, name, text) {
    const instance = current ?? restart();
    let answer;
    try {
      instance.putHandle(0, /** @type {any} */ (registry));
      instance.putName(1, name);
      instance.put(2, text);
      answer = instance.tokenized(instance.exports.parse, 3, tokens);
    } catch (cause) {
      throw trapped(instance, cause);
    }
    return returned(answer);
  },

  tokenize(json) {
    const instance = current ?? restart();
    try {
      instance.put(0, json);
      return instance.tokenized(instance.exports.tokenize, 1, tokens);
    } catch (cause) {
      throw trapped(instance, cause);
    }
  },

  findCall: (...args) => findCalls("findCall", args),
  findCalls: (...args) => findCalls("findCalls", args),
  checkAsRecorded: (...args) => invoke(["checkAsRecorded", ...args], args[2]),
  checkResult: (...args) => invoke(["checkResult", ...args], args[3]),
  has: (...args) => invoke(["has", ...args]),
  resolve: (...args) => invoke(["resolve", ...args]),
  parseValue: (...args) => invoke(["parseValue", ...args], args[3]),
  repair: (...args) => invoke(["repair", ...args], args[4]),
  vet: (...args) => invoke(["vet", ...args]),
  vetAll: (...args) => invoke(["vetAll", ...args]),
  stream: (...args) => make(["stream", ...args]),
  feed: (...args) => change(["feed", ...args]),
  loseEvent: (...args) => change(["loseEvent", ...args]),
  finish: (...args) => change(["finish", ...args]),
  perform: (...args) => make(["perform", ...args], args.find(Array.isArray)),
  sharesTools: (...args) => invoke(["sharesTools", ...args]),
  forgetKeys: () => void (current && invoke(["forgetKeys"])),
  addKnownKey(key) {
    const place = invoke(["addKnownKey", key]);
    knownKeys.push(key);
    return place;
  },
  clearKnownKeys() {
    knownKeys = [];
    if (current) invoke(["clearKnownKeys"]);
  },
  shareRecording: (array) => void (recording = array),
  shareTokens: (array) => void (tokens = array),
};

const engine = new Engine(native);

module.exports = { engine };
