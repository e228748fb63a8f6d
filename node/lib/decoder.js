// Builds the value of a JSON text from the tokens that ../src/tokenizer.rs writes for it.
//
// `tokens` begins with its own length and a tool's rank. Each token is `payload * 8 + type`:
//
//   STRING                  `payload` UTF-16 units of the text, from the index in the next token
//   UNESCAPED, BIG_INTEGER  the next `payload` units of the string that the engine has returned
//   ARRAY                   the values that follow, up to END
//   OBJECT                  members up to END: a token with the key's id, the key, and the value
//   NUMBER                  the next token
//   LITERAL                 false, true or null, as `payload` is 0, 1 or 2
"use strict";

const { setMember } = require("./json.js");
const { MAX_KEPT_BYTES } = require("./native.js");
const { STRING, OBJECT, ARRAY, END, NUMBER, BIG_INTEGER, LITERAL } = require("./token-types.js");

/** @import { Native, Unescaped } from "./native.js" */

const NO_ID = 0;
const MAX_KEYS = 1 << 14;
const MIN_TOKENS = 1 << 12;

class Decoder {
  tokens = new Float64Array(0);
  /** @type {(string | undefined)[]} By id. */
  keys = new Array(MAX_KEYS + 1);
  areKeysFull = false;
  at = 0;
  unescapedAt = 0;

  /** @param {Native} native */
  constructor(native) {
    this.native = native;
    this.resize(MIN_TOKENS);
  }

  /**
   * The value of JSON text that the engine has written.
   * @type {(json: string) => any}
   */
  decode(json) {
    return this.build(json, this.native.tokenize(json));
  }

  /**
   * The value of the text that the engine has just tokenized.
   * @type {(text: string, unescaped: Unescaped) => any}
   */
  build(text, unescaped) {
    if (this.tokens[0] > this.tokens.length) {
      this.resize(Math.ceil(1.25 * this.tokens[0]));
      this.native.tokenize(text);
    }
    this.at = 2;
    this.unescapedAt = 0;
    const value = this.value(text, typeof unescaped === "string" ? unescaped : "");
    if (this.areKeysFull) this.forgetKeys();
    if (this.tokens.length > MAX_KEPT_BYTES / 8) this.resize(MIN_TOKENS);
    return value;
  }

  /** The rank of the tool whose arguments the engine has just tokenized. */
  tokenizedRank() {
    return this.tokens[1] | 0;
  }

  /** @param {number} length */
  resize(length) {
    const tokens = new Float64Array(length);
    this.native.shareTokens(tokens);
    this.tokens = tokens;
  }

  /** @type {(text: string, unescaped: string) => any} */
  value(text, unescaped) {
    const token = this.tokens[this.at] >>> 0;
    if (token === NUMBER) return this.number();
    this.at++;
    const payload = token >>> 3;
    switch (token & 7) {
      case STRING: {
        const start = this.tokens[this.at++] | 0;
        return text.slice(start, start + payload);
      }
      case OBJECT:
        return this.object(text, unescaped);
      case ARRAY:
        return this.array(text, unescaped);
      case LITERAL:
        return payload === 2 ? null : payload === 1;
      default: {
        const string = unescaped.slice(this.unescapedAt, (this.unescapedAt += payload));
        return (token & 7) === BIG_INTEGER ? BigInt(string) : string;
      }
    }
  }

  number() {
    const number = this.tokens[(this.at += 2) - 1];
    // A small integer that is held as a double would slow the code that it reaches.
    return Object.is(number | 0, number) ? number | 0 : number;
  }

  /** @type {(text: string, unescaped: string) => unknown[]} */
  array(text, unescaped) {
    const array = [];
    for (let token; (token = this.tokens[this.at]) !== END;) {
      // V8 would allocate a fraction on the heap to return it from `value`.
      array.push(token === NUMBER ? this.number() : this.value(text, unescaped));
    }
    this.at++;
    return array;
  }

  /** @type {(text: string, unescaped: string) => object} */
  object(text, unescaped) {
    const { tokens, keys } = this;
    /** @type {Record<string, unknown>} */
    const object = {};
    for (let token; (token = tokens[this.at++] | 0) !== END;) {
      const key = keys[token >> 3];
      if (key === undefined || (tokens[this.at] & 7) !== STRING) {
        this.member(object, token >> 3, this.value(text, unescaped), this.value(text, unescaped));
      } else {
        this.at += 2;
        object[key] = this.value(text, unescaped);
      }
    }
    return object;
  }

  /** @type {(object: Record<string, unknown>, id: number, key: string, value: unknown) => void} */
  member(object, id, key, value) {
    if (id === MAX_KEYS) this.areKeysFull = true;
    if (!setMember(object, key, value)) return;
    // Keep V8's interned copy of the key, since `key` is a slice that keeps the whole text alive.
    if (id !== NO_ID) this.keys[id] = Object.keys({ [key]: null })[0];
  }

  forgetKeys() {
    this.keys.fill(undefined);
    this.native.forgetKeys();
    this.areKeysFull = false;
  }
}

module.exports = { Decoder };
