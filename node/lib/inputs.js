// Catalogs, options and filters as the JSON text that the engine takes.
"use strict";

const { isRecord, mapSchemas } = require("./definitions.js");
const { badArgument, badCatalog, badOption } = require("./errors.js");
const { isText, quoted, write } = require("./json.js");
const { toJsonSchema } = require("./standard-schema.js");

/** @import { Text } from "./native.js" */

/** @type {(catalog: unknown) => Text} */
function catalogText(catalog) {
  return isText(catalog) ? catalog : write(asData(catalog), badCatalog);
}

/** @type {(servers: unknown) => Text} */
function serversText(servers) {
  const record = plain(servers);
  if (!isRecord(record)) return catalogText(record);
  return JSON.stringify(mapValues(record, replyText));
}

/**
 * One server's catalog. An error, or data with no JSON form, becomes an error reply.
 * @type {(reply: unknown) => Text}
 */
function replyText(reply) {
  try {
    if (!(reply instanceof Error || isA("Error", reply)))
      return catalogText(decoded(reply ?? null));
  } catch (error) {
    reply = error;
  }
  return JSON.stringify({ error: String(reply) });
}

/**
 * A catalog as JSON data. `updated` also takes an object of servers, so each member is converted as
 * if it were a catalog, which may be given as bytes.
 * @type {(catalog: unknown) => unknown}
 */
function asData(catalog) {
  const given = plain(catalog);
  if (!isRecord(given)) return withJsonSchemas(given);
  return mapValues(given, (member) => withJsonSchemas(plain(decoded(member))));
}

/** @type {(catalog: unknown) => unknown} */
function withJsonSchemas(catalog) {
  return mapSchemas(catalog, (schema, { role, name }) =>
    toJsonSchema(schema, role, (problem) =>
      badCatalog(`cannot be loaded: the ${role} schema of ${quoted(name)} ${problem}`),
    ),
  );
}

/** @type {(resources: unknown) => unknown} */
function withJsonResources(resources) {
  if (!isRecord(resources)) return resources;
  return mapValues(resources, (schema, uri) =>
    toJsonSchema(schema, "input", (problem) =>
      badOption(`The resource ${quoted(uri)} ${problem}.`),
    ),
  );
}

/** @type {(value: unknown) => unknown} */
function decoded(value) {
  if (!isText(value) || typeof value === "string") return value;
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
    const data = key === "resources" ? withJsonResources(plain(value)) : plain(value);
    return `${JSON.stringify(spelt)}:${write(data, badArgument)}`;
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
 * @type {(value: any) => unknown}
 */
function plain(value) {
  if (typeof value !== "object" || Array.isArray(value)) return value;
  if (isA("Set", value)) return [...value];
  return isA("Map", value) ? Object.fromEntries(value) : value;
}

/**
 * Unlike `instanceof`, this holds for an object of another realm.
 * @type {(builtIn: string, value: unknown) => boolean}
 */
function isA(builtIn, value) {
  return Object.prototype.toString.call(value) === `[object ${builtIn}]`;
}

/** @type {(record: object, change: (value: unknown, key: string) => unknown) => object} */
function mapValues(record, change) {
  return Object.fromEntries(Object.entries(record).map(([key, it]) => [key, change(it, key)]));
}

module.exports = { catalogText, kindsText, optionsText, plain, replyText, serversText };
