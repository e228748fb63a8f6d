// A tool's own Zod schema has the last word on values, but not on keys.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { generateText, jsonSchema } from "ai";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { HOSTS, V1, V2, VOLUME, aiSdk, highLevel, plain } from "./hosts.mjs";

const Contact = z.object({ name: z.string().trim().max(3) });
const fromJson = (value) => (typeof value === "string" ? JSON.parse(value) : value);
const BOOK = z.object({
  code: z
    .string()
    .regex(/^[a-z]{3}$/i, "Use an IATA code.")
    .nullish(),
  seats: z.coerce.number().int().nullish(),
  tags: z.preprocess((text) => text.split(","), z.array(z.string())).nullish(),
  tier: z.enum(["eco", "first"]).catch("eco").nullish(),
  contacts: z.preprocess(fromJson, z.array(Contact)).nullish(),
  size: z.preprocess((it) => ({ cm: it.cm ?? it.length }), z.object({ cm: z.number() })).nullish(),
});
const SOUND = [
  { code: "OSL" },
  { seats: "2" },
  { seats: true },
  { tags: "a,b" },
  { tags: '["a"]' },
  { tier: "luxury" },
  { contacts: [{ name: " Ada " }] },
  { contacts: '[{"name": " Ada "}]' },
  { contacts: Array(30).fill({ name: " Ada " }) },
  { size: { length: 2 } },
];
const LOSING_A_KEY = [
  { cabin: "x" },
  { code: "OSL", cabin: null },
  { contacts: [{ name: " Ada ", notify: false }] },
  { contacts: '[{"name": " Ada ", "notify": false}]' },
  { contacts: [...Array(30).fill({ name: " Ada " }), { name: "Bo", zone: 1 }] },
  { size: { length: 2, width: 3 } },
];

/** A function that gives what the tool was run with, if it ran. */
function runner(make, options, schema = BOOK) {
  const host = make(options);
  host.add("book", schema);
  const run = async (args) => (await host.call("book", args), host.ran.pop());
  return Object.assign(run, { host });
}

for (const [framework, make] of Object.entries(HOSTS).filter(([it]) => /Zod|McpS/.test(it))) {
  describe(framework, () => {
    test("the same calls run guarded and unguarded, unless they lose a key", async () => {
      const [bare, guarded] = [runner(make, null), runner(make, {})];
      const watched = runner(make, { mode: "observe" });
      for (const args of [...SOUND, ...LOSING_A_KEY]) {
        const [ran, about] = [await bare(args), JSON.stringify(args)];
        assert.ok(ran, about);
        assert.deepEqual(await watched(args), ran, about);
        assert.deepEqual(await guarded(args), SOUND.includes(args) ? ran : undefined, about);
      }
    });

    test("limits remain ours", async () => {
      const run = runner(make, { maxBytes: 40 });
      assert.equal(await run({ contacts: [{ name: "Ada".padEnd(60) }] }), undefined);
    });

    test("a value that both refuse gets the author's message, and none of Zod's", async () => {
      const { text } = await runner(make, {}).host.call("book", { code: "Oslo", seats: 1.5 });
      assert.equal(text.split("\n").at(-2), "- /code: Use an IATA code.");
      assert.doesNotMatch(text, /Oslo|Invalid input/);
    });
  });
}

for (const framework of ["McpServer 2", "generateText with Zod"]) {
  test(`${framework}: a transform hides no lost key`, async () => {
    const seat = z.object({ row: z.string().trim().max(2) }).transform(({ row }) => `row ${row}`);
    const run = runner(HOSTS[framework], {}, z.object({ seat }));
    assert.deepEqual(await run({ seat: { row: " 12 " } }), ["book", { seat: "row 12" }]);
    assert.equal(await run({ seat: { row: " 12 ", side: "left" } }), undefined);
  });

  test(`${framework}: an open object keeps other keys, but not a misspelt one`, async () => {
    const schema = z.looseObject({ dryRun: z.boolean().optional(), code: BOOK.shape.code });
    const run = runner(HOSTS[framework], {}, schema);
    assert.deepEqual(await run({ code: "OSL", colour: "red" }), [
      "book",
      { code: "OSL", colour: "red" },
    ]);
    assert.equal(await run({ dry_run: true }), undefined);
  });
}

test("Zod 3 has the last word too, and its own messages, which hold values, stay out", async () => {
  const schema = z3.object({ code: z3.string().trim().max(3), tier: z3.enum(["eco"]).optional() });
  const run = runner(highLevel(V1), {}, schema);
  assert.deepEqual(await run({ code: " OSL " }), ["book", { code: "OSL" }]);
  const { text } = await run.host.call("book", { code: "Oslo", tier: "luxury" });
  assert.doesNotMatch(text, /luxury|must contain/);
});

test("a validator that only stands for the JSON Schema has no say", async () => {
  const takesAll = { validate: (value) => ({ success: true, value }) };
  const lax = aiSdk(generateText, (schema) => jsonSchema(plain(schema), takesAll));
  assert.equal(await runner(lax, {}, VOLUME)({ level: "loud" }), undefined);
  const run = runner(highLevel(V2), {}, V2.fromJsonSchema(plain(VOLUME)));
  assert.equal(await run({ level: 1, room: "hall" }), undefined);
});
