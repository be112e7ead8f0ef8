// glTF's accessors, read on demand. Only what an animation uses is touched, so compressed or missing meshes do no harm.
// It is written here because @gltf-transform/core reads asynchronously and decodes a whole file or none of it.
import { z } from "zod";
import { PosewireError, quote } from "../../errors.ts";

/** Gives the bytes of a file that a .gltf names, by its decoded URI, or nothing. */
export type Resolver = (uri: string) => Uint8Array | undefined;

const index = z.int().min(0), byteOffset = index.default(0);

export const gltfDataSchema = z.object({
  buffers: z.array(z.object({ uri: z.string().optional() })).default([]),
  bufferViews: z.array(z.object({
    buffer: index,
    byteOffset,
    byteLength: index,
    byteStride: index.optional(),
    extensions: z.record(z.string(), z.unknown()).default({}),
  })).default([]),
  accessors: z.array(z.object({
    bufferView: index.optional(),
    byteOffset,
    componentType: z.int(),
    count: index,
    type: z.string(),
    sparse: z.object({
      count: index,
      indices: z.object({ bufferView: index, byteOffset, componentType: z.int() }),
      values: z.object({ bufferView: index, byteOffset }),
    }).optional(),
  })).default([]),
});

interface Component {
  readonly bytes: number;
  /** The number that stands for 1. Animations hold integers only in normalised form. */
  readonly one: number;
  read(view: DataView, at: number): number;
}

const COMPONENTS = new Map<number, Component>([
  [5120, { bytes: 1, one: 127, read: (view, at) => Math.max(view.getInt8(at), -127) }],
  [5121, { bytes: 1, one: 255, read: (view, at) => view.getUint8(at) }],
  [5122, { bytes: 2, one: 32767, read: (view, at) => Math.max(view.getInt16(at, true), -32767) }],
  [5123, { bytes: 2, one: 65535, read: (view, at) => view.getUint16(at, true) }],
  [5125, { bytes: 4, one: 1, read: (view, at) => view.getUint32(at, true) }],
  [5126, { bytes: 4, one: 1, read: (view, at) => view.getFloat32(at, true) }],
]);
const SIZES = new Map([["SCALAR", 1], ["VEC3", 3], ["VEC4", 4]]);
/** Over every use of an accessor. They may be shared, overlap or have no bytes, so the file's size is no bound. */
const MAX_FLOATS = 1 << 25;

/** The binary chunk of a GLB file whose JSON chunk has been checked. */
export function glbBinaryChunk(bytes: Uint8Array): Uint8Array | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength), at = 20 + view.getUint32(12, true);
  return at + 8 > bytes.length ? undefined : bytes.subarray(at + 8, at + 8 + view.getUint32(at, true));
}

export const damagedGltf = (place: string, fault: string): PosewireError =>
  new PosewireError("invalid-clip", `glTF ${place} ${fault}: export the file again.`);

/** The entry of one of the file's lists that `user` refers to. */
export function entryOf<T>(list: readonly T[], at: number, user: string): T {
  if (at >= list.length) throw damagedGltf(user, `is ${at}, but there are only ${list.length}`);
  return list[at];
}

export class GltfData {
  readonly #buffers = new Map<number, Uint8Array>();
  readonly #accessors = new Map<number, Float32Array>();
  #floatsRead = 0;

  constructor(
    private readonly gltf: z.output<typeof gltfDataSchema>,
    private readonly binary: Uint8Array | undefined,
    private readonly resolve: Resolver | undefined,
  ) {}

  /** An accessor's elements of `size` floats each, all finite. `user` is the field that refers to it. */
  floats(at: number, size: number, user: string): Float32Array {
    const accessor = entryOf(this.gltf.accessors, at, user), place = `accessors.${at}`;
    if (SIZES.get(accessor.type) !== size) {
      throw damagedGltf(`${place}.type`, `is ${quote(accessor.type)}, but ${user} needs elements of size ${size}`);
    }
    const { count, sparse, componentType } = accessor;
    if ((this.#floatsRead += (count + (sparse?.count ?? 0)) * size) > MAX_FLOATS) {
      throw new PosewireError(
        "invalid-clip",
        `glTF ${place}.count is ${count}, which takes the animations past ${MAX_FLOATS} numbers: export fewer keys.`,
      );
    }
    if (this.#accessors.has(at)) return this.#accessors.get(at)!;
    const floats = accessor.bufferView === undefined
      ? new Float32Array(count * size)
      : this.#read({ ...accessor, bufferView: accessor.bufferView }, size, true, place);
    if (sparse) {
      const { count: changed } = sparse;
      const values = this.#read(
        { ...sparse.values, componentType, count: changed },
        size,
        true,
        `${place}.sparse.values`,
      );
      this.#read({ ...sparse.indices, count: changed }, 1, false, `${place}.sparse.indices`).forEach((element, i) => {
        if (!(Number.isInteger(element) && element >= 0 && element < count)) {
          throw damagedGltf(`${place}.sparse.indices`, `holds ${element}, but there are only ${count} elements`);
        }
        floats.set(values.subarray(i * size, (i + 1) * size), element * size);
      });
    }
    const bad = floats.findIndex((value) => !Number.isFinite(value));
    if (bad >= 0) throw damagedGltf(place, `holds ${floats[bad]} in element ${Math.floor(bad / size)}`);
    this.#accessors.set(at, floats);
    return floats;
  }

  #read(
    from: { bufferView: number; byteOffset: number; componentType: number; count: number },
    size: number,
    normalise: boolean,
    place: string,
  ): Float32Array {
    const component = COMPONENTS.get(from.componentType), { count } = from;
    if (!component) throw damagedGltf(`${place}.componentType`, `is ${from.componentType}, which glTF does not have`);
    const part = entryOf(this.gltf.bufferViews, from.bufferView, `${place}.bufferView`);
    const partName = `bufferViews.${from.bufferView}`;
    if (Object.keys(part.extensions).some((name) => name.endsWith("_meshopt_compression"))) {
      throw new PosewireError(
        "invalid-clip",
        `glTF ${partName} holds animation compressed with meshopt: export the file without compression.`,
      );
    }
    const buffer = this.#buffer(part.buffer, `${partName}.buffer`), end = part.byteOffset + part.byteLength;
    if (end > buffer.length) throw damagedGltf(partName, `ends at byte ${end}, but its buffer has ${buffer.length}`);
    const width = size * component.bytes, stride = part.byteStride || width;
    const needed = from.byteOffset + (count - 1) * stride + width;
    if (needed > part.byteLength) {
      throw damagedGltf(place, `needs ${needed} bytes, but its view has ${part.byteLength}`);
    }

    const view = new DataView(buffer.buffer, buffer.byteOffset + part.byteOffset, part.byteLength);
    const floats = new Float32Array(count * size), one = normalise ? component.one : 1;
    for (let element = 0; element < count; element++) {
      const at = from.byteOffset + element * stride;
      for (let i = 0; i < size; i++) floats[element * size + i] = component.read(view, at + i * component.bytes) / one;
    }
    return floats;
  }

  #buffer(at: number, user: string): Uint8Array {
    const { uri } = entryOf(this.gltf.buffers, at, user);
    if (!this.#buffers.has(at)) this.#buffers.set(at, this.#fetch(uri, `buffers.${at}`));
    return this.#buffers.get(at)!;
  }

  #fetch(uri: string | undefined, place: string): Uint8Array {
    if (uri === undefined) {
      if (!this.binary) throw damagedGltf(place, "has no URI, and the file has no binary chunk");
      return this.binary;
    }
    if (uri.startsWith("data:")) {
      try {
        const text = atob(uri.slice(uri.indexOf(",") + 1)), bytes = new Uint8Array(text.length);
        for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
        return bytes;
      } catch {
        throw damagedGltf(`${place}.uri`, "is not valid base64");
      }
    }
    const bytes = this.resolve?.(decodeUri(uri));
    if (bytes) return bytes;
    throw new PosewireError(
      "missing-buffer",
      `glTF ${place} keeps the animation in another file, ${quote(uri)}, which was not given: ` +
        (this.resolve ? "put it beside the .gltf, or export one .glb file." : "export one .glb file."),
    );
  }
}

/** Some exporters write a file's name as it is, with any percent sign unescaped. */
function decodeUri(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
