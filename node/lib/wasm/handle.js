// A registry or a stream in the module's memory, with the calls that would make it again.
//
// An instance is given up after a trap, and when its memory has filled: finalizers run only when the
// event loop turns, if at all, and a module's memory never shrinks. Whatever is still in use is then
// rebuilt in the next instance, when it is first needed.
"use strict";

/** @typedef {[name: string, ...args: unknown[]]} Call */

class Handle {
  /** @type {Call} The call that has made this. */
  #origin = [""];
  /**
   * For a run of updates, the earlier ones that still matter. They apply in order to the source of
   * `#origin`, so that a registry which is updated for ever does not hold all its past catalogs.
   * @type {Call[]}
   */
  #earlierUpdates = [];
  /** @type {Call[]} The calls that have changed a stream since, without the handle. */
  #changes = [];

  /** @param {number} instanceId @param {number} address */
  constructor(instanceId, address) {
    this.instanceId = instanceId;
    this.address = address;
  }

  /** @param {Call} call */
  noteOrigin(call) {
    this.#origin = kept(call);
    const previous = this.source();
    if (!isUpdate(call) || !isUpdate(previous.#origin)) return;
    const server = serverOf(call);
    const updates = server === undefined ? [] : [...previous.#earlierUpdates, previous.#origin];
    this.#earlierUpdates = updates.filter((update) => serverOf(update) !== server);
    this.#origin = withSource(this.#origin, previous.source());
  }

  /** @param {Call} call */
  noteChange([name, , ...args]) {
    this.#changes.push(kept([name, ...args]));
  }

  /** The registry that this is made from. A loaded one has none. */
  source() {
    return /** @type {Handle} */ (this.#origin.find((argument) => argument instanceof Handle));
  }

  /**
   * @param {(call: Call) => unknown} perform Makes a call in the new instance.
   * @param {(address: number) => void} drop
   */
  rebuild(perform, drop) {
    let made = this.source();
    [...this.#earlierUpdates, this.#origin].forEach((call, index) => {
      const next = perform(withSource(call, made));
      if (!(next instanceof Handle)) throw new Error("A registry could not be rebuilt.");
      if (index > 0) drop(made.address);
      made = next;
    });
    for (const [name, ...args] of this.#changes) perform([name, made, ...args]);
    this.instanceId = made.instanceId;
    this.address = made.address;
  }
}

/** @type {(call: Call) => Call} The caller may write to its bytes later, so they are copied. */
function kept([name, ...args]) {
  return [name, ...args.map((it) => (ArrayBuffer.isView(it) ? new Uint8Array(Object(it)) : it))];
}

/** @type {(call: Call, source: Handle) => Call} */
function withSource([name, ...args], source) {
  return [name, ...args.map((argument) => (argument instanceof Handle ? source : argument))];
}

/** @param {Call} call */
function isUpdate([name, operation]) {
  return name === "perform" && operation === "updated";
}

/** @param {Call} update */
function serverOf([, , , , server]) {
  return ArrayBuffer.isView(server) ? new TextDecoder().decode(Object(server)) : server;
}

module.exports = { Handle };
