// Records a value as a tape, which ../src/tape.rs reads. Reading it member by member through
// Node-API would take several times as long, and would let getters run while the engine does.
//
// `tokens` begins with its own length and that of `text`. Each token is `detail * 8 + tag`:
//
//   STRING         the next `detail` bytes of `text`, which is ASCII; a key comes before its value
//   HELD           the next of the held strings, which has `detail` units
//   OBJECT, ARRAY  what follows, up to END
//   NUMBER         the next token or, if `detail` is 1, the digits in the string that follows
//   LITERAL        false, true or null, as `detail` is 0, 1 or 2
//   FAULT          why the value has no JSON form; the tape ends here
"use strict";

const { isPlain } = require("./json.js");
const { KEPT, TAPE_TEXT, TAPE_TOKENS, native } = require("./native.js");
const { STRING, OBJECT, ARRAY, END, NUMBER, HELD, LITERAL, FAULT } = require("./tags.js");

const [UNSTABLE, NOT_JSON, CYCLE, SYMBOL_KEY, LONE_SURROGATE, HUGE_NUMBER, TOO_MANY_BYTES] = [
  0, 1, 2, 3, 4, 5, 6,
];

// A longer string is held, not copied. The engine fetches every key, but few long values.
const LONGEST_KEY = 64;
const LONGEST_VALUE = 16;
/** The least integer with more digits than the engine reads. */
const HUGE = 10n ** 4300n;

// V8 has many kinds of string, and would look the method up again for each character.
const { charCodeAt, isWellFormed } = String.prototype;
const { hasOwnProperty } = Object.prototype;

/** @typedef {{ maxBytes: number, maxDepth: number, maxValues: number }} Limits */

class Tape {
  #tokens = new Float64Array(1 << 10);
  #text = new Uint8Array(1 << 14);
  #count = 0;
  #length = 0;
  /** @type {string[] | null} */
  #held = null;
  #valuesLeft = 0;
  #heldLeft = 0;
  #maxDepth = 0;
  /** @type {object[]} */
  #ancestors = [];

  /** @type {Tape | null} */
  static #spare = null;
  /** @type {Tape | null} The one whose arrays the addon has. */
  static #mounted = null;

  /**
   * Reads each member once, and returns the held strings. The addon has the rest of the tape until
   * the next is recorded.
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
    tape.#heldLeft = limits.maxBytes;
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
    const held = tape.#held;
    tape.#held = null;
    return held;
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
    if (typeof value === "string") return this.#string(value, LONGEST_VALUE);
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
      const item = array[index];
      // A fraction that is passed to a call is put on the heap.
      if (typeof item === "number" && this.#valuesLeft > 0) {
        this.#valuesLeft--;
        this.#push(NUMBER);
        this.#push(item);
      } else if (!this.#value(item)) return false;
    }
    return this.#leave();
  }

  /** @type {(object: Record<string, any>) => boolean} */
  #members(object) {
    for (const key in object) {
      if (!hasOwnProperty.call(object, key)) continue;
      const value = object[key];
      if (value !== undefined && !(this.#string(key, LONGEST_KEY) && this.#value(value)))
        return false;
    }
    return hasSymbolKey(object) ? this.#fault(SYMBOL_KEY) : this.#leave();
  }

  /** @type {(integer: bigint) => boolean} */
  #bigInteger(integer) {
    if (integer <= -HUGE || integer >= HUGE) return this.#fault(HUGE_NUMBER);
    return this.#push(NUMBER + 8) && this.#string(`${integer}`, LONGEST_KEY);
  }

  /** @type {(string: string, longest: number) => boolean} */
  #string(string, longest) {
    const { length } = string;
    if (length > longest) return this.#hold(string);
    const start = this.#length;
    if (start + length > this.#text.length) this.#text = Tape.#doubled(this.#text);
    const text = this.#text;
    let all = 0;
    for (let index = 0; index < length; index++) {
      const unit = charCodeAt.call(string, index);
      text[start + index] = unit;
      all |= unit;
    }
    if (all > 0x7f) return this.#hold(string);
    this.#length = start + length;
    return this.#push(length * 8 + STRING);
  }

  /** @type {(string: string) => boolean} */
  #hold(string) {
    if ((this.#heldLeft -= string.length) < 0) return this.#fault(TOO_MANY_BYTES);
    if (!isWellFormed.call(string)) return this.#fault(LONE_SURROGATE);
    if (this.#held === null) this.#held = [string];
    else this.#held.push(string);
    return this.#push(string.length * 8 + HELD);
  }

  /** @type {(detail: number) => boolean} */
  #fault(detail) {
    return !this.#push(detail * 8 + FAULT);
  }

  /** @type {(token: number) => boolean} */
  #push(token) {
    if (this.#count === this.#tokens.length) this.#tokens = Tape.#doubled(this.#tokens);
    this.#tokens[this.#count++] = token;
    return true;
  }

  /** @type {<T extends Float64Array | Uint8Array>(array: T) => T} */
  static #doubled(array) {
    const larger = Reflect.construct(array.constructor, [2 * array.length]);
    larger.set(array);
    Tape.#mounted = null;
    return larger;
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
