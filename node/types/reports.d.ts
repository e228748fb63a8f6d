// What a registry says about its catalog.

/** How the callable tools of two registries differ, as sorted lists of real names. */
export interface Diff {
  added: string[];
  removed: string[];
  changed: string[];
  /** Whether any of the details is breaking. */
  breaking: boolean;
  details: Difference[];
}

/** One thing that has changed in one tool. */
export interface Difference {
  tool: string;
  /** A JSON Pointer into the definition, which is empty for the whole tool. */
  path: string;
  kind: "added" | "removed" | "changed";
  /** Whether a call that used to pass may now be refused. */
  breaking: boolean;
  message: string;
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
