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
const { KEPT, TAPE_TEXT, TAPE_TOKENS, native } = require("./native.js");
const { STRING, OBJECT, ARRAY, END, NUMBER, BIG_INTEGER, LITERAL, FAULT } = require("./tags.js");

const [UNSTABLE, NOT_JSON, CYCLE, SYMBOL_KEY, LONE_SURROGATE, HUGE_NUMBER, TOO_MANY_BYTES] = [
  0, 1, 2, 3, 4, 5, 6,
];

/** Up to this length, a loop copies a string sooner than a call into Node does. */
const SHORT = 48;
/** The least integer with more digits than the engine reads. */
const HUGE = 10n ** 4300n;

// V8 has many kinds of string, and would look the method up again for each character.
const { charCodeAt } = String.prototype;
const { hasOwnProperty } = Object.prototype;

/** @typedef {{ maxBytes: number, maxDepth: number, maxValues: number }} Limits */

class Tape {
  #tokens = new Float64Array(1 << 10);
  #text = new Uint8Array(1 << 14);
  #count = 0;
  #length = 0;
  #valuesLeft = 0;
  #maxBytes = 0;
  #maxDepth = 0;
  /** @type {object[]} */
  #ancestors = [];

  /** @type {Tape | null} */
  static #spare = null;
  /** @type {Tape | null} The one whose arrays the addon has. */
  static #mounted = null;

  /**
   * Reads each member once. The addon has the tape until the next is recorded.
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
    }
    if (tape.#ancestors.length > 0) tape.#ancestors = [];
    tape.#tokens[0] = tape.#count;
    tape.#tokens[1] = tape.#length;
    if (Math.max(tape.#text.length, tape.#tokens.byteLength) <= KEPT) Tape.#spare = tape;
    if (Tape.#mounted !== tape) tape.#mount();
  }

  #mount() {
    Tape.#mounted = null;
    native.mount(TAPE_TEXT, this.#text);
    native.mount(TAPE_TOKENS, this.#tokens);
    Tape.#mounted = this;
  }

  // Each of these returns whether to go on.

  /** @type {(value: unknown) => boolean} */
  #value(value) {
    if (--this.#valuesLeft < 0) return false;
    if (typeof value === "string") return this.#string(value, STRING);
    if (typeof value === "number") return this.#push(NUMBER) && this.#push(value);
    if (typeof value === "boolean") return this.#push(value ? LITERAL + 8 : LITERAL);
    if (typeof value === "bigint") return this.#bigInteger(value);
    if (typeof value !== "object") return this.#fault(NOT_JSON);
    if (value === null) return this.#push(LITERAL + 16);
    if (Array.isArray(value)) return this.#enter(value, ARRAY) && this.#items(value);
    return isPlain(value)
      ? this.#enter(value, OBJECT) && this.#members(value)
      : this.#fault(NOT_JSON);
  }

  /** @type {(container: object, tag: number) => boolean} */
  #enter(container, tag) {
    const ancestors = this.#ancestors;
    for (let depth = 0; depth < ancestors.length; depth++) {
      if (ancestors[depth] === container) return this.#fault(CYCLE);
    }
    return this.#push(tag) && ancestors.push(container) <= this.#maxDepth;
  }

  #leave() {
    // One that is hidden or inherited would have `JSON.stringify` write what was never checked.
    const { toJSON } = /** @type {{ toJSON?: unknown }} */ (this.#ancestors.pop());
    return typeof toJSON === "function" ? this.#fault(NOT_JSON) : this.#push(END);
  }

  /** @type {(array: unknown[]) => boolean} */
  #items(array) {
    for (let index = 0, { length } = array; index < length; index++) {
      if (!this.#value(array[index])) return false;
    }
    return this.#leave();
  }

  /** @type {(object: Record<string, any>) => boolean} */
  #members(object) {
    for (const key in object) {
      if (!hasOwnProperty.call(object, key)) continue;
      const value = object[key];
      if (value !== undefined && !(this.#string(key, STRING) && this.#value(value))) return false;
    }
    return hasSymbolKey(object) ? this.#fault(SYMBOL_KEY) : this.#leave();
  }

  /** @type {(integer: bigint) => boolean} */
  #bigInteger(integer) {
    if (integer <= -HUGE || integer >= HUGE) return this.#fault(HUGE_NUMBER);
    return this.#string(`${integer}`, BIG_INTEGER);
  }

  /** @type {(string: string, tag: number) => boolean} */
  #string(string, tag) {
    const { length } = string;
    const start = this.#length;
    const text = this.#text;
    if (length > SHORT || start + length > text.length) return this.#encoded(string, tag);
    let all = 0;
    for (let index = 0; index < length; index++) {
      const unit = charCodeAt.call(string, index);
      text[start + index] = unit;
      all |= unit;
    }
    if (all > 0x7f) return this.#encoded(string, tag);
    this.#length = start + length;
    return this.#push(length * 8 + tag);
  }

  /** @type {(string: string, tag: number) => boolean} */
  #encoded(string, tag) {
    const start = this.#length;
    if (start + string.length > this.#maxBytes) return this.#fault(TOO_MANY_BYTES);
    if (start + 3 * string.length > this.#text.length) {
      const text = new Uint8Array(2 * start + 3 * string.length);
      text.set(this.#text.subarray(0, start));
      this.#text = text;
      Tape.#mounted = null;
    }
    if (Tape.#mounted !== this) this.#mount();
    const written = native.append(string, start);
    if (written < 0) return this.#fault(LONE_SURROGATE);
    this.#length += written;
    return this.#push(written * 8 + tag);
  }

  /** @type {(detail: number) => boolean} */
  #fault(detail) {
    return !this.#push(detail * 8 + FAULT);
  }

  /** @type {(token: number) => boolean} */
  #push(token) {
    if (this.#count === this.#tokens.length) this.#grow();
    this.#tokens[this.#count++] = token;
    return true;
  }

  #grow() {
    const tokens = new Float64Array(2 * this.#tokens.length);
    tokens.set(this.#tokens);
    this.#tokens = tokens;
    Tape.#mounted = null;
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
