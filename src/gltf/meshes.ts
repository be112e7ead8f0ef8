// Reads the triangles and skin weights of a file's meshes, compressed or not.
import { PosewireError } from "../errors.ts";
import { AccessorReader } from "./accessors.ts";
import { MeshDecoders } from "./decoders.ts";
import type { GltfFile } from "./file.ts";
import type { GltfPart } from "./schema.ts";

type Json = GltfPart<"meshes">;
type FilePrimitive = NonNullable<NonNullable<Json["meshes"]>[number]["primitives"]>[number];

/** Four joints of the skin for each vertex, and their weights, which may add up to anything. */
export interface Influences {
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
}

const CODE = "invalid-rig";
const TRIANGLES = 4, STRIP = 5, FAN = 6;
/** Summed over every node that shows a mesh. */
const MAX_PRIMITIVES = 20_000;

function trianglesOf(order: ArrayLike<number>, mode: number): ArrayLike<number> {
  if (mode === TRIANGLES) return order;
  return Uint32Array.from({ length: 3 * Math.max(order.length - 2, 0) }, (_, i) => {
    const corner = i % 3;
    return order[mode === FAN && corner === 0 ? 0 : (i - corner) / 3 + corner];
  });
}

class MeshReader {
  readonly #json: Json;
  readonly #decoders = new MeshDecoders();
  readonly #accessors: AccessorReader;

  constructor(file: GltfFile) {
    this.#json = file.part("meshes", CODE);
    this.#accessors = new AccessorReader(file, CODE, { meshopt: (bytes, view) => this.#decoders.meshopt(bytes, view) });
  }

  *primitives(isWanted: (node: number, joints: readonly number[] | undefined) => boolean): Generator<Primitive> {
    const { nodes = [], meshes, skins, materials = [] } = this.#json, accessors = this.#accessors;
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
        const { influences, ...shape } = this.#read(primitive, joints !== undefined, `meshes.${mesh}.primitives.${i}`);
        const names = [name, meshName, materials[material]?.name].flatMap((text) => text || []);
        yield { node, names, ...shape, skin: joints && influences[0] && { joints, inverseBinds, influences } };
      }
    }
  }

  #read(
    primitive: FilePrimitive,
    isSkinned: boolean,
    path: string,
  ): Pick<Primitive, "positions" | "triangles"> & { influences: Influences[] } {
    const { attributes, indices, mode = TRIANGLES, extensions } = primitive, accessors = this.#accessors;
    const sets = [0, 1].filter((set) => isSkinned && `JOINTS_${set}` in attributes && `WEIGHTS_${set}` in attributes);
    const names = ["POSITION", ...sets.flatMap((set) => [`JOINTS_${set}`, `WEIGHTS_${set}`])];
    const sizeOf = (name: string): number => name === "POSITION" ? 3 : 4;

    const draco = extensions?.KHR_draco_mesh_compression;
    const packed = names.filter((name) => draco && name in draco.attributes);
    const decoded = draco && accessors.decoding(path, () =>
      this.#decoders.draco(
        accessors.bytes(draco.bufferView, path),
        packed.map((name) => [draco.attributes[name], sizeOf(name)]),
        (numbers) => accessors.spend(numbers, path),
      ));
    const [positions, ...skinning] = names.map((name) => {
      const index = attributes[name], referrer = `${path}.attributes.${name}`;
      const values = decoded?.attributes[packed.indexOf(name)];
      if (!values) return accessors.floats(index, sizeOf(name), referrer);
      const one = accessors.one(index, referrer);
      return one === 1 ? values : values.map((value) => value / one);
    });

    const count = positions.length / 3;
    const order = decoded?.indices ??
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
    return { positions, triangles: trianglesOf(order, decoded ? TRIANGLES : mode), influences };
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
