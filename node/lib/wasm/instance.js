// One instance of the WebAssembly module. ../../src/boundary/wasm is its other side.
"use strict";

const { isText } = require("../json.js");
const { Handle } = require("./handle.js");
const { Slots, FETCHED, ABSENT, HANDLE, ARRAY, OTHER } = require("./slots.js");

/**
 * @typedef {Record<string, (...operands: number[]) => number> & { memory: { buffer: ArrayBuffer } }} Exports
 * @typedef {import("./handle.js").Call} Call
 */

// Node's types do not declare WebAssembly, and older Cloudflare Workers have no finalizers.
const { FinalizationRegistry, WebAssembly } = /** @type {any} */ (globalThis);

/** What a function returns if its answer is in the slots. */
const [TEXT_ANSWER, HANDLE_ANSWER, REFUSAL, MISUSE] = [-2, -3, -4, -5];
const SEED_BYTES = 48;
/** How far memory may grow, beyond twice what the rebuilt handles take, before it is given up. */
const SPARE_BYTES = 16 << 20;

let instanceCount = 0;

class Instance {
  /** Tells this instance's handles from older ones, which must not keep their instance alive. */
  #id = ++instanceCount;
  #maxBytes;
  #finalizers = FinalizationRegistry && new FinalizationRegistry(this.#drop.bind(this));
  #isOpen = true;
  /** @type {string[] | null} The strings of the recorded value that is being read. */
  #strings = null;

  /** @param {unknown} module */
  constructor(module) {
    const toolvet = { fetch: this.#fetch.bind(this), random: this.#random.bind(this) };
    /** @type {Exports} */
    this.exports = new WebAssembly.Instance(module, { toolvet }).exports;
    this.#random(this.exports.seed(), SEED_BYTES);
    this.slots = new Slots(this.exports);
    this.#maxBytes = this.#bytes() + SPARE_BYTES;
  }

  /** Whether memory has grown so far that a fresh instance would be worth its cost. */
  isFull() {
    return this.#bytes() > this.#maxBytes;
  }

  /** After a trap the module's memory is in no known state, so nothing may run in it again. */
  close() {
    this.#isOpen = false;
  }

  /**
   * Calls a function. Its answer is a number, a string, a refusal, a handle or a `TypeError`.
   * @param {Call} call
   * @param {Parameters<Instance["putRecording"]>} [recorded] The value that the call reads, if any.
   */
  call([name, ...args], recorded) {
    this.putAll(args);
    if (recorded) this.putRecording(...recorded);
    return this.answer(this.exports[name](args.length));
  }

  /** @param {unknown[]} args */
  putAll(args) {
    // To rebuild a handle takes the slots, so that comes first.
    for (const argument of args) if (argument instanceof Handle) this.#addressOf(argument);
    args.forEach((argument, slot) => this.put(slot, argument));
  }

  /**
   * Calls a function that tokenizes, once its arguments are in the slots.
   * @type {(tokenize: Exports[string], count: number, tokens: Float64Array) => any}
   */
  tokenized(tokenize, count, tokens) {
    this.slots.expectTokens(tokens);
    const code = tokenize(count);
    this.slots.refresh();
    if (code === 0 || code === TEXT_ANSWER) this.slots.takeTokens(tokens);
    return this.answer(code);
  }

  /** @type {(slot: number, value: unknown) => void} */
  put(slot, value) {
    if (typeof value === "string") this.slots.putString(slot, value);
    else if (value instanceof Handle) this.putHandle(slot, value);
    else if (isText(value)) this.slots.putBytes(slot, /** @type {any} */ (value), value.length);
    else this.slots.set(slot, value == null ? ABSENT : Array.isArray(value) ? ARRAY : OTHER);
  }

  /** @type {(slot: number, name: unknown) => void} */
  putName(slot, name) {
    if (typeof name === "string") this.slots.putName(slot, name);
    else this.put(slot, name);
  }

  /** @type {(slot: number, handle: Handle) => void} */
  putHandle(slot, handle) {
    this.slots.set(slot, HANDLE, this.#addressOf(handle));
  }

  /** @type {(tokens: Int32Array, strings: string[]) => void} */
  putRecording(tokens, strings) {
    this.slots.putRecording(tokens);
    this.#strings = strings;
  }

  /** @type {(code: number) => any} */
  answer(code) {
    this.#strings = null;
    this.slots.refresh();
    this.slots.shrink();
    return code > TEXT_ANSWER ? code : this.#answerInSlots(code);
  }

  /** @param {number} code */
  #answerInSlots(code) {
    const { slots } = this;
    if (code === REFUSAL) return [0, 1, 2, 3].map((slot) => slots.string(slot));
    if (code === HANDLE_ANSWER) return new Handle(this.#id, slots.start(0));
    return code === MISUSE ? new TypeError(slots.string(0)) : slots.string(0);
  }

  /** Frees what `handle` stands for once JavaScript has let it go. @param {Handle} handle */
  watch(handle) {
    this.#finalizers?.register(handle, handle.address);
  }

  /** @param {number} address */
  #drop(address) {
    if (this.#isOpen) this.exports.dropHandle(address);
  }

  /** @param {Handle} handle */
  #addressOf(handle) {
    if (handle.instanceId !== this.#id) this.#rebuild(handle);
    return handle.address;
  }

  /** @param {Handle} handle One of an earlier instance. */
  #rebuild(handle) {
    const sources = [];
    for (let next = handle; next && next.instanceId !== this.#id; next = next.source()) {
      sources.push(next);
    }
    const bytesBefore = this.#bytes();
    for (const source of sources.reverse()) {
      source.rebuild(
        (call) => this.call(call),
        (address) => this.#drop(address),
      );
      this.watch(source);
    }
    this.#maxBytes += 2 * (this.#bytes() - bytesBefore);
  }

  #bytes() {
    return this.exports.memory.buffer.byteLength;
  }

  /** @param {number} item */
  #fetch(item) {
    this.slots.refresh();
    this.put(FETCHED, this.#strings?.[item]);
  }

  /** @type {(start: number, length: number) => void} */
  #random(start, length) {
    const bytes = new Uint8Array(this.exports.memory.buffer, start >>> 0, length);
    try {
      crypto.getRandomValues(bytes);
    } catch {
      // Cloudflare Workers forbid that while a script starts, but do seed `Math.random` in secret.
      bytes.forEach((_, index) => (bytes[index] = Math.random() * 256));
    }
  }
}

module.exports = { Instance };
