// The same classes as `require` gives, so that `instanceof` holds across both.
import toolvet from "./wasm.js";

export const {
  Registry,
  Tool,
  ToolvetError,
  InvalidRequestError,
  UnknownToolError,
  InvalidArgumentsError,
  InvalidResultError,
  ToolUnavailableError,
  CatalogError,
  OptionError,
  VERSION,
} = toolvet;

export default toolvet;
