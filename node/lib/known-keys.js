// The keys that an engine has been told of. A recording has one token for such a key, so the engine
// need not fetch it from JavaScript.
"use strict";

const { KNOWN_KEY } = require("./token-types.js");

const MAX_KEYS = 1 << 14;
/** In UTF-16 units. ../src/recording.rs keeps a key's length in bytes in eight bits. */
const MAX_LENGTH = 64;

class KnownKeys {
  /** @type {Record<string, number | undefined>} By key. V8 searches this faster than a `Map`. */
  tokens = Object.create(null);
  /** @type {Map<number, string>} */
  byToken = new Map();
  #native;

  /** @param {import("./native.js").Native} native */
  constructor(native) {
    this.#native = native;
  }

  /** Tells the engine of a key, if there is room for it, and returns its token. @param {string} key */
  add(key) {
    if (this.byToken.size === MAX_KEYS || key.length > MAX_LENGTH || !key.isWellFormed())
      return undefined;
    const token = this.#native.addKnownKey(key) * 8 + KNOWN_KEY;
    this.byToken.set(token, key);
    return (this.tokens[key] = token);
  }

  /** Makes room for the keys that are now in use. No recording may be under way. */
  clearIfFull() {
    if (this.byToken.size < MAX_KEYS) return;
    this.tokens = Object.create(null);
    this.#native.clearKnownKeys();
    this.byToken.clear();
  }
}

module.exports = { KnownKeys };
