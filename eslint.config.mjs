import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", ".venv", "dist", "node/toolvet.wasm.js"]),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: ["error", "smart"], "prefer-const": "error" },
  },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: ["**/*.{ts,mts,cts}"], extends: [typescript.configs.recommended] },
  {
    // A class in a declaration file takes its fields from an interface of the same name.
    files: ["**/*.d.ts"],
    rules: {
      "@typescript-eslint/no-unsafe-declaration-merging": "off",
      "@typescript-eslint/no-empty-object-type": "off",
    },
  },
);
