// A provider's response as objects, which has a faster way through the engine than text has.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Registry } from "toolvet";
import { TOOLS, seeded } from "./support.mjs";

const registry = new Registry(TOOLS);
const below = seeded(5);
const pick = (choices) => choices[below(choices.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, make);

/** The engine gets short strings joined and long ones alone, and counts their lengths in UTF-16. */
const string = () => pick(["a", "é", "東", "😀", '"']).repeat(pick([0, 1, 2, 20, 128, 256, 257]));
const scalar = () => pick([string, string, () => below(64) - 32, () => 0.5, () => null])();
const args = () => ({ city: string(), more: some(12, () => ({ [string()]: some(3, scalar) })) });
const id = () => (below(40) ? pick([string(), string(), below(9) - 4, null]) : 0.5);
const shuffled = (object) =>
  below(2) ? object : Object.fromEntries(Object.entries(object).reverse());

const CALLS = {
  openai: () => ({
    id: id(),
    function: shuffled({ name: "any", arguments: JSON.stringify(args()) }),
  }),
  anthropic: () => ({ type: "tool_use", id: id(), name: "any", input: args() }),
};
const RESPONSES = {
  openai: (calls) => ({ choices: [{ message: { content: string(), tool_calls: calls } }] }),
  anthropic: (calls) => ({
    role: "assistant",
    content: [{ type: "text", text: string() }, ...calls],
  }),
};

for (const [format, makeCall] of Object.entries(CALLS)) {
  test(`${format}: objects get the answers that their text gets`, () => {
    for (let round = 0; round < 300; round++) {
      const calls = some(12, () => shuffled(makeCall()));
      const response = shuffled(RESPONSES[format](calls));
      const expected = registry.vetAll(format, JSON.stringify(response));
      assert.equal(expected.filter(({ ok }) => ok).length, calls.length);
      assert.deepEqual(registry.vetAll(format, response), expected);
      calls.forEach((call, index) => assert.deepEqual(registry.vet(format, call), expected[index]));
    }
  });
}
