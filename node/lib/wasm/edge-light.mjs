// Vercel's edge runtime compiles a module that is imported with this suffix, and no other.
// @ts-expect-error TypeScript cannot resolve a module of WebAssembly.
import module from "../../toolvet.wasm?module";

export const compiled = () => module;
