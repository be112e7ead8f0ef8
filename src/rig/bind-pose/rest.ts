// Puts a model that was saved mid-pose back in the pose that its meshes were bound in.
import { PosewireError, type Warning } from "../../errors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import { boundsOf } from "../../math/bounds.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import * as quat from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { nodeLabel, type RigSource } from "../read/source.ts";
import type { RigNode } from "../rig.ts";
import { fillGaps } from "./gaps.ts";
import { placementOf } from "./placement.ts";
import { type BoundSkeleton, boundSkeletons, keepsOffset } from "./skeletons.ts";
import { readBoundSkins, type SavedPose, savedPoseOf, weighSkins, type WeightedSkin } from "./skins.ts";

/** A skeleton none of whose joints is turned further from the others is at rest. */
const POSED = 0.5 * DEGREE;
/** Below these, a node differs from its bind pose by rounding alone. The second is a share of the skeleton's size. */
const SAME_ROTATION = 0.02 * DEGREE, SAME_PLACE = 1e-4;
/** A mean distance from a joint's mirror image to the nearest joint, as a share of the size, that no rest pose has. */
const LOPSIDED = 0.015;
/** The share of joints beyond which a fault is the whole skeleton's. */
const MANY = 1 / 3;
const MAX_MIRRORED = 500;

const doubt = (cause: string): Warning => ({
  code: "rest-pose-guessed",
  message: `${cause} If the model moves wrongly, export it again in its rest pose.`,
});

const areTurnedApart = ([first, ...others]: readonly Mat4[]): boolean => {
  const back = first && mat4.invert(first);
  return others.some((matrix) => mat4.angleOf(mat4.multiply(matrix, back)) > POSED);
};

const topOf = ({ unposing }: BoundSkeleton): number => Math.min(...unposing.keys());
const weightedIn = (skins: readonly WeightedSkin[]): Set<number> =>
  new Set(skins.flatMap(({ weighted }) => [...weighted]));

function hangsFrom(nodes: readonly RigNode[], node: number, others: ReadonlySet<number>): boolean {
  let above = nodes[node].parent;
  while (above >= 0 && !others.has(above)) above = nodes[above].parent;
  return above >= 0;
}

/** What `LOPSIDED` limits. The mirror is across X or Z, whichever the joints are wider along. */
function asymmetry(joints: readonly Vec3[]): number {
  const some = joints.slice(0, MAX_MIRRORED), { low, high, extent } = boundsOf(some);
  const axis = extent[0] >= extent[2] ? 0 : 2;
  const total = some.reduce((sum, joint) => {
    const image = vec3.read(joint.with(axis, low[axis] + high[axis] - joint[axis]));
    return sum + Math.min(...some.map((other) => vec3.distance(other, image)));
  }, 0);
  return total / some.length / vec3.length(extent);
}

/** Whether the nodes' bone lengths are the author's choice, and no part of a pose. */
function isReproportioned(pose: SavedPose, { skin }: BoundSkeleton): boolean {
  const isBone = (node: number): boolean => skin.weighted.has(node) && skin.joints.has(node);
  const bones = skin.nodes.filter((node) => isBone(node) && isBone(pose.nodes[node].parent));
  return bones.filter((node) => !keepsOffset(pose, skin, node)).length > MANY * bones.length;
}

class RestPose {
  readonly nodes: RigNode[];
  readonly warnings: Warning[] = [];
  readonly #pose: SavedPose;
  readonly #weighted: ReadonlySet<number>;
  /** Each node's world matrix as bound. */
  readonly #bound: Mat4[];

  constructor(pose: SavedPose, skins: readonly WeightedSkin[]) {
    this.#weighted = weightedIn(skins);
    this.#pose = pose;
    this.nodes = [...pose.nodes];
    this.#bound = [...pose.world];
  }

  /** Skeletons that others hang from must come first. */
  restore(skeleton: BoundSkeleton): void {
    const { world } = this.#pose, { unposing, weighted, disputed } = skeleton;
    fillGaps(this.#pose, skeleton);
    const top = topOf(skeleton);
    const { matrix, isGuess } = hangsFrom(this.nodes, top, this.#weighted)
      ? {
        matrix: mat4.multiply(this.#bound[top], mat4.invert(mat4.multiply(unposing.get(top)!, world[top]))),
        isGuess: false,
      }
      : placementOf(this.#pose, skeleton);
    const bound = new Map([...unposing].map(([node, back]) => [node, mat4.multiply(matrix, back, world[node])]));
    const [before, after] = [(node: number): Mat4 => world[node], (node: number): Mat4 => bound.get(node)!]
      .map((matrixOf) => asymmetry([...weighted].map((node) => mat4.originOf(matrixOf(node)))));
    // The mesh was bound mid-pose, and the nodes put it right.
    if (after > LOPSIDED && before < after / 10) return;

    const keepsLengths = isReproportioned(this.#pose, skeleton);
    this.#apply(skeleton, bound, keepsLengths);
    if (keepsLengths) this.#apply(skeleton, this.#backOnFloor(bound), true);
    if (isGuess) {
      this.warnings.push(doubt("The model was saved mid-pose, and which way was up in its bind pose is a guess."));
    }
    if (disputed === undefined) return;
    const joint = nodeLabel(this.nodes, disputed);
    this.warnings.push(doubt(`The model's skins bind ${joint} in different poses, and the largest skin's was used.`));
  }

  /** Raised by as much as legs of another length now reach below where they were bound. */
  #backOnFloor(bound: ReadonlyMap<number, Mat4>): Map<number, Mat4> {
    const { world } = savedPoseOf(this.nodes);
    const lowest = (matrices: readonly Mat4[]): number => boundsOf(matrices.map(mat4.originOf)).low[1];
    const depth = lowest([...bound.values()]) - lowest([...bound.keys()].map((node) => world[node]));
    const lift = mat4.rigid(quat.IDENTITY, vec3.ZERO, [0, depth, 0]);
    return new Map([...bound].map(([node, matrix]) => [node, mat4.multiply(lift, matrix)]));
  }

  #apply(skeleton: BoundSkeleton, bound: ReadonlyMap<number, Mat4>, keepsLengths: boolean): void {
    const moved = new Set<number>();
    this.#pose.nodes.forEach((node, i) => {
      if (!bound.has(i) && !moved.has(node.parent)) return;
      const above = this.#bound[node.parent] ?? mat4.IDENTITY;
      moved.add(i);
      this.#bound[i] = bound.get(i) ?? mat4.multiply(above, mat4.compose(node));
      if (!bound.has(i)) return;
      const rest = mat4.decompose(mat4.multiply(mat4.invert(above), this.#bound[i]));
      if (![...rest.scale, ...node.scale].every((value) => value > 0)) return;
      const shift = vec3.length(mat4.transformVector(above, vec3.sub(rest.translation, node.translation)));
      const moves = shift > SAME_PLACE * skeleton.skin.size && !(keepsLengths && skeleton.weighted.has(node.parent));
      const turns = quat.angle(rest.rotation, node.rotation) > SAME_ROTATION;
      const { translation, rotation, scale } = node;
      this.nodes[i] = !moves && !turns ? node : {
        ...node,
        translation: moves ? rest.translation : translation,
        rotation: turns ? rest.rotation : rotation,
        saved: { translation, rotation, scale },
      };
    });
  }
}

/** About the joints that move vertices and are in no skeleton, unless the model seems to be at rest. */
function strayWarning(
  { nodes }: SavedPose,
  skins: readonly WeightedSkin[],
  skeletons: readonly BoundSkeleton[],
  isPosed: boolean,
): Warning[] {
  const weighted = weightedIn(skins);
  // Nothing says how a skeleton that hangs from another was turned against it.
  const hanging = isPosed ? skeletons.map(topOf).filter((top) => hangsFrom(nodes, top, weighted)) : [];
  const stray = [...[...weighted].filter((node) => !skeletons.some(({ unposing }) => unposing.has(node))), ...hanging];
  if (stray.length <= (isPosed ? 0 : MANY * weighted.size)) return [];
  const others = stray.length > 1 ? ` and ${stray.length - 1} more joints` : "";
  return [
    doubt(
      `The bind matrices do not fit the skeleton at ${nodeLabel(nodes, stray[0])}${others}, ` +
        "where the saved pose is taken as the rest pose.",
    ),
  ];
}

function restore(file: GltfFile, nodes: readonly RigNode[]): Pick<RigSource, "nodes" | "warnings"> {
  const pose = savedPoseOf(nodes), all = readBoundSkins(file, pose);
  if (!areTurnedApart(all.flatMap(({ joints }) => [...joints.values()].map(({ skinning }) => skinning)))) {
    return { nodes };
  }
  const skins = weighSkins(file, pose, all), skeletons = boundSkeletons(pose, skins), rest = new RestPose(pose, skins);
  const posed = skeletons.filter(({ unposing, weighted }) =>
    areTurnedApart([...weighted].map((node) => unposing.get(node)!))
  ).sort((a, b) => topOf(a) - topOf(b));
  for (const skeleton of posed) rest.restore(skeleton);
  const isInDoubt = posed.length > 0 ||
    skins.some(({ joints, weighted }) =>
      areTurnedApart([...weighted].flatMap((node) => joints.has(node) ? [joints.get(node)!.skinning] : []))
    );
  return {
    nodes: rest.nodes,
    warnings: [...rest.warnings, ...isInDoubt ? strayWarning(pose, skins, skeletons, posed.length > 0) : []],
  };
}

/**
 * The source with its nodes in the bind pose. Those that this moves keep the file's own transform in `saved`, and all keep
 * their scale. A VRM's nodes are its T-pose by specification, whatever it was bound in.
 */
export function inBindPose(source: RigSource): RigSource {
  const { file, format, joints } = source;
  if (!file || !joints?.size || format === "vrm0" || format === "vrm1") return source;
  try {
    const { nodes, warnings = [] } = restore(file, source.nodes);
    return { ...source, nodes, warnings: [...source.warnings ?? [], ...warnings] };
  } catch (error) {
    // Whoever reads the meshes reports a buffer that is missing or damaged.
    if (error instanceof PosewireError) return source;
    throw error;
  }
}
