// Reads the triangles and skin weights of a file's meshes, compressed or not.
import { PosewireError } from "../errors.ts";
import { clamp } from "../math/scalar.ts";
import { AccessorReader } from "./accessors.ts";
import { MeshDecoders } from "./decoders.ts";
import type { GltfFile } from "./file.ts";
import type { GltfPart } from "./schema.ts";

type Json = GltfPart<"meshes">;
type FilePrimitive = NonNullable<NonNullable<Json["meshes"]>[number]["primitives"]>[number];

/** Four joints of the skin for each vertex, and their weights, which may add up to anything. */
interface Influences {
  readonly joints: Float32Array;
  readonly weights: Float32Array;
}

export interface Primitive {
  /** The node that shows it, as the file counts. */
  readonly node: number;
  /** What its node, its mesh and its material are called. */
  readonly names: readonly string[];
  /** x, y, z per vertex. Primitives that share their vertices share the array. */
  readonly positions: Float32Array;
  /** Three vertices each. */
  readonly triangles: ArrayLike<number>;
  /** `joints` are nodes, and `inverseBinds` has a column-major matrix for each, unless all are the identity. */
  readonly skin?: {
    readonly joints: readonly number[];
    readonly inverseBinds: Float32Array | undefined;
    readonly influences: readonly Influences[];
  };
  /** Its mesh, and its place among that mesh's primitives. */
  readonly place: readonly [mesh: number, primitive: number];
  /** Reads another attribute, such as `NORMAL`, with the same count of numbers for each vertex. */
  attribute(name: string): Float32Array | undefined;
}

const CODE = "invalid-rig";
const TRIANGLES = 4, STRIP = 5, FAN = 6;
const ATTRIBUTE_SIZES: Readonly<Record<string, number>> = {
  POSITION: 3,
  NORMAL: 3,
  TEXCOORD: 2,
  JOINTS: 4,
  WEIGHTS: 4,
};
/** Summed over every node that shows a mesh. */
const MAX_PRIMITIVES = 20_000;

function trianglesOf(order: ArrayLike<number>, mode: number): ArrayLike<number> {
  if (mode === TRIANGLES) return order;
  return Uint32Array.from({ length: 3 * Math.max(order.length - 2, 0) }, (_, i) => {
    const corner = i % 3, first = (i - corner) / 3;
    if (mode === FAN) return order[corner === 0 ? 0 : first + corner];
    return order[first + (first % 2 === 1 ? 2 - corner : corner)];
  });
}

export class MeshReader {
  readonly #json: Json;
  readonly #decoders = new MeshDecoders();
  readonly accessors: AccessorReader;

  constructor(file: GltfFile) {
    this.#json = file.part("meshes", CODE);
    this.accessors = new AccessorReader(file, CODE, this.#decoders);
  }

  *primitives(isWanted: (node: number, joints: readonly number[] | undefined) => boolean): Generator<Primitive> {
    const { nodes = [], meshes, skins, materials = [] } = this.#json, accessors = this.accessors;
    let count = 0;
    for (const [node, { name, mesh, skin }] of nodes.entries()) {
      if (mesh === undefined) continue;
      const { name: meshName, primitives = [] } = accessors.entry(meshes, mesh, `nodes.${node}.mesh`);
      const { joints, inverseBindMatrices } = skin === undefined
        ? {}
        : accessors.entry(skins, skin, `nodes.${node}.skin`);
      if (!isWanted(node, joints)) continue;
      if ((count += primitives.length) > MAX_PRIMITIVES) {
        throw new PosewireError(
          CODE,
          `The file has over ${MAX_PRIMITIVES} mesh primitives: export the character alone.`,
        );
      }
      const bindsPath = `skins.${skin}.inverseBindMatrices`;
      const inverseBinds = inverseBindMatrices === undefined
        ? undefined
        : accessors.floats(inverseBindMatrices, 16, bindsPath);
      if (inverseBinds && inverseBinds.length < 16 * joints!.length) {
        throw accessors.damaged(bindsPath, "has fewer matrices than the skin has joints");
      }
      for (const [i, primitive] of primitives.entries()) {
        const { mode = TRIANGLES, material = -1, attributes } = primitive;
        if (![TRIANGLES, STRIP, FAN].includes(mode) || attributes.POSITION === undefined) continue;
        const path = `meshes.${mesh}.primitives.${i}`;
        const { influences, ...shape } = this.#read(primitive, joints !== undefined, path);
        const names = [name, meshName, materials[material]?.name].flatMap((text) => text || []);
        yield {
          node,
          names,
          ...shape,
          skin: joints && influences[0] && { joints, inverseBinds, influences },
          place: [mesh, i],
          attribute: (name) => name in attributes ? this.#attributes(primitive, [name], path).values[0] : undefined,
        };
      }
    }
  }

  /** Draco keeps a primitive's indices with its attributes, so they come too. */
  #attributes(
    { attributes, extensions }: FilePrimitive,
    names: readonly string[],
    path: string,
  ): { values: Float32Array[]; decodedIndices: Uint32Array | undefined } {
    const accessors = this.accessors, draco = extensions?.KHR_draco_mesh_compression;
    const sizeOf = (name: string): number =>
      name.startsWith("COLOR")
        ? clamp(accessors.size(attributes[name], `${path}.attributes.${name}`), 3, 4)
        : ATTRIBUTE_SIZES[name.split("_")[0]];
    const packed = names.filter((name) => draco && name in draco.attributes);
    const decoded = draco && accessors.decoding(path, () =>
      this.#decoders.draco(
        accessors.bytes(draco.bufferView, path),
        packed.map((name) => [draco.attributes[name], sizeOf(name)]),
        (numbers) => accessors.spend(numbers, path),
      ));
    const values = names.map((name) => {
      const index = attributes[name], referrer = `${path}.attributes.${name}`;
      const values = decoded?.attributes[packed.indexOf(name)];
      if (!values) return accessors.floats(index, sizeOf(name), referrer);
      const one = accessors.one(index, referrer);
      return one === 1 ? values : values.map((value) => value / one);
    });
    return { values, decodedIndices: decoded?.indices };
  }

  #read(
    primitive: FilePrimitive,
    isSkinned: boolean,
    path: string,
  ): Pick<Primitive, "positions" | "triangles"> & { influences: Influences[] } {
    const { attributes, indices, mode = TRIANGLES } = primitive, accessors = this.accessors;
    const sets = [0, 1].filter((set) => isSkinned && `JOINTS_${set}` in attributes && `WEIGHTS_${set}` in attributes);
    const names = ["POSITION", ...sets.flatMap((set) => [`JOINTS_${set}`, `WEIGHTS_${set}`])];
    const { values: [positions, ...skinning], decodedIndices } = this.#attributes(primitive, names, path);

    const count = positions.length / 3;
    const order = decodedIndices ??
      (indices === undefined
        ? new Uint32Array(count).map((_, i) => i)
        : accessors.floats(indices, 1, `${path}.indices`));
    for (let i = 0; i < order.length; i++) {
      if (order[i] >>> 0 === order[i] && order[i] < count) continue;
      throw accessors.damaged(`${path}.indices`, `holds ${order[i]}, but there are ${count} vertices`);
    }
    if (skinning.some(({ length }) => length < 4 * count)) throw accessors.damaged(path, "has too few skin weights");
    if (mode !== TRIANGLES) accessors.spend(3 * order.length, path);
    const influences = sets.map((_, set) => ({ joints: skinning[2 * set], weights: skinning[2 * set + 1] }));
    return { positions, triangles: trianglesOf(order, decodedIndices ? TRIANGLES : mode), influences };
  }
}

/**
 * The primitives of the nodes that are wanted, read one at a time. Points, lines and morph targets are left out.
 * Refuses with `invalid-rig` or `missing-buffer`.
 */
export function readPrimitives(
  file: GltfFile,
  isWanted: (node: number, joints: readonly number[] | undefined) => boolean,
): Iterable<Primitive> {
  return new MeshReader(file).primitives(isWanted);
}
