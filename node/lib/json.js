// What counts as JSON, and a writer for what the engine takes only as text.
"use strict";

/** Stands for a value that cannot be written. The engine disables only the tool that holds it. */
const OUT_OF_RANGE = "1e999";
/** Deeper than the engine reads. */
const MAX_DEPTH = 264;
/** A few objects that share one another can stand for more text than there is memory. */
const MAX_LENGTH = 2 ** 28;
const ARGUMENT_KEYS = ["arguments", "input", "args", "parameters", "tool_input"];
/** The hidden member in which Anthropic's SDK keeps the raw text of streamed arguments. */
const STREAMED_TEXT = "__json_buf";
/** Testing for these costs less than a call to `JSON.stringify`. */
const TO_ESCAPE = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;

/** @type {(value: unknown) => value is string | Uint8Array} */
function isText(value) {
  if (typeof value === "string") return true;
  // Unlike `instanceof`, the tag holds for an array of another realm.
  return ArrayBuffer.isView(value) && Reflect.get(value, Symbol.toStringTag) === "Uint8Array";
}

/**
 * Whether an object is plain data: its prototype is null, an empty object with no prototype, or the
 * `Object.prototype` of any realm.
 * @type {(value: object) => boolean}
 */
function isPlain(value) {
  const parent = Object.getPrototypeOf(value);
  if (parent === Object.prototype || parent === null) return true;
  if (Object.getPrototypeOf(parent) !== null) return false;
  return Object.hasOwn(parent, "isPrototypeOf") || Reflect.ownKeys(parent).length === 0;
}

/**
 * Adds a member, and returns whether a plain assignment could do so.
 * @type {(object: Record<string, unknown>, key: string, value: unknown) => boolean}
 */
function setMember(object, key, value) {
  // To assign would run the setter of `__proto__`, or fail if the prototype is frozen.
  const isInherited = key in Object.prototype;
  if (!isInherited) object[key] = value;
  else
    Object.defineProperty(object, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  return !isInherited;
}

/**
 * The engine takes a numeral with no point and no exponent for an exact integer.
 * @type {(number: number) => string}
 */
function numeral(number) {
  if (!Number.isFinite(number)) return OUT_OF_RANGE;
  if (Object.is(number, -0)) return "-0.0";
  return Math.abs(number) > Number.MAX_SAFE_INTEGER ? number.toExponential() : `${number}`;
}

/**
 * Like `JSON.stringify`, except that a `BigInt` is exact and nothing is changed silently.
 * @param {unknown} root
 * @param {(problem: string) => Error} makeError Takes the end of a sentence, such as "contains itself".
 * @param {boolean} [isEnvelope] Whether this is an SDK's response or call. Outside the arguments of
 *   a call, any object then counts as its own members, and whatever else is not JSON as null.
 */
function write(root, makeError, isEnvelope = false) {
  /** @type {object[]} */
  const ancestors = [];
  /** @type {(string | number)[]} The key or the index in each ancestor. */
  const steps = [];
  let length = 0;

  /** @type {(what: string) => Error} */
  function notJson(what) {
    const path = steps.slice(0, ancestors.length).join(".").slice(0, 200);
    const advice = what.startsWith("Zod") ? '. Pass `z.toJSONSchema(schema, { io: "input" })`' : "";
    return makeError(`holds a ${what}${path && ` at ${quoted(path)}`}, which is not JSON${advice}`);
  }

  /** @type {(value: unknown) => string} */
  function any(value) {
    length += typeof value === "string" ? value.length + 8 : 32;
    if (length > MAX_LENGTH) throw makeError(`is over the limit of ${MAX_LENGTH} bytes`);
    if (typeof value === "string")
      return TO_ESCAPE.test(value) ? JSON.stringify(value) : `"${value}"`;
    if (typeof value === "number") return numeral(value);
    if (value === null || typeof value === "boolean" || typeof value === "bigint")
      return `${value}`;
    if (isEnvelope && (typeof value !== "object" || ArrayBuffer.isView(value))) return "null";
    if (typeof value !== "object") throw notJson(`value of type ${typeof value}`);
    if (!isEnvelope && !Array.isArray(value) && !isPlain(value)) {
      const kind = String(value.constructor?.name).replace(/\W/g, "").slice(0, 64);
      throw notJson(kind || "class instance");
    }
    if (ancestors.includes(value)) throw makeError("contains itself");
    if (ancestors.length > MAX_DEPTH) return OUT_OF_RANGE;
    ancestors.push(value);
    const text = Array.isArray(value) ? items(value) : members(value);
    ancestors.pop();
    return text;
  }

  /** @type {(array: unknown[]) => string} */
  function items(array) {
    let text = "";
    for (let index = 0; index < array.length; index++) {
      steps[ancestors.length - 1] = index;
      text += (text && ",") + any(array[index]);
    }
    return `[${text}]`;
  }

  /** @type {(object: object) => string} */
  function members(object) {
    let text = "";
    const [keys, isOutside] = [Object.keys(object), isEnvelope];
    if (isOutside && STREAMED_TEXT in object && !keys.includes(STREAMED_TEXT))
      keys.push(STREAMED_TEXT);
    for (const key of keys) {
      const value = /** @type {Record<string, unknown>} */ (object)[key];
      steps[ancestors.length - 1] = key;
      isEnvelope = isOutside && !ARGUMENT_KEYS.includes(key);
      if (value !== undefined) text += `${text && ","}${any(key)}:${any(value)}`;
    }
    isEnvelope = isOutside;
    return `{${text}}`;
  }

  return any(root);
}

/**
 * A name for a log: in quotes, and all in printable ASCII.
 * @type {(name: string | null) => string}
 */
function quoted(name) {
  /** @param {string} unit */
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(name).replace(/[^ -~]/g, escape);
}

module.exports = { STREAMED_TEXT, isPlain, isText, quoted, setMember, write };
