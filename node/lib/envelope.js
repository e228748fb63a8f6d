// A provider's call or response as JSON text, with each call's arguments held aside. The engine finds
// the calls in that short text, and their arguments are then checked as they are, with no escaping.
"use strict";

const { ARGUMENT_KEYS, STREAMED_TEXT, isPlain, stringText } = require("./json.js");

// An envelope beyond these is left to `write`, which also finds cycles.
const MAX_DEPTH = 12;
const MAX_LENGTH = 1 << 20;

/** @type {Record<string, string | undefined>} Each key as it is written, between a comma and a colon. */
const labels = Object.create(null);
const MAX_LABEL_UNITS = 1 << 14;
let labelUnits = 0;

/**
 * The text, or null if `value` has something unusual in it. In place of `held[3]` the text has `[3]`,
 * or `"[3]"` if that is a string. ../src/envelope.rs reads these.
 * @type {(value: unknown, held: (string | object)[], depth?: number) => string | null}
 */
function envelopeText(value, held, depth = 0) {
  if (typeof value === "string") return value.length > MAX_LENGTH ? null : stringText(value);
  if (value === null || typeof value === "boolean") return `${value}`;
  if (typeof value === "number") return Number.isSafeInteger(value) ? `${value}` : fraction(value);
  if (typeof value !== "object" || depth > MAX_DEPTH || ArrayBuffer.isView(value)) return null;
  return Array.isArray(value) ? items(value, held, depth + 1) : members(value, held, depth + 1);
}

/** @param {number} number */
function fraction(number) {
  return Number.isFinite(number) && !Number.isInteger(number) ? `${number}` : null;
}

/** @type {(array: unknown[], held: (string | object)[], depth: number) => string | null} */
function items(array, held, depth) {
  let text = "[";
  for (let index = 0; index < array.length; index++) {
    const item = envelopeText(array[index], held, depth);
    if (item === null || text.length > MAX_LENGTH) return null;
    text += index === 0 ? item : `,${item}`;
  }
  return `${text}]`;
}

/** @type {(object: any, held: (string | object)[], depth: number) => string | null} */
function members(object, held, depth) {
  let text = "";
  for (const key in object) {
    const value = Object.prototype.hasOwnProperty.call(object, key) ? object[key] : undefined;
    if (value === undefined || key === STREAMED_TEXT) continue;
    const isArguments = value !== null && ARGUMENT_KEYS[key] === true;
    const member = isArguments ? hold(value, held) : envelopeText(value, held, depth);
    if (member === null || text.length > MAX_LENGTH) return null;
    text += label(key) + member;
  }
  const streamed = object[STREAMED_TEXT];
  if (streamed !== undefined) {
    if (typeof streamed !== "string") return null;
    text += label(STREAMED_TEXT) + stringText(streamed);
  }
  return `{${text.slice(1)}}`;
}

/** @param {string} key */
function label(key) {
  let text = labels[key];
  if (text === undefined) {
    text = `,${stringText(key)}:`;
    if ((labelUnits += text.length) < MAX_LABEL_UNITS) labels[key] = text;
  }
  return text;
}

/**
 * Blank text and `[]` mean something to the envelope, so only what can be an object is held.
 * @type {(value: any, held: (string | object)[]) => string | null}
 */
function hold(value, held) {
  if (typeof value === "string") return value[0] === "{" ? `"[${held.push(value) - 1}]"` : null;
  return typeof value === "object" && isPlain(value) ? `[${held.push(value) - 1}]` : null;
}

module.exports = { envelopeText };
