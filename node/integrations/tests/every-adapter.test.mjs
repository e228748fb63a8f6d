// What all adapters promise, held against each real framework.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { InvalidArgumentsError, OptionError } from "toolvet";
import { AGENTS_HOSTS, HOSTS, VOLUME } from "./hosts.mjs";

const DONE = { text: "done", isError: false };
const BAD_CALLS = [
  [
    "get_wether",
    { city: "Oslo" },
    /^There is no tool named "get_wether".*Did you mean "get_weather"/s,
  ],
  ["g\u0435t_weather", { city: "Oslo" }, /only looks like "get_weather"/],
  ["admin_reset", { level: 1 }, /^There is no tool named.*No tool has a name like it/s],
  ["admin_reset", { level: "high" }, /^There is no tool named/],
  ["admin_rest", { level: 1 }, /No tool has a name like it/],
  ["get_weather", { city: "Oslo", dayz: 5 }, /^The arguments.*\/dayz: .*"days"/s],
  ["set_volume", { level: "loud" }, /^The arguments.*\/level: .*number/s],
  ["set_volume", { level: "12345678901234567891" }, /^The arguments.*\/level: .*number/s],
];

for (const [framework, make] of Object.entries(HOSTS)) {
  describe(framework, () => {
    test("a good call runs", async () => {
      const host = make();
      assert.deepEqual(await host.call("get_weather", { city: "Oslo", days: 2 }), DONE);
      assert.deepEqual(host.ran, [["get_weather", { city: "Oslo", days: 2 }]]);
    });

    test("a bad call gets the refusal, and does not run", async () => {
      const host = make();
      for (const [name, args, words] of BAD_CALLS) {
        const { text, isError } = await host.call(name, args);
        assert.match(text, words);
        assert.doesNotMatch(text, /Oslo|loud/);
        assert.deepEqual([isError, host.ran], [true, []]);
      }
    });

    test("a tool added later is checked, suggested and run", async () => {
      const host = make();
      assert.ok((await host.call("set_brightness", { level: 1 })).isError);
      host.add("set_brightness", VOLUME);
      assert.match((await host.call("set_brightnes", { level: 1 })).text, /"set_brightness"\?/);
      assert.ok((await host.call("set_brightness", { level: "dim" })).isError);
      assert.deepEqual(await host.call("set_brightness", { level: 1 }), DONE);
      assert.deepEqual(host.ran, [["set_brightness", { level: 1 }]]);
    });

    test("a registered look-alike does not run", async (context) => {
      context.mock.method(console, "warn", () => {});
      context.mock.method(process, "emitWarning", () => {});
      const host = make();
      host.add("s\u0435t_volume", VOLUME);
      assert.match((await host.call("s\u0435t_volume", { level: 1 })).text, /unavailable/);
      assert.deepEqual(host.ran, []);
    });

    test("a quoted number is passed on as a number, unless repairs are off", async () => {
      const host = make();
      assert.deepEqual(await host.call("set_volume", { level: "3" }), DONE);
      assert.deepEqual(host.ran, [["set_volume", { level: 3 }]]);
      for (const repair of [[], null]) {
        assert.ok((await make({ repair }).call("set_volume", { level: "3" })).isError);
      }
    });

    test("other repairs can be chosen", async () => {
      const host = make({ repair: ["name", "key"] });
      // The Agents SDK has no hook that could repair a name.
      const name = framework in AGENTS_HOSTS ? "set_volume" : "functions.SetVolume";
      assert.deepEqual(await host.call(name, { Level: 3 }), DONE);
      assert.ok((await host.call("AdminReset", { level: 3 })).isError);
      assert.deepEqual(host.ran, [["set_volume", { level: 3 }]]);
    });

    test("options reach the registry, and a bad one fails at once", async () => {
      const host = make({ maxBytes: 20 });
      assert.ok((await host.call("get_weather", { city: "x".repeat(30) })).isError);
      assert.deepEqual(await make().call("get_weather", { city: "x".repeat(30) }), DONE);
      for (const options of [
        { repair: ["typo"] },
        { repair: "type" },
        { undeclard: "allow" },
        { mode: "watch" },
        { onEvent: 1 },
        { log: console },
        { view: null },
        { view: { missingOk: "false" } },
        { view: { denny: [] } },
        { view: { deny: ["get_weather,set_*"] } },
        { view: { allow: undefined } },
      ]) {
        assert.throws(() => make(options), OptionError);
      }
    });

    test("a tool may throw a refusal of its own", async () => {
      const host = make();
      const execute = () => {
        throw new InvalidArgumentsError({ message: "Too much.", hint: "Ask for less." });
      };
      host.run = execute;
      // The Agents SDK shows a tool's error to nothing but its `errorFunction`.
      host.add("dim", VOLUME, { execute, errorFunction: (_, error) => String(error) });
      const answer = await host.call("dim", { level: 1 });
      assert.deepEqual(answer, { text: "Too much. Ask for less.", isError: true });
    });

    test("the log has names and codes, and no values", async () => {
      const lines = [];
      const host = make({ log: (line) => lines.push(line) });
      await host.call("set_volume", { level: "secret" });
      await host.call("set_volume", { level: "12345" });
      await host.call("set\u202evolume\n", {});
      assert.deepEqual(lines.slice(0, 2), [
        'Refused a call to "set_volume": invalid_arguments (schema)',
        'Repaired a call to "set_volume": type',
      ]);
      assert.match(lines[2], /^Refused a call to "set\\u202evolume\\n": unknown_tool/);
    });
  });
}
