// The size of the WebAssembly module as it is downloaded: as a file, and as text in a bundle.
import { execFileSync } from "node:child_process";

for (const input of ["toolvet.wasm", "toolvet.wasm.js"]) {
  const file = `${import.meta.dirname}/../../node/${input}`;
  const ours = execFileSync("gzip", ["-9", "-c", file], { maxBuffer: Infinity }).length;
  const job = "Gzipped size, WebAssembly";
  console.log(JSON.stringify({ job, input, peer: null, ours, theirs: null, unit: "B" }));
}
