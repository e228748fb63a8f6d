// The functions that both engines have. They are written in ../src.
"use strict";

/**
 * @typedef {string | Uint8Array} Text
 * @typedef {{ readonly handle: unique symbol }} Handle
 * @typedef {[fields: string, text: string, snapshot: string, className: string]} Refusal
 * @typedef {[text: Text] | [text: null, strings: string[]]} Input JSON text, or a recorded value.
 * @typedef {string | number} Unescaped The strings that cannot be sliced out of a text, if any.
 * @typedef {string | Refusal} Json
 * @typedef {Handle | Text | string[] | null | undefined} Operand An array stands for the value that
 *   was recorded last, and holds its strings.
 * @typedef {{
 *   check(registry: Handle, name: Text, ...input: Input): number | Refusal,
 *   checkAsRecorded(registry: Handle, name: Text, strings: string[]): number,
 *   checkResult(registry: Handle, name: Text, ...input: Input): number | Refusal,
 *   has(registry: Handle, name: Text): number,
 *   parse(registry: Handle, name: Text, text: string): Unescaped | Refusal,
 *   resolve(registry: Handle, name: Text): number | Refusal,
 *   parseValue(registry: Handle, name: Text, ...input: Input): Json,
 *   repair(registry: Handle, name: Text, kinds: string, ...input: Input): Json,
 *   vet(registry: Handle, format: string, kinds: string | null, call: Text): Json,
 *   vetAll(registry: Handle, format: string, kinds: string | null, response: Text): Json,
 *   findCall(registry: Handle, format: string, kinds: string | null, strings: string[], joined: string): number | Refusal,
 *   findCalls(registry: Handle, format: string, kinds: string | null, strings: string[], joined: string): number | Refusal,
 *   stream(registry: Handle, format: string, kinds: string | null): Handle | Refusal,
 *   feed(stream: Handle, event: Text): Json | 0,
 *   loseEvent(stream: Handle): void,
 *   finish(stream: Handle): Json,
 *   perform(operation: string, ...operands: Operand[]): Json | Handle,
 *   sharesTools(registry: Handle, other: Handle): number,
 *   shareRecording(tokens: Int32Array): void,
 *   addKnownKey(key: string): number,
 *   clearKnownKeys(): void,
 *   shareTokens(tokens: Float64Array): void,
 *   tokenize(json: string): Unescaped,
 *   forgetKeys(): void,
 * }} Native
 * @typedef {Native & { sweep(): number }} Addon
 */

/** The largest array that stays shared with an engine between calls. */
const MAX_KEPT_BYTES = 4 << 20;

module.exports = { MAX_KEPT_BYTES };
