import assert from "node:assert/strict";
import { test } from "node:test";
import * as toolvet from "toolvet";
import { TOOLS, thrown } from "./support.mjs";

const { InvalidRequestError, Registry, ToolvetError, UnknownToolError } = toolvet;
const registry = new Registry(TOOLS);

process.removeAllListeners("warning");

test("each code has its class, in every profile", () => {
  for (const [profile, name] of Object.entries({
    mcp: "a",
    platform: "senatus_a",
    actions: "site.a",
  })) {
    const tools = [
      { name, outputSchema: { type: "string" } },
      { name: `${name}b`, inputSchema: { required: 1 } },
    ];
    const own = new Registry(tools, { profile });
    const works = {
      InvalidRequestError: () =>
        own.view({ memberOnly: [name] }).check(profile === "platform" ? name : ""),
      UnknownToolError: () => own.check(profile === "platform" ? "" : `${name}c`),
      InvalidArgumentsError: () => own.check(name, "["),
      InvalidResultError: () => own.checkResult(name, 1),
      ToolUnavailableError: () => own.check(`${name}b`),
      CatalogError: () => own.updated("1"),
      OptionError: () => own.view({ deny: 1 }),
    };
    for (const [kind, work] of Object.entries(works)) {
      const error = thrown(work);
      assert.deepEqual([error.constructor, error.name], [toolvet[kind], kind], profile);
      assert(error instanceof Error && error instanceof ToolvetError);
      assert.equal(error instanceof InvalidRequestError, error.status < 500);
      assert(
        error.stack.startsWith(`${kind}: ${error.message}`) &&
          error.stack.includes(import.meta.url),
      );
      assert.deepEqual(ToolvetError.fromJSON(error.toJSON()), error);
    }
  }
});

test("as a string, an error has the message, the issues and the hint", () => {
  const error = registry.diagnose("get.weather", { days: 15 });
  const issues = error.issues.map(({ path, message }) => `- ${path}: ${message}`);
  assert.equal(issues.length, 2);
  assert.equal(`${error}`, [error.message, ...issues, error.hint].join("\n"));
});

test("render answers with the id as it was given", () => {
  const error = registry.diagnose("nothing");
  for (const id of ["a", 7, 2n ** 64n, null]) {
    assert.equal(error.render("mcp", { id }).id, id);
    assert.equal(error.render("mcp", id).id, id);
  }
});

test("an error can be made by hand", () => {
  const error = new UnknownToolError("No such tool.", { cause: 1 });
  assert.deepEqual([String(error), error.cause, error.issues], ["No such tool.", 1, []]);

  const made = registry.diagnose("get.weather", {});
  const copy = new ToolvetError(made.toJSON());
  assert.deepEqual(copy.render("anthropic"), made.render("anthropic"));
  assert.equal(String(copy), String(made));
  assert.throws(() => ToolvetError.fromJSON('{"code":"teapot"}'), TypeError);
});

test("a host's own error has the code, reason and status of its class", () => {
  const defaults = {
    ToolvetError: ["invalid_arguments", "schema", 400],
    InvalidRequestError: ["invalid_arguments", "schema", 400],
    UnknownToolError: ["unknown_tool", "not_found", 404],
    InvalidArgumentsError: ["invalid_arguments", "schema", 400],
    InvalidResultError: ["invalid_result", "schema", 502],
    ToolUnavailableError: ["tool_unavailable", "bad_schema", 503],
    CatalogError: ["invalid_catalog", "not_catalog", 500],
    OptionError: ["invalid_option", "bad_option", 500],
  };
  for (const [name, expected] of Object.entries(defaults)) {
    class Subclass extends toolvet[name] {
      name = "Subclass";
    }
    for (const error of [new toolvet[name]("Too late."), new Subclass("Too late.")]) {
      assert.deepEqual([error.code, error.reason, error.status], expected, name);
      assert.equal(String(error), "Too late.");
      const reply = { role: "tool", tool_call_id: "a", content: "Too late." };
      assert.deepEqual(error.render("openai", "a"), reply);
    }
  }
});

test("the fields that a host passes override its error's defaults", () => {
  const issues = [{ path: "/day", keyword: "minimum", message: "It is past.", suggestions: [] }];
  const fields = { message: "No.", hint: "Pick another.", tool: "book", reason: "syntax", issues };
  const error = new toolvet.InvalidArgumentsError(fields);
  const defaults = { code: "invalid_arguments", status: 400, retryable: false, suggestions: [] };
  assert.deepEqual(error.toJSON(), { ...defaults, ...fields });
  assert.equal(String(error), "No.\n- /day: It is past.\nPick another.");
  assert.equal(error.render("openai").content, String(error));
  assert.equal(new UnknownToolError("\ud800").render("openai").content, "\ufffd");

  const foreign = new ToolvetError({ message: "No.", code: "teapot", status: 418 });
  assert.deepEqual([foreign.code, foreign.status, String(foreign)], ["teapot", 418, "No."]);
  assert.throws(() => foreign.render("openai"), TypeError);
});
