// Asks a tool's own validator, such as Zod, about arguments that its published schema refuses.
//
// The schema cannot say that a value is trimmed, coerced or matched without regard to case. The
// validator knows, but it drops unknown keys in silence, so this also finds out whether it has.
"use strict";

/**
 * @import { Issue } from "../index.js"
 * @typedef {{ code?: string, message: string, path?: readonly unknown[] }} Fault
 * @typedef {{ value?: unknown, issues?: readonly Fault[] | undefined }} Outcome
 * @typedef {(input: unknown) => Outcome | PromiseLike<Outcome>} Validator As in Standard Schema.
 */

const KEY_KEYWORDS = ["undeclared", "additionalProperties", "unevaluatedProperties"];
/** A refusal lists no more issues than this, so a full list may be incomplete. */
const MAX_ISSUES = 20;
/** Each key in doubt costs a run of the validator. A call with more of them is refused. */
const MAX_DOUBTS = 64;
const MARKER = "toolvet-marker";
/** How the messages that Zod 3 and Zod 4 word themselves begin. */
const ZOD_WORDING = [
  /^(Required|Invalid|Invalid (email|url|uuid|email address|[A-Z]+|ISO \w+))$/,
  /^Invalid (input($|: )|(string|option|number): |(enum|literal|discriminator) value|\w+ in \w+$)/,
  /^(Too (big|small): expected|Unrecognized key|Expected .+, received )/,
  /^(String|Number|Array) must (contain (at|exactly) |be (greater|less) than |be a multiple)/,
];

/**
 * The validator's answer. An author's code may throw anything, or edit its input.
 * @param {Validator} validator @param {unknown} input
 * @returns {Promise<Outcome>}
 */
async function outcomeOf(validator, input) {
  try {
    return await validator(structuredClone(input));
  } catch {
    return { issues: [] };
  }
}

/**
 * Whether the validator, which has turned `input` into `output`, has dropped a key that toolvet
 * either refuses or has not seen.
 * @param {Validator} validator @param {unknown} input @param {unknown} output
 * @param {readonly Issue[]} issues
 */
async function losesKey(validator, input, output, issues) {
  const keyIssues = issues.filter((issue) => KEY_KEYWORDS.includes(issue.keyword));
  const absent = new Set(absentKeys(input, output, ""));
  // An object that keeps `dry_run` beside `dryRun` has still lost what the caller meant.
  if (keyIssues.some((issue) => !absent.has(issue.path) && isMisspelt(issue))) return true;
  const doubts = [...absent].filter(
    (path) =>
      issues.length >= MAX_ISSUES ||
      keyIssues.some((issue) => issue.path === path) ||
      issues.some((issue) => path.startsWith(`${issue.path}/`)),
  );
  if (doubts.length > MAX_DOUBTS) return true;
  for (const path of doubts) if (!(await reads(validator, input, path))) return true;
  return false;
}

/**
 * A line for each of the validator's faults that the tool's author has worded.
 * @param {readonly Fault[]} faults
 */
function authorMessages(faults) {
  const lines = faults
    .filter(({ code, message }) => code && !ZOD_WORDING.some((words) => words.test(message)))
    .map(({ path = [], message }) => {
      const pointer = path.map((step) => `/${escaped(String(step))}`).join("");
      return /^[ -~]+$/.test(pointer) ? `- ${pointer}: ${message}` : `- ${message}`;
    });
  return [...new Set(lines)].slice(0, MAX_ISSUES);
}

/**
 * The paths of the keys in `input` that do not stand at the same place in `output`.
 * @param {unknown} input @param {any} output @param {string} path
 * @returns {Generator<string>}
 */
function* absentKeys(input, output, path) {
  if (typeof input === "string" && isObject(output)) input = tryParse(input);
  if (!isObject(input)) return;
  for (const [key, value] of Object.entries(input)) {
    const inner = `${path}/${escaped(key)}`;
    const isKept = isObject(output) && Object.hasOwn(output, key);
    if (!isKept && !Array.isArray(input)) yield inner;
    yield* absentKeys(value, isKept ? output[key] : undefined, inner);
  }
}

/**
 * Whether the validator notices another value at `path`, by refusing it or by keeping it. That is
 * how a key which it renames differs from one which it drops.
 * @param {Validator} validator @param {unknown} input @param {string} path
 */
async function reads(validator, input, path) {
  const steps = path.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const marked = structuredClone(input);
  const parent = steps.slice(1, -1).reduce((value, step) => Object(value)[step], marked);
  if (!isObject(parent)) return false;
  Object.defineProperty(parent, steps[steps.length - 1], { value: [MARKER] });
  const { value, issues } = await outcomeOf(validator, marked);
  return !!issues || holdsMarker(value, new Set());
}

/** @param {unknown} value @param {Set<object>} seen @returns {boolean} */
function holdsMarker(value, seen) {
  if (!isObject(value)) return typeof value === "string" && value.includes(MARKER);
  return !seen.has(value) && Object.values(value).some((it) => holdsMarker(it, seen.add(value)));
}

/** @param {Issue} issue */
function isMisspelt({ keyword, path, suggestions }) {
  const fold = (key = "") => key.toLowerCase().replace(/[-_ ]/g, "");
  const key = fold(path.split("/").at(-1));
  return keyword === "undeclared" || suggestions.some((other) => fold(String(other)) === key);
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
function isObject(value) {
  return typeof value === "object" && value !== null;
}

/** @param {string} key */
function escaped(key) {
  return key.replaceAll("~", "~0").replaceAll("/", "~1");
}

/** @param {string} text @returns {unknown} The value, or `undefined` if `text` is not JSON. */
function tryParse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

module.exports = { authorMessages, losesKey, outcomeOf, tryParse };
