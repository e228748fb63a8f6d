// Records a value as a tape, which ../src/tape.rs reads. Reading it member by member through
// Node-API would take several times as long, and would let getters run while the engine does.
//
// `tokens` begins with its own length and that of `text`. Each token is `detail * 8 + tag`:
//
//   STRING, BIG_INTEGER  the next `detail` bytes of `text`; a key is a STRING before its value
//   OBJECT, ARRAY        what follows, up to END
//   NUMBER               the next token
//   LITERAL              false, true or null, as `detail` is 0, 1 or 2
//   FAULT                why the value has no JSON form; the tape ends here
"use strict";

const { isPlain } = require("./json.js");

const [STRING, OBJECT, ARRAY, END, NUMBER, BIG_INTEGER, LITERAL, FAULT] = [0, 1, 2, 3, 4, 5, 6, 7];
const [UNSTABLE, NOT_JSON, CYCLE, SYMBOL_KEY, LONE_SURROGATE, HUGE_NUMBER, TOO_MANY_BYTES] = [
  0, 1, 2, 3, 4, 5, 6,
];

/** Up to this length, a loop copies a string sooner than a call into Node does. */
const SHORT = 48;
/** The least integer with more digits than the engine reads. */
const HUGE = 10n ** 4300n;
/** The most bytes that a tape keeps between calls. */
const KEPT = 4 << 20;

const encoder = new TextEncoder();
const { hasOwnProperty } = Object.prototype;

/** @typedef {{ maxBytes: number, maxDepth: number, maxValues: number }} Limits */

class Tape {
  tokens = new Float64Array(1 << 10);
  text = new Uint8Array(1 << 14);
  #count = 0;
  #length = 0;
  #valuesLeft = 0;
  #maxBytes = 0;
  #maxDepth = 0;
  /** @type {object[]} */
  #ancestors = [];

  /** @type {Tape | null} */
  static #spare = null;

  /**
   * Reads each member once. The tape is good until the next is recorded.
   * @param {unknown} value
   * @param {Limits} limits
   */
  static record(value, limits) {
    // A getter may check a call of its own meanwhile.
    const tape = Tape.#spare ?? new Tape();
    Tape.#spare = null;
    tape.#count = 2;
    tape.#length = 0;
    tape.#valuesLeft = limits.maxValues;
    tape.#maxBytes = limits.maxBytes;
    tape.#maxDepth = limits.maxDepth;
    try {
      tape.#value(value);
    } catch {
      tape.#fault(UNSTABLE);
      tape.#ancestors = [];
    }
    tape.tokens[0] = tape.#count;
    tape.tokens[1] = tape.#length;
    if (tape.text.length + tape.tokens.byteLength <= KEPT) Tape.#spare = tape;
    return tape;
  }

  // Each of these returns whether to go on.

  /** @type {(value: unknown) => boolean} */
  #value(value) {
    if (--this.#valuesLeft < 0) return false;
    if (typeof value === "string") return this.#string(value, STRING);
    if (typeof value === "number") return this.#push(NUMBER) && this.#push(value);
    if (typeof value === "boolean") return this.#push(value ? LITERAL + 8 : LITERAL);
    if (typeof value === "object")
      return value === null ? this.#push(LITERAL + 16) : this.#container(value);
    if (typeof value !== "bigint") return this.#fault(NOT_JSON);
    return -HUGE < value && value < HUGE
      ? this.#string(`${value}`, BIG_INTEGER)
      : this.#fault(HUGE_NUMBER);
  }

  /** @type {(value: object) => boolean} */
  #container(value) {
    const ancestors = this.#ancestors;
    const isArray = Array.isArray(value);
    if (!isArray && !isPlain(value)) return this.#fault(NOT_JSON);
    for (let depth = 0; depth < ancestors.length; depth++) {
      if (ancestors[depth] === value) return this.#fault(CYCLE);
    }
    this.#push(isArray ? ARRAY : OBJECT);
    if (ancestors.length === this.#maxDepth) return false;
    ancestors.push(value);
    const isWhole = isArray ? this.#items(value) : this.#members(/** @type {any} */ (value));
    ancestors.pop();
    return isWhole && this.#push(END);
  }

  /** @type {(array: unknown[]) => boolean} */
  #items(array) {
    for (let index = 0, { length } = array; index < length; index++) {
      if (!this.#value(array[index])) return false;
    }
    return true;
  }

  /** @type {(object: Record<string, unknown>) => boolean} */
  #members(object) {
    for (const key in object) {
      if (!hasOwnProperty.call(object, key)) continue;
      const value = object[key];
      if (value !== undefined && !(this.#string(key, STRING) && this.#value(value))) return false;
    }
    return !hasSymbolKey(object) || this.#fault(SYMBOL_KEY);
  }

  /** @type {(string: string, tag: number) => boolean} */
  #string(string, tag) {
    const { length } = string;
    const start = this.#length;
    const text = this.text;
    if (length > SHORT || start + length > text.length) return this.#encoded(string, tag);
    let all = 0;
    for (let index = 0; index < length; index++) {
      const unit = string.charCodeAt(index);
      text[start + index] = unit;
      all |= unit;
    }
    if (all > 0x7f) return this.#encoded(string, tag);
    this.#length = start + length;
    return this.#push(length * 8 + tag);
  }

  /** @type {(string: string, tag: number) => boolean} */
  #encoded(string, tag) {
    if (!string.isWellFormed()) return this.#fault(LONE_SURROGATE);
    const start = this.#length;
    // The digits of an integer that fits in 64 bits do not count.
    if (tag === STRING && start + string.length > this.#maxBytes)
      return this.#fault(TOO_MANY_BYTES);
    if (start > this.#maxBytes) return this.#fault(TOO_MANY_BYTES);
    if (start + 3 * string.length > this.text.length) {
      const text = new Uint8Array(2 * start + 3 * string.length);
      text.set(this.text.subarray(0, start));
      this.text = text;
    }
    const { written } = encoder.encodeInto(string, this.text.subarray(start));
    this.#length += written;
    return this.#push(written * 8 + tag);
  }

  /** @type {(detail: number) => boolean} */
  #fault(detail) {
    return !this.#push(detail * 8 + FAULT);
  }

  /** @type {(token: number) => boolean} */
  #push(token) {
    if (this.#count === this.tokens.length) this.#grow();
    this.tokens[this.#count++] = token;
    return true;
  }

  #grow() {
    const tokens = new Float64Array(2 * this.tokens.length);
    tokens.set(this.tokens);
    this.tokens = tokens;
  }
}

/** @type {(object: object) => boolean} */
function hasSymbolKey(object) {
  const symbols = Object.getOwnPropertySymbols(object);
  return (
    symbols.length > 0 &&
    symbols.some((key) => Object.prototype.propertyIsEnumerable.call(object, key))
  );
}

module.exports = { Tape };
