// What one FBX file may cost. A few bytes can claim an array of any size, or a take of any length.
import { PosewireError } from "../errors.ts";

const MEGABYTE = 2 ** 20;
/** Real files take 2 to 20 times their size to read and convert. */
const FREE_BYTES = 64 * MEGABYTE, MAX_EXPANSION = 50;
/** Beyond this, only the file's own size earns more. */
const MAX_BYTES = 512 * MEGABYTE, MIN_EXPANSION = 4;

/** Whether a number from a file can be used. Beyond this size, a product of two is no float32. */
export const isUsableNumber = (value: number): boolean => Math.abs(value) < 1e19;

/** `fault` continues "The FBX file". */
export const invalidFbx = (fault: string, remedy = "export it again"): PosewireError =>
  new PosewireError("invalid-fbx", `The FBX file ${fault}: ${remedy}.`);

export const fbxTooLarge = (fault: string, remedy = "export the character alone"): PosewireError =>
  new PosewireError("fbx-too-large", `The FBX file ${fault}: ${remedy}.`);

export const cutOff = (length: number): PosewireError =>
  invalidFbx(`is cut off after ${length} bytes`, "copy or export it again");

/**
 * Is charged in bytes before each allocation, and as if in bytes for work that allocates nothing, so it bounds both
 * memory and time. The constants in this folder that end in `_COST` are such charges.
 */
export class Budget {
  readonly #allowed: number;
  #spent = 0;

  constructor(fileBytes: number) {
    this.#allowed = Math.min(FREE_BYTES + MAX_EXPANSION * fileBytes, Math.max(MAX_BYTES, MIN_EXPANSION * fileBytes));
  }

  /** `place` is what costs it, such as `the mesh "Body"`. */
  spend(bytes: number, place: string): void {
    if ((this.#spent += bytes) <= this.#allowed) return;
    throw fbxTooLarge(
      `needs over ${Math.round(this.#allowed / MEGABYTE)} MB to read, the most for a file of its size, at ${place}`,
      "export it again with lighter meshes, and fewer or shorter takes",
    );
  }
}
