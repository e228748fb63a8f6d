// The conformance runner for JavaScript. Its argument is `toolvet/wasm` for that engine.
import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import { createInterface } from "node:readline";

const { Registry, ToolvetError } = await import(process.argv[2] ?? "toolvet");

const ERROR_FIELDS = "code reason status retryable tool message hint suggestions issues";
const TOOL_FIELDS =
  "listed_name server local_name description input_schema output_schema fingerprint";

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const fields = (source, names) =>
  Object.fromEntries(names.split(" ").map((name) => [name, source[camel(name)]]));

function compact(value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(compact)}]`;
  return `{${Object.entries(value).map(([key, member]) => `${compact(key)}:${compact(member)}`)}}`;
}

function standIn(_, value) {
  const name = value?.$host;
  if (name === undefined) return value;
  const cycle = [];
  cycle.push(cycle);
  return { nan: NaN, infinity: Infinity, set: new Set(), cycle }[name] ?? BigInt(name);
}

const data = (text) => (text === undefined ? text : JSON.parse(asString(text), standIn));
const options = (text) =>
  Object.fromEntries(Object.entries(data(text) ?? {}).map(([key, value]) => [camel(key), value]));

/** UTF-8 or WTF-8 as a string. Other bytes stay bytes. */
function asString(text) {
  if (!Buffer.isBuffer(text)) return text;
  const pieces = text
    .toString("latin1")
    .split(/(\xed[\xa0-\xbf][\x80-\xbf])/)
    .map((piece) => Buffer.from(piece, "latin1"));
  if (!pieces.every((piece, index) => index % 2 || isUtf8(piece))) return text;
  const half = (bytes) => String.fromCharCode(0xd000 | ((bytes[1] & 63) << 6) | (bytes[2] & 63));
  return pieces.map((piece, index) => (index % 2 ? half(piece) : piece.toString())).join("");
}

const splitBytes = (bytes) =>
  bytes
    .toString("latin1")
    .split("\n")
    .map((line) => Buffer.from(line, "latin1"));

/** A line as an object, if it is the text of one and `JSON.parse` loses nothing of it. */
function asObject(line) {
  try {
    const [text, value] = [asString(line), JSON.parse(asString(line))];
    const unspaced = (json) =>
      json.replace(/"(?:[^"\\]|\\.)*"|\s/g, (it) => it.trim() && compact(JSON.parse(it)));
    return typeof value === "object" && unspaced(text) === compact(value) ? value : line;
  } catch {
    return line;
  }
}

const repaired = (call) => ({
  tool: call.tool.name,
  name: call.tool.listedName,
  ...fields(call, "arguments changes"),
});

class Runner {
  registry = new Registry([]);
  lastError;

  answer(operation, a, b, c) {
    const { registry } = this;
    switch (operation) {
      case "load":
        return this.switchTo(new Registry(a, options(b)));
      case "from_servers":
        return this.switchTo(Registry.fromServers(a, options(b)));
      case "view":
        return this.switchTo(registry.view(options(a)));
      case "updated":
        return this.switchTo(registry.updated(a, { server: b }));
      case "diff":
        return registry.diff(registry.updated(a));
      case "resolve": {
        const tool = registry.resolve(a);
        assert(registry.has(a));
        return { tool: tool.name, ...fields(tool, TOOL_FIELDS) };
      }
      case "check":
        return this.check(a, b);
      case "check_value":
        return this.check(a, data(b));
      case "check_result_json":
        return { tool: registry.checkResultJson(a, b).name };
      case "check_result":
        return { tool: registry.checkResult(a, data(b)).name };
      case "parse": {
        const parsed = registry.parse(a, b);
        return { tool: parsed.tool.name, arguments: parsed.arguments };
      }
      case "repair": {
        const call = registry.repair(a, b, { kinds: data(c) });
        assert.equal(call.name, call.tool.listedName);
        return repaired(call);
      }
      case "vet":
        return this.bothWays(b, (call) =>
          this.vetted(registry.vet(asString(a), call, { repair: data(c) })),
        );
      case "vet_all":
        return this.bothWays(b, (response) =>
          this.allVetted(registry.vetAll(asString(a), response, { repair: data(c) })),
        );
      case "stream":
        return this.stream(asString(a), b, { repair: data(c) });
      case "render":
        return this.lastError.render(asString(a), { id: data(b) });
      case "text":
        return String(this.lastError);
      case "list_tools":
        return registry.listTools(asString(a));
      case "lint":
        return registry.lint({ providers: data(a) });
      default:
        return registry[operation];
    }
  }

  /** The answer for `text`, which must also be the answer for the object that an SDK makes of it. */
  bothWays(text, work) {
    const [fromText, fromObject] = [text, asObject(text)].map((it) => this.attempt(() => work(it)));
    assert.equal(compact(fromObject), compact(fromText));
    return fromText;
  }

  vetted(one) {
    return one.ok ? repaired(one) : { error: this.remember(one.error), reply: one.reply };
  }

  allVetted(answers) {
    return answers.map((one) => [one.id, this.vetted(one)]);
  }

  /** Feeds each line as text, and to a second stream as an SDK would give it. */
  stream(format, events, options) {
    const lines = Buffer.isBuffer(events) ? splitBytes(events) : events.split("\n");
    const [fromText, fromObjects] = [lines, lines.map(asObject)].map((given) => {
      const stream = this.registry.stream(format, options);
      const steps = given.slice(0, -1).map((event) => () => stream.feed(event));
      return [...steps, () => stream.finish()].map((step) =>
        this.attempt(() => this.allVetted(step())),
      );
    });
    assert.equal(compact(fromObjects), compact(fromText));
    return fromText;
  }

  check(name, args) {
    const error = this.registry.diagnose(name, args);
    let tool;
    try {
      tool = this.registry.check(name, args);
    } catch (thrown) {
      assert.equal(JSON.stringify(thrown), JSON.stringify(error));
      throw thrown;
    }
    assert.equal(error, null);
    return { tool: tool.name };
  }

  switchTo(registry) {
    const tools = Array.from(registry, (tool) => tool.listedName);
    assert.equal(tools.length, registry.size);
    this.registry = registry;
    return { tools };
  }

  remember(error) {
    const native = fields(error, ERROR_FIELDS);
    const rebuilt = ToolvetError.fromJSON(JSON.stringify(error));
    assert.equal(compact(native), JSON.stringify(error));
    assert.deepEqual(
      [rebuilt.name, String(rebuilt), rebuilt.toJSON()],
      [error.name, String(error), native],
    );
    this.lastError = error;
    return native;
  }

  line(operation, operands) {
    return compact(this.attempt(() => this.answer(operation, ...operands)));
  }

  attempt(work) {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof ToolvetError)) throw error;
      return { error: this.remember(error) };
    }
  }
}

// Many cases disable a tool on purpose.
process.removeAllListeners("warning");

const [withBytes, withStrings] = [new Runner(), new Runner()];
for await (const line of createInterface({ input: process.stdin })) {
  const [operation, ...rest] = line.split("\t");
  const operands = rest.map((text) => (text === "-" ? undefined : Buffer.from(text, "hex")));
  const answer = withBytes.line(operation, operands);
  assert.equal(withStrings.line(operation, operands.map(asString)), answer);
  console.log(answer);
}
