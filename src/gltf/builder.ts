// Adds to a glTF document and writes it as a GLB. It only ever appends, so every index in the document keeps its
// meaning, even inside unknown extensions.
import { bytesOf, joinBytes } from "../text/bytes.ts";
import { GltfFile } from "./file.ts";
import { alignedLength, glbHead } from "./glb.ts";
import type { Model } from "./model.ts";
import {
  COMPONENT_TYPES,
  ELEMENT_SIZES,
  type Gltf,
  type GltfEntry,
  type GltfListName,
  type GltfNode,
} from "./schema.ts";

const ACCESSOR_TYPES = new Map([...ELEMENT_SIZES].map(([type, size]) => [size, type]));

type Numbers = Uint8Array | Uint16Array | Uint32Array | Float32Array;

/** A range of the binary chunk, whose bytes are produced only when the file is written. */
interface Piece {
  readonly length: number;
  blocks(): Iterable<Numbers>;
}

export class GltfBuilder {
  readonly json: Gltf;
  readonly #pieces: (Piece & { readonly start: number })[] = [];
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

  count(list: GltfListName): number {
    return this.json[list]?.length ?? 0;
  }

  /** Returns the entry's index. */
  add<Name extends GltfListName>(list: Name, entry: GltfEntry<Name>): number {
    return ((this.json[list] ??= []) as GltfEntry<Name>[]).push(entry) - 1;
  }

  addRoot(node: GltfNode): number {
    const index = this.add("nodes", node);
    (this.scene.nodes ??= []).push(index);
    return index;
  }

  /** Adds a hierarchy. Each `parent` is an earlier index in `tree`, or −1. Returns the index of the first. */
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
    return this.#addPiece({ length: bytes.length, blocks: () => [bytes] });
  }

  /** A buffer view of a whole array, for an image or a sparse accessor. */
  addView(array: Numbers): number {
    return this.#addView({ length: array.byteLength, blocks: () => [array] });
  }

  /** An accessor of `count` floats or vectors, which `blocks` gives when the file is written. */
  addFloats(count: number, width: number, blocks: () => Iterable<Float32Array>, bounds?: object): number {
    const bufferView = this.#addView({ length: 4 * count * width, blocks });
    const componentType = COMPONENT_TYPES.Float32Array;
    return this.add("accessors", { bufferView, componentType, count, type: ACCESSOR_TYPES.get(width), ...bounds });
  }

  /** An accessor of a whole array. `target` is its buffer view's GPU buffer type, for mesh data. */
  addArray(
    array: Numbers,
    width: number,
    { target, ...bounds }: { target?: number; min?: number[]; max?: number[] } = {},
  ): number {
    const bufferView = this.#addView({ length: array.byteLength, blocks: () => [array] }, target);
    const componentType = COMPONENT_TYPES[array[Symbol.toStringTag]], count = array.length / width;
    return this.add("accessors", { bufferView, componentType, count, type: ACCESSOR_TYPES.get(width), ...bounds });
  }

  /** The document so far, for another builder to start from or to merge. */
  toModel(): Model {
    return { json: this.json, binary: this.#pieces.flatMap((piece) => [...piece.blocks()].map(bytesOf)), warnings: [] };
  }

  toGlb(): Iterable<Uint8Array> {
    return concatenated(glbHead(this.#finished(), this.#length), this.#pieces);
  }

  /** The document for glTF's readers. A buffer view's bytes are produced when it is read, and are not kept. */
  toFile(): GltfFile {
    const byStart = new Map(this.#pieces.map((piece) => [piece.start, piece]));
    const subarray = (from: number, to: number): Uint8Array => {
      const { start, blocks } = byStart.get(from) ?? this.#pieces.findLast(({ start }) => start <= from)!;
      const parts = [...blocks()].map(bytesOf);
      return (parts.length === 1 ? parts[0] : joinBytes(parts)).subarray(from - start, to - start);
    };
    return new GltfFile(this.#finished(), { length: this.#length, subarray });
  }

  #finished(): Gltf {
    const buffers = this.json.buffers ??= [];
    buffers[0] = { ...buffers[0], byteLength: this.#length };
    return this.json;
  }

  #addPiece(piece: Piece): number {
    const offset = this.#length;
    this.#pieces.push({ ...piece, start: offset });
    this.#length += alignedLength(piece.length);
    return offset;
  }

  #addView(piece: Piece, target?: number): number {
    return this.add("bufferViews", { buffer: 0, byteOffset: this.#addPiece(piece), byteLength: piece.length, target });
  }
}

function* concatenated(head: readonly Uint8Array[], pieces: readonly Piece[]): Generator<Uint8Array> {
  yield* head;
  for (const { length, blocks } of pieces) {
    for (const block of blocks()) yield bytesOf(block);
    if (length % 4 > 0) yield new Uint8Array(alignedLength(length) - length);
  }
}
