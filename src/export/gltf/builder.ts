// Adds to a glTF document and writes it as a GLB. It only ever appends, so every index in the document keeps its
// meaning, even inside extensions that nobody here knows.
import { PosewireError } from "../../errors.ts";
import type { Gltf, GltfEntry, GltfNode, ListName } from "./json.ts";
import { BIN_CHUNK, type Model, padded } from "./model.ts";

const MAGIC = 0x46546c67, JSON_CHUNK = 0x4e4f534a;
const MAX_BYTES = 2 ** 32 - 1;
const FLOAT = 5126;
const COMPONENT_TYPES = { Uint8Array: 5121, Uint16Array: 5123, Float32Array: FLOAT };
const TYPES: Readonly<Record<number, string>> = { 1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4" };

type Numbers = Uint8Array | Uint16Array | Float32Array;

/** A stretch of the binary chunk, made when it is written. */
interface Piece {
  readonly length: number;
  blocks(): Iterable<Numbers>;
}

const words = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);

export class GltfBuilder {
  readonly json: Gltf;
  readonly #pieces: Piece[] = [];
  #length = 0;

  constructor(model?: Model) {
    this.json = model ? structuredClone(model.json) : { asset: { version: "2.0", generator: "Posewire" } };
    for (const bytes of model?.binary ?? []) this.append(bytes);
  }

  /** The scene that a viewer shows. */
  get scene(): GltfEntry<"scenes"> {
    const { scene = 0, scenes } = this.json;
    if (scenes?.[scene]) return scenes[scene];
    this.json.scene = this.add("scenes", {});
    return this.scene;
  }

  count(list: ListName): number {
    return this.json[list]?.length ?? 0;
  }

  /** Returns the entry's index. */
  add<Name extends ListName>(list: Name, entry: GltfEntry<Name>): number {
    return ((this.json[list] ??= []) as GltfEntry<Name>[]).push(entry) - 1;
  }

  addRoot(node: GltfNode): number {
    const index = this.add("nodes", node);
    (this.scene.nodes ??= []).push(index);
    return index;
  }

  /** Adds nodes that each name their parent in the list, or −1. Returns the index of the first. */
  addTree(tree: readonly { parent: number; node: GltfNode }[]): number {
    const first = this.count("nodes");
    tree.forEach(({ parent, node }, i) => {
      if (parent < 0) return void this.addRoot(node);
      this.add("nodes", node);
      (tree[parent].node.children ??= []).push(first + i);
    });
    return first;
  }

  /** Returns where the bytes start in the binary chunk. */
  append(bytes: Uint8Array): number {
    return this.#place({ length: bytes.length, blocks: () => [bytes] });
  }

  /** An accessor of `count` floats or vectors, which `blocks` gives when the file is written. */
  addFloats(count: number, width: number, blocks: () => Iterable<Float32Array>, bounds?: object): number {
    const bufferView = this.#addView({ length: 4 * count * width, blocks });
    return this.add("accessors", { bufferView, componentType: FLOAT, count, type: TYPES[width], ...bounds });
  }

  /** An accessor of a whole array. `target` is what a mesh binds it to. */
  addArray(
    array: Numbers,
    width: number,
    { target, ...bounds }: { target?: number; min?: number[]; max?: number[] } = {},
  ): number {
    const bufferView = this.#addView({ length: array.byteLength, blocks: () => [array] }, target);
    const componentType = COMPONENT_TYPES[array[Symbol.toStringTag]], count = array.length / width;
    return this.add("accessors", { bufferView, componentType, count, type: TYPES[width], ...bounds });
  }

  /** The document so far, for another builder to start from or take in. */
  toModel(): Model {
    return {
      json: this.json,
      binary: [...this.#pieces.flatMap((piece) => [...piece.blocks()].map(bytesOf))],
      warnings: [],
    };
  }

  toGlb(): Iterable<Uint8Array> {
    const buffers = this.json.buffers ??= [];
    buffers[0] = { ...buffers[0], byteLength: this.#length };
    const text = new TextEncoder().encode(JSON.stringify(this.json));
    const json = new Uint8Array(padded(text.length)).fill(0x20), total = 28 + json.length + this.#length;
    json.set(text);
    if (total > MAX_BYTES) {
      throw new PosewireError(
        "export-too-large",
        `The file would be ${total} bytes, and a GLB holds 4 GB at most: shorten it with "from", "to" or "fps".`,
      );
    }
    const head = [words(MAGIC, 2, total, json.length, JSON_CHUNK), json, words(this.#length, BIN_CHUNK)];
    return concatenated(head, this.#pieces);
  }

  #place(piece: Piece): number {
    const offset = this.#length;
    this.#pieces.push(piece);
    this.#length += padded(piece.length);
    return offset;
  }

  #addView(piece: Piece, target?: number): number {
    return this.add("bufferViews", { buffer: 0, byteOffset: this.#place(piece), byteLength: piece.length, target });
  }
}

const bytesOf = (array: Numbers): Uint8Array => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

function* concatenated(head: readonly Uint8Array[], pieces: readonly Piece[]): Generator<Uint8Array> {
  yield* head;
  for (const { length, blocks } of pieces) {
    for (const block of blocks()) yield bytesOf(block);
    if (length % 4 > 0) yield new Uint8Array(padded(length) - length);
  }
}
