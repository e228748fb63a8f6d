// The peers, each at its fastest: compiled beforehand, with no format checked, no default filled in
// and no error gathered. Each function takes a schema, and returns one that gives a verdict.
import { Validator as Edge } from "@cfworker/json-schema";
import Ajv from "ajv/dist/2020.js";
import { Validator as Ata } from "ata-validator";
import { Build } from "typebox/schema";
import { z } from "zod";

/** V8 optimises a function only after many calls, which a large catalog's would never get in a race. */
const WARM_UP_CALLS = 2000;
const WARM_UP_BYTES = 1 << 20;

function withoutFormats(schema) {
  const isFormat = (key, value) => key === "format" && typeof value === "string";
  return JSON.parse(JSON.stringify(schema, (key, it) => (isFormat(key, it) ? undefined : it)));
}

export function newAjv() {
  const ajv = new Ajv({
    strict: false,
    validateSchema: false,
    validateFormats: false,
    meta: false,
    addUsedSchema: false,
  });
  return (schema) => ajv.compile(schema);
}

/** Without `formats`, ata remembers its last text and verdict, and a repeated pass would time that. */
function ata(method, sample) {
  return (schema) => {
    const options = { useDefaults: false, assertFormat: false, abortEarly: true, formats: {} };
    const validator = new Ata(withoutFormats(schema), options);
    // It replaces the method with generated code once that has been called often enough.
    for (let call = 0; call < 100; call++) validator[method](sample);
    return validator[method];
  };
}

export const ataOnText = ata("isValidJSON", "{}");
export const ataOnValue = ata("isValidObject", {});

export const typeBox = (schema) => Build(withoutFormats(schema)).Evaluate().check;

export function zod(schema) {
  const compiled = z.compile(z.fromJSONSchema(withoutFormats(schema)));
  return (value) => z.validate(compiled, value);
}

/** Zod as most programs use it. */
export function zodSafeParse(schema) {
  const plain = z.fromJSONSchema(withoutFormats(schema));
  return (value) => plain.safeParse(value).success;
}

export function cfworker(schema) {
  const validator = new Edge(withoutFormats(schema), "2020-12", true);
  return (value) => validator.validate(value).valid;
}

/** A peer's function for each tool, by name. A schema that it cannot compile refuses every call. */
export function compiled(peer, tools) {
  function compile(schema) {
    try {
      return peer(schema);
    } catch {
      return () => false;
    }
  }
  return new Map(tools.map(({ name, inputSchema }) => [name, compile(inputSchema)]));
}

/** Calls each function many times. `form` is "text" or "value". */
export function warmUp(validators, calls, form) {
  for (const call of new Map(calls.map((call) => [call.name, call])).values()) {
    const [validate, input] = [validators.get(call.name), call[form]];
    const count = Math.min(WARM_UP_CALLS, WARM_UP_BYTES / call.text.length);
    for (let done = 0; done < count; done++) validate(input);
  }
}
