// The errors. Each is a view of one refusal that the engine has made.
"use strict";

const { isPlain, isText, write } = require("./json.js");
const { native } = require("./native.js");
const { read } = require("./outline.js");

/** @import * as Api from "../index.js" */
/** @import { Json, Refusal } from "./native.js" */

class ToolvetError extends Error {
  /** @type {Refusal | undefined} */
  #refusal;

  /**
   * @param {string | Partial<Api.ErrorFields<string, string>>} [fields]
   * @param {ErrorOptions} [options]
   */
  constructor(fields = {}, options = undefined) {
    if (typeof fields === "string") fields = { message: fields };
    super(fields.message, options);
    this.code = fields.code ?? "";
    this.reason = fields.reason ?? "";
    this.status = fields.status ?? 500;
    this.retryable = fields.retryable ?? false;
    this.tool = fields.tool ?? null;
    this.hint = fields.hint ?? "";
    this.suggestions = fields.suggestions ?? [];
    this.issues = fields.issues ?? [];
  }

  /** @param {string | Uint8Array | Api.ErrorFields<string, string>} json */
  static fromJSON(json) {
    return ToolvetError.of(native.restore(isText(json) ? json : JSON.stringify(json)));
  }

  /** @param {Refusal} refusal */
  static of(refusal) {
    const error = new (classOf(refusal[3]))(JSON.parse(refusal[0]));
    error.#refusal = refusal;
    return error;
  }

  toJSON() {
    const { code, reason, status, retryable, tool, message, hint, suggestions, issues } = this;
    return { code, reason, status, retryable, tool, message, hint, suggestions, issues };
  }

  /** @override */
  toString() {
    try {
      return this.#parts()[1];
    } catch {
      // Made by hand, with fields that are not the engine's.
      return `${this.message} ${this.hint}`.trim();
    }
  }

  /**
   * @param {Api.Envelope} format
   * @param {{ id?: Api.CallId } | Api.CallId} [options]
   */
  render(format, options) {
    const [, , snapshot] = this.#parts();
    const id = write(soleOption(options, "id") ?? null, unfitArgument);
    return answer(native.render(snapshot, String(format), id));
  }

  #parts() {
    return this.#refusal ?? native.restore(JSON.stringify(this));
  }
}

class InvalidRequestError extends ToolvetError {}
class UnknownToolError extends InvalidRequestError {}
class InvalidArgumentsError extends InvalidRequestError {}
class InvalidResultError extends ToolvetError {}
class ToolUnavailableError extends ToolvetError {}
class CatalogError extends ToolvetError {}
class OptionError extends ToolvetError {}

const classes = {
  ToolvetError,
  InvalidRequestError,
  UnknownToolError,
  InvalidArgumentsError,
  InvalidResultError,
  ToolUnavailableError,
  CatalogError,
  OptionError,
};

for (const [name, { prototype }] of Object.entries(classes)) {
  Object.defineProperty(prototype, "name", { value: name, writable: true, configurable: true });
}

/**
 * The class that the engine has named.
 * @type {(name: string) => typeof ToolvetError}
 */
function classOf(name) {
  return classes[/** @type {keyof typeof classes} */ (name)];
}

/**
 * The value that the addon has answered with. A refusal is thrown.
 * @type {(json: Json) => any}
 */
function answer(json) {
  if (typeof json !== "string") throw ToolvetError.of(json);
  return read(json);
}

/** @type {(message: string) => Error} */
const badOption = (message) => ToolvetError.of(native.unfit_option(message));

/** @type {(cause: string) => Error} */
const unfitArgument = (cause) => badOption(`An argument ${cause}.`);

/** @type {(cause: string) => Error} */
const unfitCatalog = (cause) => ToolvetError.of(native.unfit_catalog(`The catalog ${cause}.`));

/**
 * The one option that a method has, from `{ [key]: value }` or from the bare value.
 * @type {(options: unknown, key: string) => unknown}
 */
function soleOption(options, key) {
  if (typeof options !== "object" || options === null || !isPlain(options)) return options;
  if (Object.keys(options).some((other) => other !== key)) {
    throw badOption(`The only option here is \`${key}\`.`);
  }
  return Reflect.get(options, key);
}

module.exports = {
  classes,
  classOf,
  ToolvetError,
  answer,
  badOption,
  soleOption,
  unfitArgument,
  unfitCatalog,
};
