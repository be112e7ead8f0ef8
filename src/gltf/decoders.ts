// Decodes meshopt and Draco meshes, synchronously. Neither decoder is compiled until a file needs it.
import { inflateSync } from "fflate";
import { createDraco, createMeshopt, dracoDeflatedBase64 } from "../../build/decoders.js";
import type { MeshoptView } from "./schema.ts";
import { decodeBase64 } from "./uri.ts";

interface Meshopt {
  decodeGltfBuffer(to: Uint8Array, count: number, size: number, from: Uint8Array, mode: string, filter?: string): void;
}

interface DracoMesh {
  num_points(): number;
  num_faces(): number;
}

interface DracoAttribute {
  readonly ptr: number;
  num_components(): number;
}

interface Draco {
  readonly HEAPU8: Uint8Array;
  readonly DT_FLOAT32: number;
  readonly Mesh: new () => DracoMesh;
  readonly Decoder: new () => {
    DecodeArrayToMesh(bytes: Uint8Array, length: number, mesh: DracoMesh): { ok(): boolean };
    GetAttributeByUniqueId(mesh: DracoMesh, id: number): DracoAttribute;
    GetAttributeDataArrayForAllPoints(
      mesh: DracoMesh,
      of: DracoAttribute,
      type: number,
      bytes: number,
      at: number,
    ): void;
    GetTrianglesUInt32Array(mesh: DracoMesh, bytes: number, at: number): void;
  };
  _malloc(bytes: number): number;
  _free(at: number): void;
  destroy(object: object): void;
}

interface DecodedPrimitive {
  readonly indices: Uint32Array;
  /** In the order asked for. Integers are not normalised. */
  readonly attributes: readonly Float32Array[];
}

/** What Draco's memory may grow to. A few bytes can claim a mesh of any size. */
const MAX_DRACO_BYTES = 256 << 20;

let meshoptModule: WebAssembly.Module | undefined, dracoModule: WebAssembly.Module | undefined;

function startMeshopt(): Meshopt {
  const instantiate = (bytes: ArrayBuffer): object => {
    const instance = new WebAssembly.Instance(meshoptModule ??= new WebAssembly.Module(bytes));
    return { then: (use: (result: object) => void): void => use({ instance }) };
  };
  return createMeshopt({ validate: WebAssembly.validate, instantiate }) as Meshopt;
}

function startDraco(): Draco {
  dracoModule ??= new WebAssembly.Module(inflateSync(decodeBase64(dracoDeflatedBase64)!) as Uint8Array<ArrayBuffer>);
  const instantiateWasm = (imports: WebAssembly.Imports, use: (instance: WebAssembly.Instance) => void): object => {
    const instance = new WebAssembly.Instance(dracoModule!, imports);
    const memory = Object.values(instance.exports).find((value) => value instanceof WebAssembly.Memory)!;
    const grow = memory.grow.bind(memory);
    memory.grow = (pages) => {
      if (memory.buffer.byteLength + 65536 * pages > MAX_DRACO_BYTES) throw new RangeError("Out of memory");
      return grow(pages);
    };
    use(instance);
    return instance.exports;
  };
  // Emscripten turns its settings into the module.
  const settings: object = { instantiateWasm, print() {}, printErr() {} };
  createDraco(settings);
  return settings as Draco;
}

/** One file's decoders. WASM memory never shrinks, so it goes when they do. Each method throws at damaged data. */
export class MeshDecoders {
  #meshopt: Meshopt | undefined;
  #draco: Draco | undefined;

  meshopt(compressed: Uint8Array, { count, byteStride, mode, filter }: MeshoptView): Uint8Array {
    const bytes = new Uint8Array(count * byteStride);
    (this.#meshopt ??= startMeshopt()).decodeGltfBuffer(bytes, count, byteStride, compressed, mode, filter);
    return bytes;
  }

  /** `wanted` are attributes' ids and sizes. `spend` is told how many numbers are about to be made, and may throw. */
  draco(
    compressed: Uint8Array,
    wanted: readonly (readonly [id: number, size: number])[],
    spend: (numbers: number) => void,
  ): DecodedPrimitive {
    const draco = this.#draco ??= startDraco(), decoder = new draco.Decoder(), mesh = new draco.Mesh();
    const copyOut = (numbers: number, write: (bytes: number, at: number) => void): ArrayBuffer => {
      spend(numbers);
      const bytes = 4 * numbers, at = draco._malloc(bytes);
      if (at === 0) throw new RangeError("Out of memory");
      write(bytes, at);
      const { buffer } = draco.HEAPU8.slice(at, at + bytes);
      draco._free(at);
      return buffer;
    };
    if (!decoder.DecodeArrayToMesh(compressed, compressed.length, mesh).ok()) throw new Error("Not a Draco mesh");
    const indices = copyOut(3 * mesh.num_faces(), (bytes, at) => decoder.GetTrianglesUInt32Array(mesh, bytes, at));
    const attributes = wanted.map(([id, size]) => {
      const attribute = decoder.GetAttributeByUniqueId(mesh, id);
      if (attribute.ptr === 0 || attribute.num_components() !== size) throw new Error(`No attribute ${id}`);
      const write = (bytes: number, at: number): void =>
        decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, draco.DT_FLOAT32, bytes, at);
      return new Float32Array(copyOut(size * mesh.num_points(), write));
    });
    draco.destroy(mesh);
    draco.destroy(decoder);
    return { indices: new Uint32Array(indices), attributes };
  }
}
