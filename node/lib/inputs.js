// Catalogs, options and filters as the JSON text that the engine takes.
"use strict";

const { isMap, isNativeError, isSet, isUint8Array } = require("node:util/types");
const { badArgument, badCatalog, badOption } = require("./errors.js");
const { isPlain, isText, write } = require("./json.js");

/** @import { Text } from "./native.js" */

/** @type {(catalog: unknown) => Text} */
function catalogText(catalog) {
  return isText(catalog) ? catalog : write(withTexts(plain(catalog)), badCatalog);
}

/** @type {(servers: unknown) => Text} */
function serversText(servers) {
  const record = plain(servers);
  if (!isRecord(record)) return catalogText(record);
  const replies = Object.entries(record).map(([name, reply]) => [name, replyText(reply)]);
  return JSON.stringify(Object.fromEntries(replies));
}

/**
 * One server's catalog. An error, or data with no JSON form, becomes an error reply.
 * @type {(reply: unknown) => Text}
 */
function replyText(reply) {
  try {
    if (!isNativeError(reply)) return catalogText(decoded(reply ?? null));
  } catch (error) {
    reply = error;
  }
  return JSON.stringify({ error: String(reply) });
}

/**
 * An object of servers may hold each one's catalog as bytes.
 * @type {(catalog: unknown) => unknown}
 */
function withTexts(catalog) {
  if (!isRecord(catalog)) return catalog;
  return Object.fromEntries(Object.entries(catalog).map(([key, value]) => [key, decoded(value)]));
}

/** @type {(value: unknown) => unknown} */
function decoded(value) {
  if (!isUint8Array(value)) return value;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(value);
  } catch {
    throw badCatalog("holds bytes that are not UTF-8");
  }
}

/**
 * Options or a filter, with the keys as the engine spells them. It refuses those it does not know.
 * @type {(options: unknown) => string}
 */
function optionsText(options) {
  if (!isRecord(options)) return write(options ?? {}, badArgument);
  // An `allow` that is undefined, as from a failed lookup, is passed on to be refused.
  const given = Object.entries(options).filter(
    ([key, value]) => value !== undefined || key === "allow",
  );
  const written = given.map(([key, value = null]) => {
    const spelt = key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
    return `${JSON.stringify(spelt)}:${write(plain(value), badArgument)}`;
  });
  return `{${written.join(",")}}`;
}

/** @type {(kinds: unknown, option: string) => string} */
function kindsText(kinds, option) {
  const list = plain(kinds) ?? null;
  if (list === null || (Array.isArray(list) && list.every((kind) => typeof kind === "string"))) {
    return JSON.stringify(list);
  }
  throw badOption(`\`${option}\` must be a list of strings, even for one.`);
}

/**
 * Where a list or a mapping is asked for, a `Set` or a `Map` will do.
 * @type {(value: unknown) => unknown}
 */
function plain(value) {
  if (typeof value !== "object" || Array.isArray(value)) return value;
  if (isSet(value)) return [...value];
  return isMap(value) ? Object.fromEntries(value) : value;
}

/** @type {(value: unknown) => value is Record<string, unknown>} */
function isRecord(value) {
  return typeof value === "object" && value !== null && isPlain(value);
}

module.exports = { catalogText, kindsText, optionsText, replyText, serversText };
