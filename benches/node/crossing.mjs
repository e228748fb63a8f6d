// The floor under every call: into the addon and back, with nothing to do there.
import { createRequire } from "node:module";
import { race, report } from "./measure.mjs";

const { native } = createRequire(import.meta.url)("../../node/lib/best-engine.js").engine;
const CALLS = 10_000;

function cross() {
  for (let call = 0; call < CALLS; call++) native.sweep();
}

// No registry has been loaded, so there is nothing to sweep.
report("Empty crossing, Node", "none", null, race([cross], 300), CALLS);
