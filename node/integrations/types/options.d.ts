import type { Options, RepairKind } from "../../index.js";

/** The options of `Registry`, and the repairs to make. */
export type GuardOptions = Options & {
  /** `["type"]` by default, which reads `"3"` as 3. `[]` or `null` makes none. */
  repair?: readonly RepairKind[] | null | undefined;
  /** Takes a line for each refusal and repair. By default `NODE_DEBUG=toolvet` prints them. */
  log?: ((line: string) => void) | undefined;
};
