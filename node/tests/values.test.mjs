// JavaScript values on their way in.
import assert from "node:assert/strict";
import { parse as parseQuery } from "node:querystring";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Registry } from "toolvet";
import { TOOLS } from "./support.mjs";

const registry = new Registry(TOOLS);

function verdict(value, within = registry) {
  const error = within.diagnose("any", value);
  return error && [error.reason, ...error.issues.map((issue) => issue.path)].join(" ");
}

test("what JSON would silently change is not_json, at its path", () => {
  class Point {
    x = 1;
  }
  const foreign = [
    ...[NaN, Infinity, -Infinity, Symbol("s"), () => 1, new Map(), new Set(), new Date(), /a/],
    ...[new Point(), new Error("e"), new URL("https://example.com"), Promise.resolve()],
    ...[new Uint8Array(1), new ArrayBuffer(1), Object(1), Object("s"), Object(1n)],
    ...[Object.create({ inherited: 1 }), Object.create({ __proto__: null, inherited: 1 })],
  ];
  for (const value of foreign) {
    assert.equal(verdict({ a: [0, value] }), "not_json /a/1");
  }
  assert.equal(verdict({ a: [undefined] }), "not_json /a/0");
  assert.equal(verdict({ a: new Array(2 ** 31) }), "not_json /a/0");
  assert.equal(verdict({ a: { toJSON: () => 1 } }), "not_json /a/toJSON");
  assert.equal(
    verdict({ a: Object.defineProperty({}, "toJSON", { value: () => 1 }) }),
    "not_json /a",
  );
  assert.equal(verdict({ a: Object.assign([1], { toJSON: () => 1 }) }), "not_json /a/1");
  assert.equal(verdict(new Map()), "not_json ");
  assert.equal(verdict(new Uint16Array(1)), "not_json ");
});

test("plain objects pass, wherever they were made", () => {
  const shared = { a: 1 };
  const values = [Object.create(null), runInNewContext("({ a: [{}] })"), parseQuery("a=1")];
  for (const value of [
    ...values,
    new Proxy(shared, {}),
    Object.freeze({}),
    { shared, again: shared },
  ]) {
    assert.equal(verdict(value), null);
  }
  assert.equal(verdict(runInNewContext("new Uint8Array([123, 125])")), null);
});

test("an undefined member is absent", () => {
  assert.equal(registry.diagnose("get.weather", { city: "Oslo", days: undefined }), null);
  assert.deepEqual(
    registry.diagnose("get.weather", { city: undefined }),
    registry.diagnose("get.weather", {}),
  );
  assert.deepEqual(registry.parse("any", { a: undefined }).arguments, {});
});

test("a symbol key is passed over, as by JSON.stringify", () => {
  const value = { city: "Oslo", [Symbol("tag")]: () => 1 };
  assert.deepEqual(registry.parse("get.weather", value).arguments, { city: "Oslo" });
});

test("no arguments mean {}", () => {
  for (const none of [undefined, null, "", " \n", new Uint8Array(0)]) {
    assert.deepEqual(registry.parse("any", none).arguments, {});
    assert.equal(registry.diagnose("get.weather", none).issues[0].keyword, "required");
  }
});

test("a BigInt is compared exactly", () => {
  const inputSchema = { properties: { n: { type: "integer", maximum: 2n ** 53n } } };
  const exact = new Registry([{ name: "any", inputSchema }]);
  assert.equal(exact.resolve("any").inputSchema.properties.n.maximum, 2n ** 53n);
  assert.equal(verdict({ n: 2n ** 53n }, exact), null);
  assert.equal(verdict({ n: 2n ** 53n + 1n }, exact), "schema /n");
  assert.equal(verdict({ n: 10n ** 4300n - 1n }), null);
  assert.equal(verdict({ n: -(10n ** 4300n) }), "too_large /n");
  assert.equal(verdict({ n: 1n << 100_000_000n }), "too_large /n");
});

test("long strings and keys are read where the schema needs them, each in its place", () => {
  const [a, b, key] = ["a".repeat(70), "é".repeat(70), "k".repeat(70)];
  const pair = (first, second) => ({ properties: { [key]: first, ключ: second } });
  const anyOf = [pair({ const: a }, { const: a }), pair({ pattern: "^é" }, { const: b })];
  const strict = new Registry([{ name: "any", inputSchema: { properties: { v: { anyOf } } } }], {
    undeclared: "allow",
  });
  for (const [first, second, fits] of [
    [a, a, true],
    [b, b, true],
    [a, b, false],
    [b, a, false],
  ]) {
    const value = { free: b, v: { skipped: a, [key]: first, more: b, ключ: second }, last: a };
    assert.equal(verdict(value, strict) === null, fits);
    assert.equal(verdict(value, strict), verdict(JSON.stringify(value), strict));
  }
});

test("nested unions do not read a long string without end", () => {
  const branch = (key) => ({ type: "object", properties: { c: { $ref: "#" } }, required: [key] });
  const unique = { type: "array", uniqueItems: true, items: { type: "number" } };
  const long = "é".repeat(2_000_000);
  for (const [others, leaf] of [
    [[{ const: "a" }, { const: "b" }], long],
    [[unique], [long]],
  ]) {
    const inputSchema = { anyOf: [branch("x"), branch("y"), ...others] };
    let value = leaf;
    for (let level = 0; level < 18; level++) value = { c: value, y: 1 };
    const nested = new Registry([{ name: "any", inputSchema }]);
    for (const form of [value, JSON.stringify(value)]) {
      assert.equal(nested.diagnose("any", form).reason, "schema");
    }
  }
});

test("half of a surrogate pair is refused, and U+FFFD is not", () => {
  for (const padding of [0, 14, 15, 16, 100]) {
    for (const half of ["\ud83d", "\ude00", "\ude00\ud83d", "\ud83d😀"]) {
      const text = "x".repeat(padding) + half;
      assert.equal(verdict({ a: text }), "syntax /a");
      assert.equal(verdict({ a: { [text]: 1 } }), "syntax /a");
      assert.equal(registry.diagnose("any", `{"a":"${text}"}`).reason, "syntax");
      assert.equal(registry.diagnose(text).reason, "not_utf8");
    }
  }
  assert.equal(verdict({ "\ufffd": "\ufffd" }), null);
  assert.equal(verdict('{"a":"\ufffd"}'), null);
});

test("a cycle is named, and a value that only repeats itself meets a limit", () => {
  const cycle = { a: [] };
  cycle.a.push(cycle);
  assert.equal(verdict(cycle), "not_json /a/0");

  let [doubled, deep] = [[], []];
  for (let level = 0; level < 60; level++) doubled = [doubled, doubled];
  for (let level = 0; level < 100_000; level++) deep = [deep];
  const endless = () => new Proxy({ a: 0 }, { get: endless });
  assert.equal(verdict({ doubled }), "too_large");
  assert.equal(verdict({ deep }), "too_deep");
  assert.equal(verdict(endless()), "too_deep");
  assert.equal(verdict({ a: new Array(100_000).fill("x".repeat(1 << 20)) }), "too_large");
  assert.equal(verdict({ a: "x".repeat(10_000_000) }), null);
});

test("a value meets each limit where its text does", () => {
  const ids = new Array(40).fill(10n ** 18n);
  const values = [
    { a: [1, [2, { b: null }]], c: true },
    { é: "é".repeat(60) },
    { a: "x".repeat(99) },
    { ids },
  ];
  for (const option of ["maxBytes", "maxDepth", "maxValues"]) {
    for (let limit = 1; limit < 140; limit++) {
      const limited = new Registry(TOOLS, { [option]: limit });
      for (const value of values) {
        const text = JSON.stringify(value, (_, item) =>
          typeof item === "bigint" ? Number(item) : item,
        );
        assert.equal(String(limited.diagnose("any", value)), String(limited.diagnose("any", text)));
      }
    }
  }
});

test("a string over the limit gets the answer that its bytes do", () => {
  const limited = new Registry(TOOLS, { maxBytes: 8 });
  for (const text of [
    " ".repeat(50),
    `${" ".repeat(50)}{}`,
    `{}${" ".repeat(50)}`,
    "😀".repeat(50),
  ]) {
    const answer = verdict(Buffer.from(text), limited);
    assert.equal(verdict(text, limited), answer);
    assert.equal(answer, text.trim() ? "too_large" : null);
  }
});

test("each member is read once, and parse returns what was checked", () => {
  let days = 13;
  const moving = {
    city: "Oslo",
    get days() {
      return ++days;
    },
  };
  assert.deepEqual(registry.parse("get.weather", moving).arguments, { city: "Oslo", days: 14 });
  assert.equal(days, 14);
});

test("a getter that fails, or changes its container, gets a refusal", () => {
  const failing = Object.defineProperty({}, "b", { enumerable: true, get: () => assert.fail() });
  assert.equal(verdict({ a: failing }), "not_json /a");

  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  assert.equal(verdict({ a: proxy }), "not_json /a");
  assert.equal(verdict(proxy), "not_json ");

  const shrinking = [1, 2, 3];
  Object.defineProperty(shrinking, 0, { get: () => (shrinking.length = 1) });
  assert.equal(verdict({ a: shrinking }), "not_json /a/1");

  const lying = new Proxy([], { get: (_, key) => (key === "length" ? Infinity : 1) });
  assert.equal(verdict({ a: lying }), "too_large");
  assert.equal(verdict({ a: 1 }), null);
});

test("a getter may use the registry meanwhile", () => {
  const long = "é".repeat(100_000);
  const outer = {
    before: long,
    get inner() {
      return registry.parse("any", { other: `${long}!`, list: new Array(5000).fill(1) }).arguments
        .other;
    },
    after: long,
  };
  assert.deepEqual(registry.parse("any", outer).arguments, {
    before: long,
    inner: `${long}!`,
    after: long,
  });
});

test("a key keeps its meaning while a getter fills the table of known keys", () => {
  const wide = (prefix) =>
    Object.fromEntries(Array.from({ length: 20_000 }, (_, index) => [prefix + index, 0]));
  const value = {
    city: "Oslo",
    get days() {
      for (const prefix of ["a", "b"]) registry.check("any", wide(prefix));
      return 3;
    },
  };
  for (let round = 0; round < 2; round++) {
    assert.deepEqual(registry.parse("get.weather", value).arguments, { city: "Oslo", days: 3 });
  }
});

test("a run of numbers is checked to its end", () => {
  const inputSchema = { properties: { n: { items: { type: "integer" }, maxItems: 2000 } } };
  const integers = new Registry([{ name: "any", inputSchema }]);
  const run = Array.from({ length: 1999 }, (_, index) => (index % 7 ? index : 2 ** 40));
  assert.equal(verdict({ n: [...run, 1] }, integers), null);
  assert.equal(verdict({ n: [...run, 1, 2] }, integers), "schema /n");
  for (const last of [0.5, "1"]) {
    assert.equal(verdict({ n: [...run, last] }, integers), "schema /n/1999");
  }
  assert.equal(verdict({ n: [...run, NaN] }, integers), "not_json /n/1999");
});

test("bytes may be a window, shared or detached", () => {
  assert.equal(verdict(Buffer.from("[{}]").subarray(1, 3)), null);

  const shared = new Uint8Array(new SharedArrayBuffer(7));
  shared.set(Buffer.from('{"a":1}'));
  assert.equal(verdict(shared), null);
  assert.deepEqual(registry.parse("any", shared).arguments, { a: 1 });

  const detached = new Uint8Array(8);
  structuredClone(detached, { transfer: [detached.buffer] });
  assert.equal(registry.diagnose(detached).reason, "empty");
});

test("a result may be any value", () => {
  assert.equal(registry.checkResult("get.weather", "sunny").name, "get.weather");
  assert.throws(() => registry.checkResultJson("get.weather", "sunny"), { reason: "syntax" });
  assert.throws(() => registry.checkResult("get.weather", null), {
    code: "invalid_result",
    reason: "schema",
  });
  assert.throws(() => registry.checkResult("any", undefined), { reason: "not_json" });
  assert.throws(() => registry.checkResultJson("any"), TypeError);
});
