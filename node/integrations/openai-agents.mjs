// The entry point for `import`. See agents.js.
import * as internals from "@openai/agents-core/utils/internal";
import * as utils from "@openai/agents-core/utils";
import { guardFor } from "./agents.js";

export const guard = guardFor({ ...utils, ...internals });
