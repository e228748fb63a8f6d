import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as imported from "toolvet";

const require = createRequire(import.meta.url);

test("import and require give the same classes", () => {
  const { default: whole, ...named } = imported;
  assert.equal(whole, require("toolvet"));
  assert.deepEqual(named, whole);
});

test("the package and the engine have one version", () => {
  assert.equal(imported.VERSION, require("toolvet/package.json").version);
});
