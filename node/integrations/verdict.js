// What an adapter has decided about one call, and how the host learns of it.
"use strict";

const { OptionError, UnknownToolError } = require("../index.js");
const { quoted } = require("../lib/json.js");
const { nodeProcess, warn } = require("../lib/runtime.js");

/**
 * @import { Change, ToolvetError } from "../index.js"
 * @import { CallEvent, GuardOptions } from "./types/options.js"
 * @typedef {object} Verdict A call to run, or the error that refuses it.
 * @property {string} name
 * @property {unknown} [arguments]
 * @property {readonly Change[]} [changes] What repairs have done. Absent if there were none.
 * @property {ToolvetError} [error]
 * @property {string[]} [notes] Messages that the tool's author wrote. They may hold values, so only
 *   the caller gets them.
 */

const isDebugging = /(^|[\s,])(toolvet|\*)($|[\s,])/i.test(nodeProcess.env?.NODE_DEBUG ?? "");

/** @param {string} line */
function debug(line) {
  if (isDebugging) console.error("TOOLVET %s: %s", nodeProcess.pid, line);
}

/**
 * The refusal, as the caller reads it.
 * @param {Verdict} verdict
 */
function textOf({ error, notes }) {
  const text = String(error);
  if (!error || !notes?.length) return text;
  const faults = text.slice(0, text.lastIndexOf(error.hint)).trimEnd();
  return [faults, ...notes, error.hint].join("\n");
}

/**
 * What `onEvent` is given. It has no values.
 * @param {Verdict} verdict
 * @returns {CallEvent}
 */
function eventOf({ name, error, changes }) {
  return {
    // The error's form of the name is cut where arguments are stuck to it.
    tool: error ? error.tool : name,
    outcome: error ? "refused" : changes ? "repaired" : "accepted",
    code: error?.code ?? null,
    reason: error?.reason ?? null,
    issues: (error?.issues ?? []).map(({ path, keyword }) => ({ path, keyword })),
    changes: (error || !changes ? [] : changes).map(({ kind, path }) => ({ kind, path })),
  };
}

/**
 * A function that logs a refusal or a repair, and calls `onEvent`.
 * @param {Pick<GuardOptions, "log" | "onEvent">} options @param {boolean} observes
 * @returns {(verdict: Verdict) => void}
 */
function reporter({ onEvent, log }, observes) {
  if (onEvent != null && typeof onEvent !== "function") {
    throw new OptionError("`onEvent` must be a function.");
  }
  log ??= debug;
  if (typeof log !== "function") throw new OptionError("`log` must be a function.");
  const [refused, repaired] = observes ? ["Would refuse", "Would repair"] : ["Refused", "Repaired"];
  /** @param {Verdict} verdict */
  const notify = async (verdict) => {
    try {
      await onEvent?.(eventOf(verdict));
    } catch (fault) {
      // Watching must not break a tool. The fault's message could hold values.
      warn(
        `onEvent threw ${Object(fault).constructor?.name}`,
        "ToolvetWarning",
        "TOOLVET_ON_EVENT",
      );
    }
  };
  return (verdict) => {
    const { name, error, changes } = verdict;
    if (error) {
      // Not even an observer lets a call to an unknown tool run.
      const verb = error instanceof UnknownToolError ? "Refused" : refused;
      log(`${verb} a call to ${quoted(error.tool)}: ${error.code} (${error.reason})`);
    } else if (changes) {
      const kinds = [...new Set(changes.map((change) => change.kind))].sort();
      log(`${repaired} a call to ${quoted(name)}: ${kinds.join(", ")}`);
    }
    if (onEvent) notify(verdict);
  };
}

module.exports = { reporter, textOf };
