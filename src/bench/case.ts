export type Contender = "wasm" | "js" | "glMatrix" | "three";

/** One contender, set up for one size. */
export interface BenchEntry {
  /** Does the work for every item, from plain typed arrays to plain typed arrays, copies included. */
  run(): void;
  /** What the last run computed, in a form that compares across contenders. Not timed. */
  result(): ArrayLike<number>;
  /** The most that any number of its result may differ from the `js` entry's. */
  readonly tolerance: number;
  /** For a contender that does less: the numbers of its result that are not meant to agree. */
  differsAt?(index: number): boolean;
}

/** A piece of work that several contenders do alike. */
export interface BenchCase {
  readonly name: string;
  /** The work for each item, and what three.js does instead where that differs. */
  readonly about: string;
  /** How many items to try it with. The last goes by the plain name. By default 1, 6 and 1,024. */
  readonly sizes?: readonly number[];
  prepare(items: number): { readonly js: BenchEntry } & Partial<Record<Contender, BenchEntry>>;
}
