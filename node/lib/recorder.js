// Records a value as a flat list of tokens, which ../src/recording.rs reads. Reading the value member
// by member through Node-API would take several times as long, and would let getters run while the
// engine does.
//
// `tokens` begins with its own length and that of `text`. Each token is `payload * 8 + type`:
//
//   STRING         the next `payload` bytes of `text`, which is ASCII; a key comes before its value
//   REFERENCED     the next of the referenced strings, which has `payload` UTF-16 units
//   OBJECT, ARRAY  what follows, up to END
//   NUMBER         the next token or, if `payload` is 1, the digits in the string that follows
//   LITERAL        false, true or null, as `payload` is 0, 1 or 2
//   FAULT          why the value has no JSON form; the recording ends here
//
// A string that is long or not ASCII is not copied into `text`. It goes into an array of referenced
// strings, from which the engine fetches it only if the schema says something about its content.
"use strict";

const { isPlain } = require("./json.js");
const { MAX_KEPT_BYTES } = require("./native.js");
const {
  STRING,
  OBJECT,
  ARRAY,
  END,
  NUMBER,
  REFERENCED,
  LITERAL,
  FAULT,
} = require("./token-types.js");

const [UNSTABLE, NOT_JSON, CYCLE, SYMBOL_KEY, LONE_SURROGATE, HUGE_NUMBER, TOO_MANY_BYTES] = [
  0, 1, 2, 3, 4, 5, 6,
];

// The longest strings that are copied. The engine reads every key, but few long values.
const LONGEST_KEY = 64;
const LONGEST_VALUE = 16;
/** The least integer with more digits than the engine reads. */
const HUGE = 10n ** 4300n;

// V8 has many kinds of string, and would look the method up again for each character.
const { charCodeAt, isWellFormed } = String.prototype;
const { hasOwnProperty } = Object.prototype;

/** @import { Native } from "./native.js" */
/** @typedef {{ maxBytes: number, maxDepth: number, maxValues: number }} Limits */

class Recorder {
  #tokens = new Float64Array(1 << 10);
  #text = new Uint8Array(1 << 14);
  #count = 0;
  #length = 0;
  /** @type {string[] | null} */
  #referenced = null;
  #valuesLeft = 0;
  #referencedUnitsLeft = 0;
  #maxDepth = 0;
  /** @type {object[]} */
  #ancestors = [];

  /** @type {Recorder | null} */
  static #spare = null;
  /** @type {Recorder | null} The one whose arrays `#sharedWith` has. */
  static #shared = null;
  /** @type {Native | null} */
  static #sharedWith = null;

  /**
   * Reads each member once, and returns the referenced strings. The engine can read the rest of the
   * recording until the next is made.
   * @param {Native} native
   * @param {unknown} value
   * @param {Limits} limits
   */
  static record(native, value, limits) {
    // A getter in `value` may check a call of its own, which then needs another recorder.
    const recorder = Recorder.#spare ?? new Recorder();
    Recorder.#spare = null;
    recorder.#count = 2;
    recorder.#length = 0;
    recorder.#valuesLeft = limits.maxValues;
    recorder.#referencedUnitsLeft = limits.maxBytes;
    recorder.#maxDepth = limits.maxDepth;
    try {
      recorder.#value(value);
    } catch {
      recorder.#fault(UNSTABLE);
    }
    if (recorder.#ancestors.length > 0) recorder.#ancestors = [];
    recorder.#tokens[0] = recorder.#count;
    recorder.#tokens[1] = recorder.#length;
    if (Math.max(recorder.#text.length, recorder.#tokens.byteLength) <= MAX_KEPT_BYTES)
      Recorder.#spare = recorder;
    if (Recorder.#shared !== recorder || Recorder.#sharedWith !== native) recorder.#share(native);
    const referenced = recorder.#referenced;
    recorder.#referenced = null;
    return referenced;
  }

  /** @param {Native} native */
  #share(native) {
    Recorder.#shared = null;
    native.shareRecording(this.#text, this.#tokens);
    Recorder.#shared = this;
    Recorder.#sharedWith = native;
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

  /** @type {(container: object, type: number) => boolean} */
  #enter(container, type) {
    const ancestors = this.#ancestors;
    for (let depth = 0; depth < ancestors.length; depth++) {
      if (ancestors[depth] === container) return this.#fault(CYCLE);
    }
    return this.#push(type) && ancestors.push(container) <= this.#maxDepth;
  }

  #leave() {
    // A hidden or inherited `toJSON` would make `JSON.stringify` write what was never checked.
    const { toJSON } = /** @type {{ toJSON?: unknown }} */ (this.#ancestors.pop());
    return typeof toJSON === "function" ? this.#fault(NOT_JSON) : this.#push(END);
  }

  /** @type {(array: unknown[]) => boolean} */
  #items(array) {
    for (let index = 0, { length } = array; index < length; index++) {
      const item = array[index];
      // V8 would allocate a fraction on the heap to pass it to `#value`.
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
    if (length > longest) return this.#refer(string);
    const start = this.#length;
    if (start + length > this.#text.length) this.#text = Recorder.#doubled(this.#text);
    const text = this.#text;
    let all = 0;
    for (let index = 0; index < length; index++) {
      const unit = charCodeAt.call(string, index);
      text[start + index] = unit;
      all |= unit;
    }
    if (all > 0x7f) return this.#refer(string);
    this.#length = start + length;
    return this.#push(length * 8 + STRING);
  }

  /** @type {(string: string) => boolean} */
  #refer(string) {
    if ((this.#referencedUnitsLeft -= string.length) < 0) return this.#fault(TOO_MANY_BYTES);
    if (!isWellFormed.call(string)) return this.#fault(LONE_SURROGATE);
    if (this.#referenced === null) this.#referenced = [string];
    else this.#referenced.push(string);
    return this.#push(string.length * 8 + REFERENCED);
  }

  /** @type {(payload: number) => boolean} */
  #fault(payload) {
    return !this.#push(payload * 8 + FAULT);
  }

  /** @type {(token: number) => boolean} */
  #push(token) {
    if (this.#count === this.#tokens.length) this.#tokens = Recorder.#doubled(this.#tokens);
    this.#tokens[this.#count++] = token;
    return true;
  }

  /** @type {<T extends Float64Array | Uint8Array>(array: T) => T} */
  static #doubled(array) {
    const larger = Reflect.construct(array.constructor, [2 * array.length]);
    larger.set(array);
    Recorder.#shared = null;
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

module.exports = { Recorder };
