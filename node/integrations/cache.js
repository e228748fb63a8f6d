"use strict";

/**
 * Remembers the last `size` values that were loaded.
 * @template Value
 */
class Cache {
  /** @type {Map<string, Value>} */
  #known = new Map();
  #size;

  /** @param {number} size */
  constructor(size) {
    this.#size = size;
  }

  /** @param {string} key @param {() => Value} load */
  get(key, load) {
    let value = this.#known.get(key);
    if (value === undefined) {
      this.#known.set(key, (value = load()));
      const [oldest] = this.#known.keys();
      if (this.#known.size > this.#size) this.#known.delete(oldest);
    }
    return value;
  }
}

/**
 * A key for options, which may hold sets and maps. An `undefined` is not the same as an absent key.
 * @param {object} options
 */
function keyOf(options) {
  return JSON.stringify(options, (_, value) =>
    value instanceof Map || value instanceof Set ? [...value] : (value ?? null),
  );
}

module.exports = { Cache, keyOf };
