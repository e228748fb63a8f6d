// Records a value as a flat list of tokens, which ../src/recording.rs reads. Reading the value member
// by member through Node-API would take several times as long, and would let getters run while the
// engine does.
//
// `tokens` begins with its own length. Each token is `payload * 8 + type`:
//
//   STRING         the next of the recording's strings, which has `payload` UTF-16 units
//   KNOWN_KEY      a key that the engine has been told of; `payload` says where it keeps it
//   OBJECT, ARRAY  what follows, up to the END that is `payload` tokens on; a key comes before its value
//   END            `payload` is the number of strings so far
//   NUMBER         by `payload`: the 32-bit integer in the next token, the double in the next two,
//                  or the digits in the string that follows
//   LITERAL        false, true or null, as `payload` is 0, 1 or 2
//   FAULT          why the value has no JSON form; the recording ends here
//
// No string is copied, since JavaScript takes nanoseconds over each character. The engine fetches a
// string only if the schema says something about its content.
"use strict";

const { STREAMED_TEXT, isPlain } = require("./json.js");
const { KnownKeys } = require("./known-keys.js");
const { MAX_KEPT_BYTES } = require("./native.js");
const { Playback } = require("./playback.js");
const {
  STRING,
  OBJECT,
  ARRAY,
  END,
  INTEGER,
  DOUBLE,
  DIGITS,
  LITERAL,
  FAULT,
} = require("./token-types.js");

const [UNSTABLE, NOT_JSON, CYCLE, NOT_FINITE, LONE_SURROGATE, HUGE_NUMBER, TOO_MANY_BYTES] = [
  0, 1, 2, 3, 4, 5, 6,
];

/** The least integer with more digits than the engine reads. */
const HUGE = 10n ** 4300n;
/** A key, and then three tokens for a double. */
const MAX_TOKENS_PER_VALUE = 4;
const MIN_TOKENS = 1 << 10;
/** The arguments in an envelope are held to their own limits later. */
const ENVELOPE_LIMITS = { maxBytes: 1 << 25, maxDepth: 80, maxValues: 1 << 18 };

/** ../src/envelope.rs has the same two numbers. */
const LONGEST_JOINED = 256;
const MOST_JOINED = 32;

/** @type {string[]} Stands in between recordings, so that the last value's strings can be freed. */
const NO_STRINGS = [];

// V8 has many kinds of string, and would look the method up again for each.
const { isWellFormed } = String.prototype;
const { hasOwnProperty } = Object.prototype;

/** @import { Native } from "./native.js" */
/** @typedef {{ maxBytes: number, maxDepth: number, maxValues: number }} Limits */

/** Records values for one engine. */
class Recorder {
  #native;
  #keys;
  /** @type {Recording | null} Null while it is in use. */
  #spare = null;
  /** @type {Int32Array | null} The tokens that the engine reads. */
  #shared = null;
  /** How many recordings are under way. A getter in a value may check a call of its own. */
  #open = 0;
  #wasWhole = false;

  /** @param {Native} native */
  constructor(native) {
    this.#native = native;
    this.#keys = new KnownKeys(native);
  }

  /**
   * Reads each member once, and returns the recording's strings. The engine can read the rest of the
   * recording until the next is made.
   * @type {(value: unknown, limits: Limits) => string[]}
   */
  record(value, limits) {
    if (this.#open === 0) this.#keys.clearIfFull();
    const recording = this.#spare ?? new Recording(this.#keys);
    /** @type {string[]} */
    const strings = [];
    this.#spare = null;
    this.#open++;
    try {
      this.#wasWhole = recording.make(value, limits, strings);
    } finally {
      this.#open--;
    }
    const { tokens } = recording;
    if (tokens.length <= MAX_KEPT_BYTES / 4) this.#spare = recording;
    if (this.#shared !== tokens) {
      this.#native.shareRecording(tokens);
      this.#shared = tokens;
    }
    return strings;
  }

  /**
   * Records an SDK's response or call. The answer is null unless all that it holds is plain data.
   * @param {unknown} value
   */
  recordEnvelope(value) {
    const strings = this.record(value, ENVELOPE_LIMITS);
    return this.#wasWhole ? strings : null;
  }

  /**
   * A copy of a value in the last recording, which the engine has accepted as it is. It is null if the
   * value has a `BigInt`. The value begins at these indexes among the tokens and the strings.
   * @param {string[]} strings
   */
  copy(strings, token = 1, string = 0) {
    const tokens = /** @type {Int32Array} */ (this.#shared);
    const playback = new Playback(tokens, strings, this.#keys.byToken, token, string);
    const copy = playback.value();
    return playback.isExact ? copy : null;
  }
}

/**
 * Room for one recording at a time. Each method that records returns whether to go on. Those that
 * recurse have few parameters and variables, so that the deepest value fits a small stack.
 */
class Recording {
  tokens = new Int32Array(MIN_TOKENS);
  /** The same memory, for doubles. */
  view = new DataView(this.tokens.buffer);
  #count = 0;
  #keys;
  #strings = NO_STRINGS;
  #unitsLeft = 0;
  #depth = 0;
  /** @type {Limits} */
  #limits = { maxBytes: 0, maxDepth: 0, maxValues: 0 };
  /** @type {(object | null)[]} The containers that are being recorded, by depth. */
  #ancestors = [];

  /** @param {KnownKeys} keys */
  constructor(keys) {
    this.#keys = keys;
  }

  /** @type {(value: unknown, limits: Limits, strings: string[]) => boolean} Whether it is whole. */
  make(value, limits, strings) {
    this.#count = 1;
    this.#limits = limits;
    this.#strings = strings;
    this.#depth = 0;
    this.#unitsLeft = limits.maxBytes;
    let isWhole = false;
    try {
      isWhole = this.#value(value);
    } catch {
      this.#fault(UNSTABLE);
    }
    if (!isWhole) this.#ancestors.fill(null);
    this.tokens[0] = this.#count;
    this.#strings = NO_STRINGS;
    return isWhole;
  }

  /** @type {(value: unknown) => boolean} */
  #value(value) {
    if (typeof value === "string") return this.#string(value);
    if (typeof value === "number") return this.#number(value);
    if (typeof value === "boolean") return this.#push(value ? LITERAL + 8 : LITERAL);
    if (typeof value === "bigint") return this.#bigInteger(value);
    if (typeof value !== "object") return this.#fault(NOT_JSON);
    if (value === null) return this.#push(LITERAL + 16);
    if (Array.isArray(value)) return this.#array(value);
    // A whole response may be of an SDK's own class, as Gemini's is.
    if (isPlain(value) || (this.#depth === 0 && this.#limits === ENVELOPE_LIMITS)) {
      return this.#object(value);
    }
    return this.#fault(NOT_JSON);
  }

  /** @type {(array: unknown[]) => boolean} */
  #array(array) {
    const start = this.#count;
    if (!this.#enter(array, ARRAY)) return false;
    let at = this.#count;
    for (let index = 0, { length } = array; index < length; index++) {
      const item = array[index];
      const { tokens, view } = this;
      // V8 would allocate a fraction on the heap to pass it to `#value`.
      if (
        typeof item === "number" &&
        Number.isFinite(item) &&
        at + MAX_TOKENS_PER_VALUE < tokens.length
      ) {
        this.#count = at = writeNumber(tokens, view, at, item);
      } else if (this.#makeRoom() && this.#value(item)) at = this.#count;
      else return false;
    }
    return this.#leave(array, start);
  }

  /** @type {(object: Record<string, any>) => boolean} */
  #object(object) {
    const start = this.#count;
    if (!this.#enter(object, OBJECT)) return false;
    // This hidden member shows whether a streamed call was cut off, and `write` passes it on.
    if (this.#limits === ENVELOPE_LIMITS && STREAMED_TEXT in object) return false;
    for (const key in object) {
      if (!hasOwnProperty.call(object, key)) continue;
      const value = object[key];
      if (value === undefined) continue;
      if (!this.#key(key)) return false;
      // The commonest case spares a call.
      if (!(typeof value === "string" ? this.#string(value) : this.#value(value))) return false;
    }
    return this.#leave(object, start);
  }

  /** @type {(container: object, type: number) => boolean} */
  #enter(container, type) {
    const ancestors = this.#ancestors;
    const depth = this.#depth++;
    for (let above = 0; above < depth; above++) {
      if (ancestors[above] === container) return this.#fault(CYCLE);
    }
    ancestors[depth] = container;
    return this.#push(type) && depth < this.#limits.maxDepth;
  }

  /** @type {(container: { toJSON?: unknown } & object, start: number) => boolean} */
  #leave(container, start) {
    this.#ancestors[--this.#depth] = null;
    if (!this.#makeRoom()) return false;
    // A hidden or inherited `toJSON` would make `JSON.stringify` write what was never checked.
    if (typeof container.toJSON === "function") return this.#fault(NOT_JSON);
    this.tokens[start] += (this.#count - start) * 8;
    return this.#push(this.#strings.length * 8 + END);
  }

  /** @type {(key: string) => boolean} */
  #key(key) {
    if (!this.#makeRoom()) return false;
    const token = this.#keys.tokens[key] ?? this.#keys.add(key);
    return token === undefined ? this.#string(key) : this.#push(token);
  }

  /** @type {(string: string) => boolean} */
  #string(string) {
    const { length } = string;
    if ((this.#unitsLeft -= length) < 0) return this.#fault(TOO_MANY_BYTES);
    if (!isWellFormed.call(string)) return this.#fault(LONE_SURROGATE);
    this.#strings.push(string);
    return this.#push(length * 8 + STRING);
  }

  /** @param {number} number */
  #number(number) {
    if (!Number.isFinite(number)) return this.#fault(NOT_FINITE);
    this.#count = writeNumber(this.tokens, this.view, this.#count, number);
    return true;
  }

  /** @type {(integer: bigint) => boolean} */
  #bigInteger(integer) {
    if (integer <= -HUGE || integer >= HUGE) return this.#fault(HUGE_NUMBER);
    return this.#push(DIGITS) && this.#string(`${integer}`);
  }

  /** @param {number} payload */
  #fault(payload) {
    return !this.#push(payload * 8 + FAULT);
  }

  /** @param {number} token */
  #push(token) {
    this.tokens[this.#count++] = token;
    return true;
  }

  /** Makes room for one more value, and for a fault after it. */
  #makeRoom() {
    return this.#count + MAX_TOKENS_PER_VALUE < this.tokens.length || this.#grow();
  }

  /** Stops a recording that has so many values that the engine will stop before their end. */
  #grow() {
    if (this.#count > MAX_TOKENS_PER_VALUE * (this.#limits.maxValues + 1)) return false;
    const larger = new Int32Array(2 * this.tokens.length);
    larger.set(this.tokens);
    this.tokens = larger;
    this.view = new DataView(larger.buffer);
    return true;
  }
}

/** @type {(tokens: Int32Array, view: DataView, at: number, number: number) => number} Where the next token goes. */
function writeNumber(tokens, view, at, number) {
  if ((number | 0) === number && (number !== 0 || 1 / number > 0)) {
    tokens[at] = INTEGER;
    tokens[at + 1] = number;
    return at + 2;
  }
  tokens[at] = DOUBLE;
  view.setFloat64(4 * at + 4, number, true);
  return at + 3;
}

/**
 * The first short strings of an envelope as one, since the engine reads most of them, and to fetch each
 * would cost more.
 * @param {string[]} strings
 */
function joined(strings) {
  let all = "";
  for (let index = 0; index < Math.min(strings.length, MOST_JOINED); index++) {
    if (strings[index].length <= LONGEST_JOINED) all += strings[index];
  }
  return all;
}

module.exports = { Recorder, joined };
