// Makes a copy of a value from its recording, whose tokens recorder.js describes.
"use strict";

const { setMember } = require("./json.js");
const {
  STRING,
  OBJECT,
  ARRAY,
  END,
  NUMBER,
  LITERAL,
  INTEGER,
  DIGITS,
} = require("./token-types.js");

/** Reads a recording that the engine has accepted, so it is whole and within the limits. */
class Playback {
  /** False once a `BigInt` has been met, which the engine gives back as a number if it is small. */
  isExact = true;
  #tokens;
  /** @type {DataView | undefined} */
  #view;
  #strings;
  #keys;
  #at;
  #nextString;

  /**
   * @param {Int32Array} tokens
   * @param {string[]} strings
   * @param {Map<number, string>} keys The known keys, by token.
   * @param {number} at The index of the first token to read.
   * @param {number} nextString The same for the strings.
   */
  constructor(tokens, strings, keys, at, nextString) {
    this.#at = at;
    this.#nextString = nextString;
    this.#tokens = tokens;
    this.#strings = strings;
    this.#keys = keys;
  }

  /** @returns {any} */
  value() {
    const token = this.#tokens[this.#at++];
    switch (token & 7) {
      case STRING:
        return this.#strings[this.#nextString++];
      case OBJECT:
        return this.#object();
      case ARRAY:
        return this.#array();
      case NUMBER:
        return this.#number(token);
      case LITERAL:
        return token >> 3 === 2 ? null : token >> 3 === 1;
      default:
        return this.#keys.get(token);
    }
  }

  #object() {
    /** @type {Record<string, unknown>} */
    const object = {};
    while ((this.#tokens[this.#at] & 7) !== END) setMember(object, this.value(), this.value());
    this.#at++;
    return object;
  }

  #array() {
    const array = [];
    while ((this.#tokens[this.#at] & 7) !== END) array.push(this.value());
    this.#at++;
    return array;
  }

  /** @param {number} token */
  #number(token) {
    if (token === INTEGER) return this.#tokens[this.#at++];
    if (token === DIGITS) {
      this.isExact = false;
      return this.value();
    }
    const number = (this.#view ??= new DataView(this.#tokens.buffer)).getFloat64(
      4 * this.#at,
      true,
    );
    this.#at += 2;
    return number;
  }
}

module.exports = { Playback };
