import type { Assignment } from "./assignment.ts";
import type { Names } from "./names.ts";
import type { Tree } from "./tree.ts";

/** What every step of matching reads, and the assignment that it adds to. */
export interface MatchContext {
  readonly tree: Tree;
  readonly names: Names;
  /** Nodes that move a skin, and leaves that only mark where a bone ends. Either may be empty. */
  readonly joints: ReadonlySet<number>;
  readonly tips: ReadonlySet<number>;
  readonly found: Assignment;
}
