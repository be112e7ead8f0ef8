/** Takes a block of floats for good, and returns a way to read it back. It may keep the block outside memory. */
export type Stash = (block: Float32Array) => () => Float32Array;

export const inMemory: Stash = (block) => () => block;

const BLOCK_KEYS = 2048;
const FIRST_KEYS = 32;

/** A growing run of keys of one width. It stores nothing for as long as they are all the same. */
export class KeyBuffer {
  readonly width: number;
  readonly first: Float32Array;
  readonly last: Float32Array;
  count = 0;
  varies = false;

  readonly #stash: Stash;
  readonly #full: (() => Float32Array)[] = [];
  #open = new Float32Array(0);
  #used = 0;
  #reading: { index: number; block: Float32Array } | undefined;

  /** Keys of width 4 are quaternions. */
  constructor(width: number, stash: Stash) {
    this.width = width;
    this.first = new Float32Array(width);
    this.last = new Float32Array(width);
    this.#stash = stash;
  }

  /** Of a quaternion and its negative, the one nearer to the last key is kept: importers blend them part by part. */
  add(values: ArrayLike<number>, at = 0): void {
    const { width, first, last } = this;
    let dot = 0, same = true;
    if (width === 4) { for (let c = 0; c < 4; c++) dot += last[c] * values[at + c]; }
    for (let c = 0; c < width; c++) {
      last[c] = dot < 0 ? -values[at + c] : values[at + c];
      same &&= last[c] === first[c];
    }
    if (this.count === 0) first.set(last);
    else if (!same && !this.varies) {
      this.varies = true;
      for (let key = 0; key < this.count; key++) this.#store(first);
    }
    if (this.varies) this.#store(last);
    this.count++;
  }

  /** Every key, or the only one if they are all the same. */
  *blocks(): Generator<Float32Array> {
    if (!this.varies) return yield this.first;
    for (const read of this.#full) yield read();
    yield this.#open.subarray(0, this.#used);
  }

  /** One part of a key, once all are added. Quick for keys that are read in order. */
  value(key: number, part = 0): number {
    if (!this.varies) return this.first[part];
    const index = Math.floor(key / BLOCK_KEYS);
    if (this.#reading?.index !== index) this.#reading = { index, block: this.#full[index]?.() ?? this.#open };
    return this.#reading.block[key % BLOCK_KEYS * this.width + part];
  }

  #store(key: Float32Array): void {
    if (this.#used === this.#open.length) this.#makeRoom();
    for (let c = 0; c < this.width; c++) this.#open[this.#used++] = key[c];
  }

  #makeRoom(): void {
    const open = this.#open;
    if (open.length === BLOCK_KEYS * this.width) {
      this.#full.push(this.#stash(open));
      this.#open = new Float32Array(open.length);
      this.#used = 0;
    } else {
      this.#open = new Float32Array(Math.max(2 * open.length, FIRST_KEYS * this.width));
      this.#open.set(open);
    }
  }
}
