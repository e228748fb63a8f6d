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
