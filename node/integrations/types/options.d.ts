import type { Options, RepairKind } from "../../index.js";

/** The filters of `Registry.view`. */
export interface ViewKeywords {
  allow?: readonly string[] | ReadonlySet<string>;
  deny?: readonly string[] | ReadonlySet<string>;
  memberOnly?: readonly string[] | ReadonlySet<string>;
  missingOk?: boolean;
}

/** A function from a framework's context to the caller's view. */
export type AsyncView<Context> = (context: Context) => ViewKeywords | Promise<ViewKeywords>;

/** What became of one call. It holds no argument value. */
export interface CallEvent {
  /** The tool's name, or the name that was sent. `null` if that was no name at all. */
  tool: string | null;
  outcome: "accepted" | "repaired" | "refused";
  code: string | null;
  reason: string | null;
  issues: { path: string; keyword: string }[];
  changes: { kind: string; path: string | null }[];
}

/** The options of every adapter, and those of `Registry`. */
export type GuardOptions<ViewFunction = () => ViewKeywords> = Options & {
  /** `["type"]` by default, which reads `"3"` as 3. `[]` or `null` makes none. */
  repair?: readonly RepairKind[] | null | undefined;
  /** `"observe"` reports what would be refused or repaired, and lets the call run as it came. */
  mode?: "enforce" | "observe" | undefined;
  /** Called once for each call. */
  onEvent?: ((event: CallEvent) => unknown) | undefined;
  /** Which tools the caller may see and call. */
  view?: ViewKeywords | ViewFunction | undefined;
  /** Takes a line for each refusal and repair. By default `NODE_DEBUG=toolvet` prints them. */
  log?: ((line: string) => void) | undefined;
};
