// The table through which arguments and answers cross, and the memory that its slots point to.
// ../../src/boundary/wasm/slots.rs has the same numbers.
"use strict";

const { MAX_KEPT_BYTES } = require("../native.js");

// The slots before these are for arguments, and then for the answer.
const [RECORDING, TOKENS, FETCHED, SLOT_COUNT] = [8, 9, 10, 11];
const [ABSENT, TEXT, HANDLE, ARRAY, OTHER] = [0, 1, 2, 3, 4];

const MIN_AREA_BYTES = 1 << 10;
/** Up to this many elements, a loop is faster than a call into the runtime. */
const SHORT = 20;

/** A larger table would wait for memory as long as writing takes. */
const MAX_KEPT_NAMES = 512;
const LONGEST_KEPT_NAME = 128;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const { charCodeAt } = String.prototype;

/** The memory that one slot's contents are written to. */
class Area {
  start = 0;
  size = 0;
  bytes = new Uint8Array(0);
  words = new Int32Array(0);
  doubles = new Float64Array(0);
}

class Slots {
  #exports;
  #tableStart;
  /** For each slot its tag, its start and its length. */
  #table = new Uint32Array(0);
  #areas = Array.from({ length: SLOT_COUNT }, () => new Area());
  #hasLargeArea = false;
  /** @type {Map<string, number>} Where each name that has been kept starts. */
  #names = new Map();

  /** @param {import("./instance.js").Exports} exports */
  constructor(exports) {
    this.#exports = exports;
    this.#tableStart = exports.slots();
    this.refresh();
  }

  /** Must follow each call into the module: if its memory has grown, all views of it are empty. */
  refresh() {
    if (this.#table.length === 0) this.#makeViews();
  }

  #makeViews() {
    const { buffer } = this.#exports.memory;
    this.#table = new Uint32Array(buffer, this.#tableStart, 3 * SLOT_COUNT);
    for (const area of this.#areas) {
      area.bytes = new Uint8Array(buffer, area.start, area.size);
      area.words = new Int32Array(buffer, area.start, area.size >>> 2);
      area.doubles = new Float64Array(buffer, area.start, area.size >>> 3);
    }
  }

  /** @type {(slot: number, tag: number, start?: number, length?: number) => void} */
  set(slot, tag, start = 0, length = 0) {
    const table = this.#table;
    table[3 * slot] = tag;
    table[3 * slot + 1] = start;
    table[3 * slot + 2] = length;
  }

  /** @param {number} slot */
  start(slot) {
    return this.#table[3 * slot + 1];
  }

  /** @param {number} slot */
  string(slot) {
    const length = this.#table[3 * slot + 2];
    return decoder.decode(new Uint8Array(this.#table.buffer, this.start(slot), length));
  }

  /**
   * Writes WTF-8, which is UTF-8 in which a lone surrogate takes three bytes. The engine then refuses
   * it, where `TextEncoder` alone would have replaced it.
   * @type {(slot: number, string: string) => void}
   */
  putString(slot, string) {
    const { length } = string;
    const area = this.#area(slot, length);
    const { bytes } = area;
    if (length <= SHORT) {
      let all = 0;
      for (let index = 0; index < length; index++) {
        const unit = charCodeAt.call(string, index);
        bytes[index] = unit;
        all |= unit;
      }
      if (all < 0x80) return this.set(slot, TEXT, area.start, length);
    }
    const { read, written } = encoder.encodeInto(string, bytes);
    if (read !== length) {
      this.#area(slot, 3 * length);
      return this.putString(slot, string);
    }
    // The module searches much faster than `isWellFormed` does.
    if (written !== length && this.#exports.hasReplacement(area.start, written)) {
      restoreSurrogates(string, bytes);
    }
    this.set(slot, TEXT, area.start, written);
  }

  /**
   * `putString` for a tool's name. Names recur, and to find one is quicker than to write it again.
   * @type {(slot: number, name: string) => void}
   */
  putName(slot, name) {
    const start = this.#names.get(name);
    if (start !== undefined) return this.set(slot, TEXT, start, name.length);
    this.putString(slot, name);
    const length = this.#table[3 * slot + 2];
    const isShortAscii = length === name.length && length > 0 && length <= LONGEST_KEPT_NAME;
    if (isShortAscii && this.#names.size < MAX_KEPT_NAMES) this.#keepName(slot, length);
  }

  /** @type {(slot: number, length: number) => void} */
  #keepName(slot, length) {
    const start = this.#exports.allocate(length) >>> 0;
    this.refresh();
    new Uint8Array(this.#table.buffer, start, length).set(
      this.#areas[slot].bytes.subarray(0, length),
    );
    // A copy, since the caller's string may be a slice that keeps a whole response alive.
    this.#names.set(this.string(slot), start);
  }

  /** @type {(slot: number, bytes: Uint8Array, length: number) => void} */
  putBytes(slot, bytes, length) {
    const area = this.#area(slot, length);
    copy(bytes, area.bytes, length);
    this.set(slot, TEXT, area.start, length);
  }

  /** @param {Int32Array} tokens */
  putRecording(tokens) {
    const count = tokens[0];
    const area = this.#area(RECORDING, 4 * count);
    copy(tokens, area.words, count);
    this.set(RECORDING, OTHER, area.start, 4 * count);
  }

  /** @param {Float64Array} tokens Where the tokenizer's tokens are to go. */
  expectTokens(tokens) {
    this.set(TOKENS, OTHER, this.#area(TOKENS, 8 * tokens.length).start, 8 * tokens.length);
  }

  /** @param {Float64Array} tokens */
  takeTokens(tokens) {
    const { doubles } = this.#areas[TOKENS];
    copy(doubles, tokens, Math.min(doubles[0], tokens.length));
  }

  /** Frees the areas that a large call has left behind. */
  shrink() {
    if (!this.#hasLargeArea) return;
    this.#hasLargeArea = false;
    for (const area of this.#areas) if (area.size > MAX_KEPT_BYTES) this.#resize(area, 0);
  }

  /** @type {(slot: number, size: number) => Area} An area of at least this size. */
  #area(slot, size) {
    const area = this.#areas[slot];
    if (size >= area.size) this.#resize(area, size);
    return area;
  }

  /** @type {(area: Area, size: number) => void} */
  #resize(area, size) {
    if (area.size > 0) this.#exports.release(area.start, area.size);
    area.size = size + (size >>> 2) + MIN_AREA_BYTES;
    area.start = this.#exports.allocate(area.size) >>> 0;
    this.#hasLargeArea ||= area.size > MAX_KEPT_BYTES;
    this.#makeViews();
  }
}

/**
 * Writes each lone surrogate of `string` over the three bytes that have replaced it.
 * @type {(string: string, bytes: Uint8Array) => void}
 */
function restoreSurrogates(string, bytes) {
  for (let index = 0, at = 0; index < string.length; index++) {
    const point = /** @type {number} */ (string.codePointAt(index));
    if (point >= 0xd800 && point <= 0xdfff) {
      bytes[at] = 0xed;
      bytes[at + 1] = 0x80 | ((point >> 6) & 0x3f);
      bytes[at + 2] = 0x80 | (point & 0x3f);
    }
    at += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    if (point >= 0x10000) index++;
  }
}

/** @type {<T extends Uint8Array | Int32Array | Float64Array>(from: T, to: T, count: number) => void} */
function copy(from, to, count) {
  if (count > 4 * SHORT) to.set(count === from.length ? from : from.subarray(0, count));
  else for (let index = 0; index < count; index++) to[index] = from[index];
}

module.exports = { Slots, FETCHED, ABSENT, HANDLE, ARRAY, OTHER };
