// What a registry says about its catalog.

/** How the callable tools of two registries differ, as sorted lists of real names. */
export interface Diff {
  added: string[];
  removed: string[];
  changed: string[];
}

/** One finding about a catalog. */
export interface Diagnostic {
  tool: string | null;
  severity: "error" | "warning";
  code: string;
  /** A JSON Pointer into the definition, in its MCP form. */
  path: string;
  message: string;
}
