// The entry point for `import`. See agents.js.
import { guardFor } from "./agents.js";

export const guard = guardFor(async () => ({
  ...(await import("@openai/agents-core/utils")),
  ...(await import("@openai/agents-core/utils/internal")),
}));
