// Finds the schemas in a catalog that is given as data. ../types/catalog.d.ts does so for its type.
"use strict";

const { isPlain } = require("./json.js");

/**
 * @typedef {object} Place Where a schema stands.
 * @property {"input" | "output"} role
 * @property {string} name The tool's own name.
 * @property {string | undefined} namespace
 * @typedef {(schema: unknown, place: Place) => unknown} Replace
 */

/** The keys under which some API keeps a schema. */
const SCHEMA_KEYS = /** @type {const} */ ({
  input: [
    "inputSchema",
    "input_schema",
    "parameters",
    "parametersJsonSchema",
    "parameters_json_schema",
  ],
  output: [
    "outputSchema",
    "output_schema",
    "response",
    "responseJsonSchema",
    "response_json_schema",
  ],
});
const LIST_KEYS = ["tools", "functionDeclarations", "function_declarations"];
const WRAPPER_KEYS = ["function", "toolSpec"];

/**
 * The catalog with each schema replaced. The given catalog is not altered.
 * @type {(catalog: unknown, replace: Replace) => unknown}
 */
function mapSchemas(catalog, replace) {
  /** @type {(entry: unknown, namespace?: string) => unknown} */
  const definition = (entry, namespace) => {
    if (!isRecord(entry)) return entry;
    const inner = WRAPPER_KEYS.map((key) => entry[key]).find(isRecord);
    const name = String((inner ?? entry).name);
    /** @param {unknown} fields */
    const withSchemas = (fields) => {
      for (const role of /** @type {const} */ (["input", "output"])) {
        /** @param {unknown} schema */
        const replaced = (schema) => replace(schema, { role, name, namespace });
        fields = mapMembers(fields, SCHEMA_KEYS[role], (schema) =>
          // Bedrock puts the schema under one more key.
          "toolSpec" in entry ? replaced(mapMembers(schema, ["json"], replaced)) : replaced(schema),
        );
      }
      return fields;
    };
    return withSchemas(mapMembers(entry, WRAPPER_KEYS, withSchemas));
  };
  /** An entry may be a group: a namespace of OpenAI's, or a tool of Gemini's. */
  const entry = (/** @type {unknown} */ value) => {
    const namespace = isRecord(value) && value.type === "namespace" ? value.name : undefined;
    const members = mapItems((member) => definition(member, namespace?.toString()));
    return definition(mapMembers(value, LIST_KEYS, members));
  };
  const list = mapItems(entry);
  /** @param {unknown} wrapper */
  const wrapped = (wrapper) => mapMembers(wrapper, LIST_KEYS, list);
  return Array.isArray(catalog) ? list(catalog) : mapMembers(wrapped(catalog), ["result"], wrapped);
}

/** @type {(change: (item: unknown) => unknown) => (list: unknown) => unknown} */
function mapItems(change) {
  return (list) => (Array.isArray(list) ? list.map((item) => change(item)) : list);
}

/**
 * An object with the members under `keys` changed. It is copied only if one of them differs.
 * @type {(object: any, keys: readonly string[], change: (member: unknown) => unknown) => unknown}
 */
function mapMembers(object, keys, change) {
  if (!isRecord(object)) return object;
  for (const key of keys) {
    const member = object[key];
    const changed = member === undefined ? member : change(member);
    if (changed !== member) object = { ...object, [key]: changed };
  }
  return object;
}

/** @type {(value: unknown) => value is Record<string, unknown>} */
function isRecord(value) {
  return typeof value === "object" && value !== null && isPlain(value);
}

module.exports = { isRecord, mapSchemas };
