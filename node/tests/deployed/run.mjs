// Installs the packed tarballs in an empty project, and runs app.mjs wherever it is to be deployed.
// `scripts/test deployed` runs this, since it needs Chromium.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { build } from "esbuild";
import { ROOT } from "../support.mjs";

const EXPECTED = "Århus /city weather";
const PRINT = "console.log(answers())";
const require = createRequire(import.meta.url);

const work = mkdtempSync(join(tmpdir(), "toolvet-"));
after(() => rmSync(work, { recursive: true, maxRetries: 5 }));
const [packed, project] = [join(work, "packed"), join(work, "project")];

async function output(cwd, command, ...args) {
  return (await promisify(execFile)(command, args, { cwd, timeout: 120_000 })).stdout.trim();
}

function writeJson(folder, name, value) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), JSON.stringify(value));
}

await output(ROOT, process.execPath, "node/scripts/pack.js", packed);
// A registry would supply this platform's addon by itself.
const { version } = require("toolvet/package.json");
const tarballs = ["", `${process.platform}-${process.arch}-`].map((platform) =>
  join(packed, `toolvet-${platform}${version}.tgz`),
);

// The project has a version of a peer that no adapter takes, which must not block the install.
writeJson(join(work, "ai"), "package.json", { name: "ai", version: "5.0.0" });
writeJson(project, "package.json", { private: true, dependencies: { ai: "file:../ai" } });
await output(project, "npm", "install", "--offline", "--ignore-scripts", "--no-audit", ...tarballs);
cpSync(new URL("app.mjs", import.meta.url), join(project, "app.mjs"));

/** Bundles the app, followed by `main`, into a folder from which no `node_modules` can be reached. */
async function bundle(name, main, options) {
  const contents = `import { answers } from "./app.mjs"; ${main}`;
  const [stdin, outfile] = [{ contents, resolveDir: project }, join(work, "out", name)];
  const { warnings } = await build({ stdin, outfile, bundle: true, ...options });
  assert.deepEqual(warnings, []);
  return outfile;
}

for (const [engine, flags] of Object.entries({ addon: [], WebAssembly: ["--no-addons"] })) {
  test(`unbundled, on the ${engine} engine`, async () => {
    const main = `import("./app.mjs").then(({ answers }) => {
      console.log(answers(), Object.keys(require.cache).some((path) => path.endsWith(".node")));
    })`;
    const printed = await output(project, process.execPath, ...flags, "-e", main);
    assert.equal(printed, `${EXPECTED} ${engine === "addon"}`);
  });
}

for (const [format, name] of Object.entries({ cjs: "app.cjs", esm: "app.mjs" })) {
  test(`bundled by esbuild as ${format}`, async () => {
    const path = await bundle(name, PRINT, { platform: "node", format, minify: true });
    assert.equal(await output(work, process.execPath, path), EXPECTED);
  });
}

// The older date has no finalizers, and cannot compile WebAssembly as it starts.
for (const date of ["2024-01-01", "2026-01-01"]) {
  test(`in workerd, as of ${date}`, async (context) => {
    // Wrangler bundles like this, and uploads the module beside the script.
    const wasm = ({ onResolve }) =>
      onResolve({ filter: /\.wasm$/ }, ({ resolveDir, path }) => {
        cpSync(join(resolveDir, path), join(work, "out", "toolvet.wasm"));
        return { path: "./toolvet.wasm", external: true };
      });
    await bundle("worker.js", "export default { fetch: () => new Response(answers()) }", {
      format: "esm",
      conditions: ["workerd", "worker", "browser"],
      plugins: [{ name: "wasm", setup: wasm }],
    });
    const config = join(work, "out", "config.capnp");
    writeFileSync(
      config,
      `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (
        services = [(name = "main", worker = (compatibilityDate = "${date}", modules = [
          (name = "worker.js", esModule = embed "worker.js"),
          (name = "toolvet.wasm", wasm = embed "toolvet.wasm")]))],
        sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")]);`,
    );
    const workerd = spawn(require("workerd").default, ["serve", "--control-fd=3", config], {
      stdio: ["ignore", "inherit", "inherit", "pipe"],
    });
    context.after(() => workerd.kill());
    const { value: line } = await createInterface(workerd.stdio[3])[Symbol.asyncIterator]().next();
    assert(line, "workerd did not start");
    const response = await fetch(`http://127.0.0.1:${JSON.parse(line).port}`);
    assert.equal(await response.text(), EXPECTED);
  });
}

test("in headless Chromium", async (context) => {
  const script = readFileSync(await bundle("page.js", "document.body.append(answers())", {}));
  const server = createServer(({ url }, response) => {
    const isScript = url === "/page.js";
    response.setHeader("content-type", `text/${isScript ? "javascript" : "html"}; charset=utf-8`);
    response.setHeader("content-security-policy", "default-src 'self' 'wasm-unsafe-eval'");
    response.end(isScript ? script : '<body><script src="/page.js"></script>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  const flags = `--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --dump-dom`.split(/\s+/);
  flags.push(`--user-data-dir=${join(work, "profile")}`);
  flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
  // Chromium does not start as root with its sandbox.
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  const address = `http://127.0.0.1:${server.address().port}`;
  const page = await output(work, process.env.CHROMIUM ?? "chromium", ...flags, address);
  assert(page.includes(`</script>${EXPECTED}</body>`), page);
});
