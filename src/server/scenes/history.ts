// The scenes that a stage has had, for undo and redo. `undefined` is plain capture.
import { LIMITS } from "../limits.ts";
import type { SceneText } from "../stages/kept-settings.ts";

export type Direction = "undo" | "redo";

/** The scene that a step leads to, and the change that lies between, in words. */
interface Step {
  readonly scene: SceneText | undefined;
  readonly change: string;
}

export class SceneHistory {
  readonly #steps: Record<Direction, Step[]> = { undo: [], redo: [] };
  #present: SceneText | undefined;

  constructor(present: SceneText | undefined) {
    this.#present = present;
  }

  next(direction: Direction): Step | undefined {
    return this.#steps[direction].at(-1);
  }

  /** Does nothing if the scene is the present one. */
  record(scene: SceneText | undefined, change: string): void {
    if (scene?.digest === this.#present?.digest) return;
    const { undo, redo } = this.#steps;
    undo.push({ scene: this.#present, change });
    redo.length = 0;
    this.#present = scene;
    const bytes = (): number => undo.reduce((sum, { scene }) => sum + (scene?.bytes.length ?? 0), 0);
    while (undo.length > LIMITS.undoSteps || bytes() > LIMITS.undoBytes) undo.shift();
  }

  /** Call once the stage has the scene of `next(direction)`. */
  take(direction: Direction): void {
    const { scene, change } = this.#steps[direction].pop()!;
    this.#steps[direction === "undo" ? "redo" : "undo"].push({ scene: this.#present, change });
    this.#present = scene;
  }
}
