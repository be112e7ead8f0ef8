// Reads accessors on demand. Only the buffers that they use are loaded, so compressed or missing meshes do no harm.
// @gltf-transform/core is not used because it reads asynchronously, and decodes a whole file or none of it.
import { PosewireError, quote } from "../errors.ts";
import type { MeshDecoders } from "./decoders.ts";
import type { ByteRanges, GltfFile } from "./file.ts";
import { COMPONENT_TYPES, ELEMENT_SIZES, type GltfPart, type MeshoptView } from "./schema.ts";
import { decodeDataUri, isDataUri, unescapeUri } from "./uri.ts";

interface Component {
  readonly array: { readonly BYTES_PER_ELEMENT: number; new (buffer: ArrayBuffer): ArrayLike<number> };
  /** The integer that stands for 1 when normalised. */
  readonly one: number;
}

const COMPONENTS = new Map<number, Component>([
  [COMPONENT_TYPES.Int8Array, { array: Int8Array, one: 127 }],
  [COMPONENT_TYPES.Uint8Array, { array: Uint8Array, one: 255 }],
  [COMPONENT_TYPES.Int16Array, { array: Int16Array, one: 32767 }],
  [COMPONENT_TYPES.Uint16Array, { array: Uint16Array, one: 65535 }],
  [COMPONENT_TYPES.Uint32Array, { array: Uint32Array, one: 1 }],
  [COMPONENT_TYPES.Float32Array, { array: Float32Array, one: 1 }],
]);

/** Summed over every use of an accessor. Accessors may be shared, overlap or have no bytes, so file size is no bound. */
const MAX_FLOATS = 1 << 25;

/** Elements in a buffer view: an accessor's own, or its sparse indices or values. */
interface Elements {
  readonly bufferView?: number;
  readonly byteOffset?: number;
  readonly componentType: number;
  readonly count: number;
}

/** An aligned copy of `count` elements of `width` bytes, without what is interleaved with them. */
function packElements(bytes: Uint8Array, count: number, width: number, stride: number): ArrayBuffer {
  const packed = new Uint8Array(count * width);
  if (stride === width) packed.set(bytes.subarray(0, packed.length));
  else {
    for (let to = 0, from = 0; to < packed.length; from += stride) {
      for (let i = 0; i < width; i++) packed[to++] = bytes[from + i];
    }
  }
  return packed.buffer;
}

/** In place. The most negative integer is −1, as the one after it is. */
function normaliseIntegers(values: Float32Array, one: number): void {
  for (let i = 0; i < values.length; i++) values[i] = Math.max(values[i] / one, -1);
}

function firstNotFinite(values: Float32Array): number {
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) return i;
  return -1;
}

export class AccessorReader {
  readonly #json: GltfPart<"accessors">;
  readonly #buffers = new Map<number, ByteRanges>();
  readonly #decoded = new Map<number, Uint8Array>();
  readonly #accessors = new Map<number, Float32Array>();
  readonly #checkedTimes = new Set<number>();
  #numbersRead = 0;

  /**
   * With `meshes` it reads meshes, and without them animations. Refuses a damaged file under `code`. The file's
   * resolver is given an animation's URIs with their percent-encoding undone, and a mesh's as the file spells them.
   */
  constructor(private readonly file: GltfFile, private readonly code: string, private readonly meshes?: MeshDecoders) {
    this.#json = file.part("accessors", code);
  }

  /** The refusal of a fault at `path`, such as "accessors.3.count". */
  damaged(path: string, fault: string): PosewireError {
    return new PosewireError(this.code, `glTF ${path} ${fault}: export the file again.`);
  }

  /** An entry of one of the file's lists. `referrer` is the path of the field that holds `index`. */
  entry<T>(list: readonly T[] = [], index: number, referrer: string): T {
    if (index >= list.length) throw this.damaged(referrer, `is ${index}, but there are only ${list.length}`);
    return list[index];
  }

  /**
   * An accessor's elements of `size` floats each, all finite. An animation's integers are always normalised, and a
   * mesh's where the accessor says so. Every call for one accessor returns the same array, which shares no memory with
   * the file.
   */
  floats(index: number, size: number, referrer: string): Float32Array {
    const accessor = this.entry(this.#json.accessors, index, referrer), path = `accessors.${index}`;
    const { type, count, sparse, componentType } = accessor;
    if (ELEMENT_SIZES.get(type) !== size) {
      throw this.damaged(`${path}.type`, `is ${quote(type)}, but ${referrer} needs elements of size ${size}`);
    }
    const known = this.#accessors.get(index);
    // Each use of a key is resampled, but vertices that primitives share are skinned once.
    if (!(known && this.meshes)) this.spend((count + (sparse?.count ?? 0)) * size, `${path}.count is ${count}, which`);
    if (known) return known;

    const normalise = !this.meshes || accessor.normalized === true;
    const floats = this.#read(accessor, size, normalise, path);
    if (sparse) {
      const { indices, values, count: replaced } = sparse;
      const changes = this.#read(
        { ...values, componentType, count: replaced },
        size,
        normalise,
        `${path}.sparse.values`,
      );
      this.#read({ ...indices, count: replaced }, 1, false, `${path}.sparse.indices`).forEach((element, i) => {
        if (!(Number.isInteger(element) && element >= 0 && element < count)) {
          throw this.damaged(`${path}.sparse.indices`, `holds ${element}, but there are only ${count} elements`);
        }
        floats.set(changes.subarray(i * size, (i + 1) * size), element * size);
      });
    }
    const wrong = firstNotFinite(floats);
    if (wrong >= 0) throw this.damaged(path, `holds ${floats[wrong]} in element ${Math.floor(wrong / size)}`);
    this.#accessors.set(index, floats);
    return floats;
  }

  /** Counts numbers that are about to be made, and refuses too many. `cause` begins with a path. */
  spend(numbers: number, cause: string): void {
    if ((this.#numbersRead += numbers) <= MAX_FLOATS) return;
    const [what, remedy] = this.meshes ? ["meshes", "decimate them"] : ["animations", "export fewer keys"];
    throw new PosewireError(this.code, `glTF ${cause} takes the ${what} past ${MAX_FLOATS} numbers: ${remedy}.`);
  }

  /** The stored value that stands for 1 in a mesh's accessor. */
  one(index: number, referrer: string): number {
    const { normalized, componentType } = this.entry(this.#json.accessors, index, referrer);
    return normalized === true ? COMPONENTS.get(componentType)?.one ?? 1 : 1;
  }

  /** How many numbers an accessor's elements have, or 0. */
  size(index: number, referrer: string): number {
    return ELEMENT_SIZES.get(this.entry(this.#json.accessors, index, referrer).type) ?? 0;
  }

  bytes(bufferView: number, referrer: string): Uint8Array {
    return this.#bufferView(bufferView, referrer).bytes;
  }

  /** Runs a decoder, whose own errors say nothing that a user could act on. */
  decoding<T>(path: string, decode: () => T): T {
    try {
      return decode();
    } catch (error) {
      throw error instanceof PosewireError ? error : this.damaged(path, "cannot be decompressed");
    }
  }

  /** A sampler's input: at least one time in seconds, from 0 on and never decreasing. A shared one is checked once. */
  times(index: number, referrer: string): Float32Array {
    const times = this.floats(index, 1, referrer);
    if (this.#checkedTimes.has(index)) return times;
    if (times.length === 0) throw this.damaged(referrer, "has no keys");
    const key = times.findIndex((time, i) => time < (i > 0 ? times[i - 1] : 0));
    if (key >= 0) throw this.damaged(referrer, `goes back in time, to ${+times[key].toPrecision(6)} s at key ${key}`);
    this.#checkedTimes.add(index);
    return times;
  }

  #read(elements: Elements, size: number, normalise: boolean, path: string): Float32Array {
    const { bufferView, byteOffset = 0, componentType, count } = elements;
    if (bufferView === undefined) return new Float32Array(count * size);
    const component = COMPONENTS.get(componentType);
    if (!component) throw this.damaged(`${path}.componentType`, `is ${componentType}, which glTF does not have`);
    const { bytes, byteStride } = this.#bufferView(bufferView, `${path}.bufferView`);
    const width = size * component.array.BYTES_PER_ELEMENT, stride = byteStride || width;
    const needed = byteOffset + (count - 1) * stride + width;
    if (needed > bytes.length) throw this.damaged(path, `needs ${needed} bytes, but its view has ${bytes.length}`);

    const stored = new component.array(packElements(bytes.subarray(byteOffset), count, width, stride));
    const floats = stored instanceof Float32Array ? stored : new Float32Array(stored);
    if (normalise && component.one > 1) normaliseIntegers(floats, component.one);
    return floats;
  }

  /** A buffer view's uncompressed bytes. */
  #bufferView(index: number, referrer: string): { bytes: Uint8Array; byteStride: number | undefined } {
    const view = this.entry(this.#json.bufferViews, index, referrer), path = `bufferViews.${index}`;
    const { byteStride, extensions = {} } = view, { meshes } = this;
    const packed = (extensions.EXT_meshopt_compression ?? extensions.KHR_meshopt_compression) as
      | MeshoptView
      | undefined;
    if (!packed) return { bytes: this.#slice(view, path), byteStride };
    if (!meshes) {
      const fault = "holds animation compressed with meshopt: export the file without compression";
      throw new PosewireError(this.code, `glTF ${path} ${fault}.`);
    }
    if (!this.#decoded.has(index)) {
      this.spend(packed.count * packed.byteStride / 4, path);
      this.#decoded.set(index, this.decoding(path, () => meshes.meshopt(this.#slice(packed, path), packed)));
    }
    return { bytes: this.#decoded.get(index)!, byteStride };
  }

  #slice(view: Pick<MeshoptView, "buffer" | "byteOffset" | "byteLength">, path: string): Uint8Array {
    const { byteOffset = 0, byteLength } = view, end = byteOffset + byteLength;
    const buffer = this.#buffers.get(view.buffer) ?? this.#loadBuffer(view.buffer, `${path}.buffer`);
    this.#buffers.set(view.buffer, buffer);
    if (end > buffer.length) throw this.damaged(path, `ends at byte ${end}, but its buffer has ${buffer.length}`);
    return buffer.subarray(byteOffset, end);
  }

  #loadBuffer(index: number, referrer: string): ByteRanges {
    const { uri } = this.entry(this.#json.buffers, index, referrer), { binary, resolve } = this.file;
    const bytes = uri === undefined
      ? binary
      : isDataUri(uri)
      ? decodeDataUri(uri)
      : resolve?.(this.meshes ? uri : unescapeUri(uri));
    if (bytes) return bytes;
    if (uri === undefined) throw this.damaged(`buffers.${index}`, "has no URI, and the file has no binary chunk");
    if (isDataUri(uri)) throw this.damaged(`buffers.${index}.uri`, "is not valid base64");
    throw new PosewireError(
      "missing-buffer",
      `glTF buffers.${index} keeps the ${this.meshes ? "mesh" : "animation"} in another file, ${quote(uri)}, ` +
        "which was not given: " +
        (resolve ? "put it beside the .gltf, or export one .glb file." : "export one .glb file."),
    );
  }
}
