// Cloudflare Workers compile a module when the worker is deployed.
// @ts-expect-error TypeScript cannot resolve a module of WebAssembly.
import module from "../../toolvet.wasm";

export const compiled = () => module;
