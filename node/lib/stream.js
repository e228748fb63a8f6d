// A collector for one streamed response. ../types/calls.d.ts documents each method.
"use strict";

const { badArgument, unwrap } = require("./errors.js");
const { isText, write } = require("./json.js");

/**
 * @import { Engine } from "./engine.js"
 * @import { Handle } from "./native.js"
 */

class Stream {
  #engine;
  #handle;
  #vetted;

  /**
   * @param {Engine} engine
   * @param {Handle} handle
   * @param {(answer: any) => any} vetted Makes what `vet` gives from the engine's answer.
   */
  constructor(engine, handle, vetted) {
    this.#engine = engine;
    this.#handle = handle;
    this.#vetted = vetted;
  }

  /** @param {unknown} event */
  feed(event) {
    const { native } = this.#engine;
    let answer;
    try {
      answer = native.feed(this.#handle, eventText(event));
    } catch (error) {
      // The event may have held a piece of a call, which must not be approved without it.
      native.loseEvent(this.#handle);
      throw error;
    }
    return answer === 0 ? [] : unwrap(this.#engine, answer).map(this.#vetted);
  }

  finish() {
    return unwrap(this.#engine, this.#engine.native.finish(this.#handle)).map(this.#vetted);
  }
}

/** @param {unknown} event */
function eventText(event) {
  if (isText(event)) return event;
  // An SDK's helper adds all output so far to each event, which would make feeding quadratic.
  const hasSnapshot = typeof event === "object" && event !== null && "snapshot" in event;
  return write(hasSnapshot ? { ...event, snapshot: undefined } : event, badArgument, true);
}

module.exports = { Stream };
