// An engine: the functions of the addon or of the WebAssembly module, and what reads their answers.
"use strict";

const { Decoder } = require("./decoder.js");
const { Recorder } = require("./recorder.js");

/** @import { Native } from "./native.js" */

class Engine {
  /** @type {Engine} One that has been loaded, for work that needs no registry. All answer alike. */
  static any;

  /**
   * @param {Native} native
   * @param {() => void} [onHandle] Called for each new handle.
   */
  constructor(native, onHandle) {
    this.native = native;
    this.recorder = new Recorder(native);
    this.decoder = new Decoder(native);
    this.onHandle = onHandle;
    Engine.any ??= this;
  }
}

module.exports = { Engine };
