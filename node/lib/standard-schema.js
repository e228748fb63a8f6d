// Schemas of Zod and its kin, as JSON Schema. See https://standardschema.dev/json-schema.
"use strict";

const { isRecord } = require("./definitions.js");
const { quoted } = require("./json.js");

/**
 * @typedef {"input" | "output"} Role
 * @typedef {Record<Role, (options: { target: string }) => unknown>} Converter
 * @typedef {{ vendor?: unknown, validate?: unknown, jsonSchema?: Converter }} Standard
 */

/** The two drafts that the specification asks a library to write, with the `$schema` of each. */
const TARGETS = {
  "draft-2020-12": {},
  "draft-07": { $schema: "http://json-schema.org/draft-07/schema#" },
};

/**
 * What a library's schema has under `~standard`, or `undefined` if `schema` is none.
 * @type {(schema: any) => Standard | undefined}
 */
function standardOf(schema) {
  const standard = schema?.["~standard"];
  // JSON from a third party may have that key too, but it cannot hold a function.
  const methods = [standard?.validate, standard?.jsonSchema?.input];
  if (!methods.some((method) => typeof method === "function")) return undefined;
  // What `z.toJSONSchema` returns has the key, hidden. To convert it again would lose its options.
  const isConverted =
    standard.vendor === "zod" && isRecord(schema) && !Object.keys(schema).includes("~standard");
  return isConverted ? undefined : standard;
}

/**
 * A library's schema as JSON Schema. Any other value is returned as it is.
 * @param {unknown} schema
 * @param {Role} role
 * @param {(problem: string) => Error} makeError Takes the end of a sentence about the schema.
 */
function toJsonSchema(schema, role, makeError) {
  const standard = standardOf(schema);
  if (!standard) {
    const key = isRecord(schema) && Object.keys(schema).find((key) => standardOf(schema[key]));
    if (typeof key !== "string") return schema;
    throw makeError(
      `is a plain object with a library's schema under ${quoted(key)}. Make the whole one ` +
        "schema, as `z.object({ ... })` does",
    );
  }
  const converter = standard.jsonSchema;
  if (typeof converter?.[role] !== "function") throw makeError(advice(schema, standard, role));
  const causes = [];
  for (const [target, dialect] of Object.entries(TARGETS)) {
    try {
      const converted = converter[role]({ target });
      if (isRecord(converted)) return { ...dialect, ...converted };
      causes.push(new TypeError("The library's converter did not return an object"));
    } catch (cause) {
      causes.push(cause);
    }
  }
  const [cause] = causes;
  const words = quoted(String(Object(cause).message ?? cause).slice(0, 300));
  throw Object.assign(makeError(`cannot be written as JSON Schema: ${words}`), { cause });
}

/**
 * What to do about a Standard Schema that has no converter.
 * @type {(schema: any, standard: Standard, role: Role) => string}
 */
function advice(schema, { vendor }, role) {
  if (vendor === "valibot") {
    return "is from Valibot. Wrap it in `toStandardJsonSchema` from `@valibot/to-json-schema`";
  }
  if (vendor !== "zod") {
    const lacks = "does not implement Standard JSON Schema (`~standard.jsonSchema`)";
    return `is from ${quoted(String(vendor))}, and ${lacks}. Pass a JSON Schema`;
  }
  return "_zod" in schema
    ? "is from Zod Mini or from a Zod before 4.2, and cannot convert itself. Use `zod` 4.2 or " +
        `later, or pass \`z.toJSONSchema(schema, { io: "${role}" })\``
    : "is from Zod 3, which cannot write JSON Schema. Use `zod` 4.2 or later";
}

module.exports = { standardOf, toJsonSchema };
