// The size of the WebAssembly module as it is downloaded: as a file, and as text in a bundle.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

for (const input of ["toolvet.wasm", "toolvet.wasm.js"]) {
  const bytes = readFileSync(new URL(`../../node/${input}`, import.meta.url));
  const ours = gzipSync(bytes, { level: 9 }).length;
  const job = "Gzipped size, WebAssembly";
  console.log(JSON.stringify({ job, input, peer: null, ours, theirs: null, unit: "B" }));
}
