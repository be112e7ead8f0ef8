/** Tells when something needs drawing again. Rebuilding elements without need would lose the focus and open menus. */
export class ChangeDetector {
  #last: string | undefined;

  /** Whether the inputs differ, as JSON, from those of the last call. */
  hasChanged(...inputs: unknown[]): boolean {
    const last = this.#last;
    this.#last = JSON.stringify(inputs);
    return this.#last !== last;
  }

  /** Makes the next inputs count as changed. */
  reset(): void {
    this.#last = undefined;
  }
}
