// Skins the meshes frame by frame, into MD3's space and its 16-bit vertices.
import { option, PosewireError, quote } from "../../errors.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4, Trs } from "../../math/mat4.ts";
import { clamp } from "../../math/scalar.ts";
import { sampleKeys } from "../../motion/clips/channel.ts";
import type { Stash } from "../key-buffer.ts";
import { type AnimatedModel, type ModelClip, type ModelNode, worldMatrices } from "../model/animated-model.ts";
import type { Mesh } from "../model/meshes.ts";
import { VertexMatrix } from "../model/skinning.ts";
import type { Md3Surface, Patch } from "./surfaces.ts";

/** Quake's unit is about an inch. A vertex counts in 64ths of it. */
const UNITS_PER_METRE = 1 / 0.0254, STEPS = 64, MAX_STEPS = 32767;

/** Its box and its radius about the origin are in units. */
interface Frame {
  readonly name: string;
  readonly low: number[];
  readonly high: number[];
  readonly radius: number;
}

/** A patch's vertices at rest, with its mesh's morph targets at their weights. */
function morphed({ mesh, surface, vertices }: Patch): Float32Array {
  const positions = new Float32Array(3 * vertices.length);
  const add = (weight: number, from: Float32Array | undefined): void =>
    from && positions.forEach((_, i) => positions[i] += weight * from[3 * vertices[Math.floor(i / 3)] + i % 3]);
  add(1, surface.positions);
  mesh.morphs.forEach(({ weight }, target) => weight !== 0 && add(weight, surface.morph(target)));
  return positions;
}

const byteOf = (radians: number): number => Math.round(128 / Math.PI * radians) & 255;

/** A byte for the angle round Z, above one for the angle from it. */
const packed = (normal: Float64Array): number =>
  byteOf(Math.atan2(normal[1], normal[0])) << 8 | byteOf(Math.acos(clamp(normal[2], -1, 1)));

export class BakedFrames {
  readonly frames: Frame[] = [];
  /** By surface and frame: four 16-bit numbers for each vertex. They wait in the stash, as the bits of floats. */
  readonly vertices: (() => Float32Array)[][];
  readonly #positions: ReadonlyMap<Patch, Float32Array>;
  readonly #rest: ReadonlyMap<ModelNode, Mat4>;
  /** X is forward, Y is left and Z is up. */
  readonly #toFile: Mat4;

  constructor(
    private readonly model: AnimatedModel,
    private readonly surfaces: readonly Md3Surface[],
    private readonly stash: Stash,
  ) {
    const up = UNITS_PER_METRE, level = model.facesBack ? -up : up;
    this.#toFile = [0, level, 0, 0, 0, 0, up, 0, level, 0, 0, 0, 0, 0, 0, 1];
    this.#rest = worldMatrices(model.nodes);
    this.vertices = surfaces.map(() => []);
    this.#positions = new Map(surfaces.flatMap(({ patches }) => patches.map((patch) => [patch, morphed(patch)])));
  }

  /** Clockwise, as Quake's are. */
  trianglesOf({ mesh, surface, first, vertices, triangles }: Patch): number[] {
    const matrix = new VertexMatrix(surface, this.#matricesOf(mesh, this.#rest));
    return triangles.map((place, i) => {
      const at = i - i % 3;
      return first + (matrix.blend(vertices[triangles[at]]).mirrors ? place : triangles[at + 2 - i % 3]);
    });
  }

  add({ name, tracks }: ModelClip, times: readonly number[]): void {
    const keyed = new Map([...tracks].map(([node, paths]) => [
      node,
      Object.entries(paths).map(([path, read]) => [path, read()] as const),
    ]));
    times.forEach((time, i) => {
      const localOf = (node: ModelNode): Trs => {
        const values = keyed.get(node)?.map(([path, keys]) => [path, sampleKeys(keys, Math.fround(time))]);
        return values ? { ...node, ...Object.fromEntries(values) } : node;
      };
      const frame = this.#bake(`${name.slice(0, 10)}_${i}`, worldMatrices(this.model.nodes, { localOf }));
      const reach = Math.max(...frame.high, ...frame.low.map((part) => -part));
      if (reach * STEPS <= MAX_STEPS) return;
      const metres = (units: number): number => +(units / UNITS_PER_METRE).toFixed(2);
      throw new PosewireError(
        "md3-too-large",
        `At ${+time.toFixed(3)} s of ${quote(name)} the mesh is ${metres(reach)} m from the origin, and MD3 reaches ` +
          `${metres(MAX_STEPS / STEPS)} m: set ${option("root")} to in-place, keep less with ${option("from")} and ` +
          `${option("to")}, or check that the model is in metres.`,
      );
    });
  }

  #matricesOf({ node, joints }: Mesh, world: ReadonlyMap<ModelNode, Mat4>): Mat4[] {
    return (joints ?? [{ node, inverseBind: mat4.IDENTITY }])
      .map(({ node, inverseBind }) => mat4.multiply(this.#toFile, world.get(node)!, inverseBind));
  }

  #bake(name: string, world: ReadonlyMap<ModelNode, Mat4>): Frame {
    const low = [Infinity, Infinity, Infinity], high = [-Infinity, -Infinity, -Infinity], v = new Float64Array(3);
    const matrices = new Map<Mesh, Mat4[]>();
    let radius = 0;
    this.surfaces.forEach(({ patches, vertexCount }, index) => {
      const out = new Int16Array(4 * vertexCount);
      for (const patch of patches) {
        const { mesh, surface, first, vertices } = patch, positions = this.#positions.get(patch)!;
        if (!matrices.has(mesh)) matrices.set(mesh, this.#matricesOf(mesh, world));
        const matrix = new VertexMatrix(surface, matrices.get(mesh)!);
        for (let i = 0, at = 4 * first; i < vertices.length; i++, at += 4) {
          matrix.blend(vertices[i]).transform(positions, 3 * i, 1, v, 0);
          for (let c = 0; c < 3; c++) {
            v[c] = Math.round(STEPS * v[c]) / STEPS;
            out[at + c] = STEPS * v[c];
            low[c] = Math.min(low[c], v[c]), high[c] = Math.max(high[c], v[c]);
          }
          radius = Math.max(radius, Math.sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]));
          matrix.transformNormal(surface.normals, 3 * vertices[i], v, 0);
          out[at + 3] = packed(v);
        }
      }
      this.vertices[index].push(this.stash(new Float32Array(out.buffer)));
    });
    this.frames.push({ name, low, high, radius });
    return this.frames.at(-1)!;
  }
}
