// `mode`, `onEvent` and `view`, held against each real framework.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { AGENTS_HOSTS, AI_HOSTS, HOSTS, VOLUME } from "./hosts.mjs";

const ACCEPTED = { outcome: "accepted", code: null, reason: null, issues: [], changes: [] };
const REPAIRED = { ...ACCEPTED, outcome: "repaired", changes: [{ kind: "type", path: "/level" }] };
const REFUSED = { ...ACCEPTED, outcome: "refused" };
const UNKNOWN = { ...REFUSED, code: "unknown_tool", reason: "not_found" };
const INVALID = { ...REFUSED, code: "invalid_arguments", reason: "schema" };
const VIEWS = [
  { deny: ["set_*"] },
  { deny: new Set(["set_volume", "gone"]) },
  { allow: ["get_weather", "later"] },
];

for (const [framework, make] of Object.entries(HOSTS)) {
  describe(framework, () => {
    for (const mode of ["enforce", "observe"]) {
      test(`${mode}: each call has one event, and no event has a value`, async () => {
        const [events, lines] = [[], []];
        const host = make({ mode, onEvent: (it) => events.push(it), log: (it) => lines.push(it) });
        for (const level of [24680, "24680", "secret"]) await host.call("set_volume", { level });
        await host.call("admin_reset", { level: 24680 });
        await host.call('set_volume{"level": "secret"}', {});
        assert.deepEqual(events.slice(0, 4), [
          { tool: "set_volume", ...ACCEPTED },
          { tool: "set_volume", ...REPAIRED },
          { tool: "set_volume", ...INVALID, issues: [{ path: "/level", keyword: "type" }] },
          { tool: "admin_reset", ...UNKNOWN },
        ]);
        assert.deepEqual([events.length, lines.length], [5, 4]);
        assert.match(lines[1], mode === "observe" ? /^Would refuse/ : /^Refused/);
        assert.match(lines[2], /^Refused a call to "admin_reset"/);
        assert.doesNotMatch(JSON.stringify([events, lines]), /secret|24680/);
      });

      test(`${mode}: a view governs the list and the calls`, async () => {
        for (const view of VIEWS) {
          const host = make({ view, mode, repair: ["name"] });
          for (const name of ["set_volume", "admin_reset", "SetVolume", "set_volum"]) {
            const { text } = await host.call(name, { level: 1 });
            assert.match(text, /^There is no tool/);
            assert.doesNotMatch(text, /mean "set_volume"/);
          }
          await host.call("get_weather", { city: "Oslo", days: 1 });
          assert.deepEqual(host.ran, [["get_weather", { city: "Oslo", days: 1 }]]);
          assert.deepEqual(await host.listed(), ["get_weather"]);
        }
      });

      if (framework in AGENTS_HOSTS) continue;
      test(`${mode}: a name is repaired only when enforcing, and has one event`, async () => {
        const events = [];
        const host = make({ mode, repair: ["name"], onEvent: (event) => events.push(event) });
        await host.call("SetVolume", { level: 1 });
        assert.equal(host.ran.length, mode === "enforce" ? 1 : 0);
        const changes = [{ kind: "name", path: null }];
        const repaired = { tool: "set_volume", ...REPAIRED, changes };
        assert.deepEqual(events, [
          mode === "enforce" ? repaired : { tool: "SetVolume", ...UNKNOWN },
        ]);
      });
    }

    test("observing lets calls run as they came", async () => {
      const [watched, bare] = [make({ mode: "observe" }), make(null)];
      for (const host of [watched, bare]) {
        await host.call("get_weather", { city: "Oslo", dayz: 5 });
        for (const level of ["3", "loud"]) await host.call("set_volume", { level });
      }
      assert.deepEqual(watched.ran, bare.ran);
      assert.ok(bare.ran.length);
    });

    test("a faulty listener breaks no call", async (context) => {
      const warn = context.mock.method(process, "emitWarning", () => {});
      for (const onEvent of [() => null.key, async () => null.key]) {
        assert.ok(!(await make({ onEvent }).call("set_volume", { level: 1 })).isError);
      }
      assert.deepEqual(
        warn.mock.calls.map((call) => call.arguments[0]),
        Array(2).fill("onEvent threw TypeError"),
      );
    });

    test("a view may follow the caller", async () => {
      const deny = [];
      const host = make({
        view: framework in AI_HOSTS ? () => ({ deny }) : async (context) => context && { deny },
      });
      host.add("dim", VOLUME);
      await host.call("dim", { level: 1 });
      deny.push("dim");
      await host.call("dim", { level: 2 });
      assert.deepEqual(host.ran, [["dim", { level: 1 }]]);
    });

    test("a typo for a tool that comes later is found in the next list", async () => {
      // Guards share their views, so each framework needs a view of its own.
      const host = make({ view: { deny: ["dim_lihgts", framework.replace(/\W/g, "")] } });
      await host.listed();
      host.add("dim_lights", VOLUME);
      await assert.rejects(host.listed(), /`deny`/);
      await host.call("dim_lights", { level: 1 }).catch((it) => assert.match(it.message, /`deny`/));
      assert.deepEqual(host.ran, []);
    });

    test("a mistaken view leaves no tool open", async () => {
      for (const view of [{ deny: ["set_volum"] }, () => undefined]) {
        const host = make({ view });
        const { text } = await host
          .call("set_volume", { level: 1 })
          .catch((it) => ({ text: it.message }));
        assert.match(text, /`deny`/);
        assert.deepEqual(host.ran, []);
      }
      const excused = make({ view: { deny: ["set_volumes"], missingOk: true } });
      assert.ok(!(await excused.call("set_volume", { level: 1 })).isError);
    });
  });
}
