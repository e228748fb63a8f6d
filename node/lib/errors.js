// The errors, and the functions that throw one when an engine refuses.
"use strict";

const { Engine } = require("./engine.js");
const { isPlain, isText, write } = require("./json.js");

/** @import * as Api from "../index.js" */
/** @import { Handle, Json, Operand, Refusal } from "./native.js" */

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
    this.code = fields.code ?? defaultFields(this).code;
    this.reason = fields.reason ?? defaultFields(this).reason;
    this.status = fields.status ?? defaultFields(this).status;
    this.retryable = fields.retryable ?? defaultFields(this).retryable;
    this.tool = fields.tool ?? null;
    this.hint = fields.hint ?? "";
    this.suggestions = fields.suggestions ?? [];
    this.issues = fields.issues ?? [];
  }

  /** @param {string | Uint8Array | Api.ErrorFields<string, string>} json */
  static fromJSON(json) {
    return ToolvetError.of(refusalOf("restore_json", isText(json) ? json : JSON.stringify(json)));
  }

  /**
   * @param {Refusal} refusal
   * @param {Partial<Api.ErrorFields<string, string>>} [fields] The refusal's, if already decoded.
   */
  static of(refusal, fields) {
    fields ??= JSON.parse(refusal[0]);
    const error = new classes[/** @type {keyof typeof classes} */ (refusal[3])](fields);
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
      // The host has made this error, with a code or a status that the engine does not have.
      return `${this.message} ${this.hint}`.trim();
    }
  }

  /**
   * @param {Api.Format} format
   * @param {{ id?: Api.CallId } | Api.CallId} [options]
   */
  render(format, options) {
    const [, , snapshot] = this.#parts();
    const id = write(soleOption(options, "id") ?? null, badArgument);
    return perform(Engine.any, "render", snapshot, String(format), id);
  }

  #parts() {
    /** @type {(key: string, value: unknown) => unknown} */
    const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
    return this.#refusal ?? refusalOf("restore_json", JSON.stringify(this, wellFormed));
  }
}

class InvalidRequestError extends ToolvetError {}
class UnknownToolError extends InvalidRequestError {}
class InvalidArgumentsError extends InvalidRequestError {}
class InvalidResultError extends ToolvetError {}
class ToolUnavailableError extends ToolvetError {}
class CatalogError extends ToolvetError {}
class OptionError extends ToolvetError {}

/** Each class comes after its base. */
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

/** @type {Record<string, Api.ErrorFields<string, string>>} */
const defaultsByClass = {};

/**
 * The fields of an error that the host makes itself: those of the nearest of toolvet's classes.
 * @type {(error: Error) => Api.ErrorFields<string, string>}
 */
function defaultFields(error) {
  const name = Object.entries(classes).findLast(([, base]) => error instanceof base)?.[0] ?? "";
  return (defaultsByClass[name] ??= JSON.parse(refusalOf("own_error", name, "")[0]));
}

/**
 * The value in an answer of an engine: a handle, or decoded JSON. A refusal is thrown.
 * @type {(engine: Engine, answer: Json | Handle) => any}
 */
function unwrap(engine, answer) {
  if (Array.isArray(answer)) throw ToolvetError.of(answer);
  if (typeof answer === "string") return engine.decoder.decode(answer);
  engine.onHandle?.();
  return answer;
}

/**
 * Performs one of the operations in host/src/lib.rs.
 * @type {(engine: Engine, operation: string, ...operands: Operand[]) => any}
 */
function perform(engine, operation, ...operands) {
  return unwrap(engine, engine.native.perform(operation, ...operands));
}

/**
 * Performs an operation whose purpose is to make a refusal.
 * @type {(operation: string, ...operands: Operand[]) => Refusal}
 */
function refusalOf(operation, ...operands) {
  return /** @type {Refusal} */ (Engine.any.native.perform(operation, ...operands));
}

/** @type {(message: string) => Error} */
const badOption = (message) => ToolvetError.of(refusalOf("bad_option", message));

/** @type {(problem: string) => Error} */
const badArgument = (problem) => badOption(`An argument ${problem}.`);

/** @type {(problem: string) => Error} */
const badCatalog = (problem) =>
  ToolvetError.of(refusalOf("bad_catalog", `The catalog ${problem}.`));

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
  ToolvetError,
  badArgument,
  badCatalog,
  badOption,
  perform,
  soleOption,
  unwrap,
};
