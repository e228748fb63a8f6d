// Values on their way out, against `JSON.parse`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Registry } from "toolvet";
import { TOOLS, inProcess, seeded } from "./support.mjs";

const registry = new Registry(TOOLS, { maxValues: 2_000_000 });
const parse = (args) => registry.parse("any", args).arguments;

function assertSame(value, text = JSON.stringify(value)) {
  for (const args of [text, Buffer.from(text), value]) {
    assert.deepEqual(parse(args), value);
  }
}

test("random values come back as they went in", () => {
  const below = seeded(1);
  const pick = (choices) => choices[below(choices.length)];
  const alphabets = [
    [..."abc"],
    [...'ab"\\\n\0/'],
    [..."aé\x7f\x80߿ࠀ日\uffff😀\u{10ffff}"],
    [...'é😀"'],
  ];
  const many = (most, make) => Array.from({ length: below(most) }, make);
  const string = (letters = pick(alphabets)) =>
    many(pick([4, 20, 90]), () => pick(letters)).join("");
  const object = (depth) =>
    Object.fromEntries(
      many(6, () => [pick([string(), "a", "0", "__proto__", "toString"]), value(depth + 1)]),
    );
  const value = (depth) =>
    pick([
      () => pick([null, true, false, 0, 3, -1, 2 ** 31, 2 ** 53 - 1, 1e21, 5e-324, below(1e9) / 7]),
      () => string(),
      () => (depth < 4 ? many(5, () => value(depth + 1)) : []),
      () => (depth < 4 ? object(depth) : {}),
    ])();
  for (let round = 0; round < 3000; round++) {
    const made = object(0);
    assertSame(made, JSON.stringify(made, null, pick([0, 2])));
  }
});

test("every character crosses, at any place in a block", () => {
  const points = Array.from({ length: 0x110000 }, (_, point) => point).filter(
    (point) => point >> 11 !== 0x1b,
  );
  const all = points.map((point) => String.fromCodePoint(point)).join("");
  assertSame({ all, after: "the end" });
  assertSame({ all: `x${all.slice(128)}`, after: "the end" });
});

test("a string of any length crosses whole", () => {
  const run = inProcess((require) => {
    const registry = new (require("toolvet").Registry)([{ name: "any", inputSchema: {} }]);
    const whole = (a) =>
      [{ a }, `{"a":"${a}"}`].every((args) => registry.parse("any", args).arguments.a === a);
    console.log(Array.from({ length: 1500 }, (_, length) => "日".repeat(length)).every(whole));
  });
  assert.equal(run.stdout, "true", run.stderr);
});

test("an integer past 2^53 is a BigInt", () => {
  const text =
    '{"safe":-9007199254740991,"a":[9007199254740992,-9223372036854775809],"f":1e30,"s":"9007199254740993"}';
  const value = {
    safe: -(2 ** 53 - 1),
    a: [2n ** 53n, -(2n ** 63n) - 1n],
    f: 1e30,
    s: "9007199254740993",
  };
  assertSame(value, text);
  assert.deepEqual(registry.repair("any", text).arguments, value);
  assert.deepEqual(registry.vet("mcp", { name: "any", arguments: value }).arguments, value);
  assert.deepEqual(parse({ small: 5n, zero: -0, double: 2 ** 60 }), {
    small: 5,
    zero: -0,
    double: 2 ** 60,
  });
});

test("vet keeps a large double a double", () => {
  const args = { a: 2 ** 60, b: -0 };
  assert.deepEqual(registry.vet("mcp", { name: "any", arguments: args }).arguments, args);
});

test("a whole double comes back from an object as it does from its text", () => {
  const inputSchema = { properties: { n: { type: "integer" } } };
  const integers = new Registry([{ name: "t", inputSchema }]);
  for (const [n, text] of [
    [-0, "-0.0"],
    [2 ** 40, "1099511627776.0"],
    [1e21, "1e21"],
  ]) {
    assert.deepEqual(integers.parse("t", { n }), integers.parse("t", `{"n":${text}}`));
  }
});

test("a provider's view, and what is made from it, gives an object in the tool's own form", () => {
  const tools = [
    { name: "t", inputSchema: { properties: { n: { type: ["integer"] }, s: { type: "string" } } } },
  ];
  const strict = new Registry(tools).view({ provider: "openai_strict" });
  for (const view of [strict, strict.view(), strict.updated(tools)]) {
    const input = { n: 1, s: null };
    assert.deepEqual(view.parse("t", input).arguments, { n: 1 });
    assert.deepEqual(view.vet("anthropic", { name: "t", input }).arguments, { n: 1 });
  }
});

test("more keys and values than are kept between calls", () => {
  const wide = Object.fromEntries(
    Array.from({ length: 40_000 }, (_, index) => [`key${index}`, index]),
  );
  for (const value of [wide, { key1: 1, other: 2 }, { a: new Array(600_000).fill(0.5) }, wide]) {
    assertSame(value);
  }
});

test("__proto__ and constructor are ordinary keys, even if the prototype is frozen", () => {
  const run = inProcess((require) => {
    const registry = new (require("toolvet").Registry)([{ name: "any", inputSchema: {} }]);
    Object.freeze(Object.prototype);
    const text = '{"__proto__":{"admin":true},"constructor":1}';
    const parsed = [text, text, JSON.parse(text)].map(
      (args) => registry.parse("any", args).arguments,
    );
    console.log(parsed.every((args) => JSON.stringify(args) === text && args.admin === undefined));
  });
  assert.equal(run.stdout, "true", run.stderr);
});

test("parse refuses what check refuses", () => {
  for (const args of [
    '{"a":1,"a":2}',
    "\ufeff{}",
    Buffer.from("\ufeff{}"),
    Buffer.from('{"a":"\xff"}', "latin1"),
    [],
    "\f",
  ]) {
    assert.throws(() => parse(args), registry.diagnose("any", args).toJSON());
  }
});
