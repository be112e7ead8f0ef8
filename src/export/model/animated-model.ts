// The document that a GLB would hold, opened for the formats that hold a model in another way.
import { AccessorReader } from "../../gltf/accessors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import type { Gltf, GltfNode } from "../../gltf/schema.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4, Trs } from "../../math/mat4.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Keys, NodePath } from "../../motion/clips/channel.ts";
import type { SolvedFrame } from "../../retarget/solved.ts";
import { TPose } from "../../rig/t-pose.ts";
import { type AnimatedDocument, animatedDocument } from "../glb.ts";
import type { Batches, Character, WriterJob } from "../writer.ts";

/** The code under which a damaged model is refused. */
export const DAMAGED = "invalid-rig";

export interface ModelNode extends Trs {
  /** Among the document's nodes. */
  readonly index: number;
  readonly name: string;
  readonly parent: ModelNode | undefined;
  /** Whether a skin lists it. */
  readonly isJoint: boolean;
  /** Whether it is in the scene. The others are there for a skin's sake. */
  readonly isShown: boolean;
}

export interface ModelClip {
  readonly name: string;
  /** Every frame's, in seconds from the first, whatever keys were dropped. */
  readonly times: readonly number[];
  /** Each function reads its keys anew, so that a long clip is never in memory at once. */
  readonly tracks: ReadonlyMap<ModelNode, Partial<Record<NodePath, () => Keys>>>;
}

export interface AnimatedModel {
  readonly file: GltfFile;
  /** At rest, parents first, by index. */
  readonly nodes: ReadonlyMap<number, ModelNode>;
  readonly clips: readonly ModelClip[];
  /** Whether it faces −Z, as VRM 0.x does, and no scene has turned it round. */
  readonly facesBack: boolean;
}

/** Is told of each frame as soon as it is solved, so that it can refuse before the rest are. */
export type FrameGuard = (frame: SolvedFrame) => void;

/** Every node's world matrix: the `given` one, or else its parent's times `localOf` it, which by default is its rest. */
export function worldMatrices(
  nodes: AnimatedModel["nodes"],
  { given, localOf }: { given?: ReadonlyMap<ModelNode, Mat4>; localOf?: (node: ModelNode) => Trs } = {},
): Map<ModelNode, Mat4> {
  const world = new Map<ModelNode, Mat4>();
  for (const node of nodes.values()) {
    const above = world.get(node.parent!) ?? mat4.IDENTITY;
    world.set(node, given?.get(node) ?? mat4.multiply(above, mat4.compose(localOf?.(node) ?? node)));
  }
  return world;
}

/** The character in its rest pose, without its own clips and its extensions. */
function atRest(character: Character): Character {
  const { rig, model } = character;
  if (!model) return character;
  const nodes = model.json.nodes?.slice();
  for (const { saved, node, translation, rotation, scale } of rig?.nodes ?? []) {
    if (saved) nodes![node!] = { ...nodes![node!], matrix: undefined, translation, rotation, scale } as never;
  }
  const json = { ...model.json, nodes, animations: undefined, extensions: undefined };
  // An image that is missing is reported where it is used.
  return {
    rig,
    model: { ...model, json, warnings: model.warnings.filter(({ code }) => code !== "image-not-embedded") },
  };
}

function restOf({ matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }: GltfNode): Trs {
  if (matrix) return mat4.decompose(matrix);
  return {
    translation: vec3.read(translation),
    rotation: quat.normalize(quat.read(rotation)),
    scale: vec3.read(scale),
  };
}

function nodesOf({ nodes = [], skins = [], scenes, scene = 0 }: Gltf): Map<number, ModelNode> {
  const found = new Map<number, ModelNode>(), joints = new Set(skins.flatMap(({ joints }) => joints));
  const parents = new Map(nodes.flatMap(({ children = [] }, index) => children.map((child) => [child, index])));
  const topOf = (index: number): number => {
    for (let steps = 0; parents.has(index) && steps < nodes.length; steps++) index = parents.get(index)!;
    return index;
  };
  const addTree = (top: number, isShown: boolean): void => {
    const pending: [number, ModelNode?][] = [[top]];
    while (pending.length > 0) {
      const [index, parent] = pending.pop()!, node = nodes[index];
      if (!node || found.has(index)) continue;
      const name = node.name || `node_${index}`;
      found.set(index, { index, name, parent, isJoint: joints.has(index), isShown, ...restOf(node) });
      for (const child of node.children?.toReversed() ?? []) pending.push([child, found.get(index)]);
    }
  };
  for (const top of scenes?.[scene]?.nodes ?? []) addTree(topOf(top), true);
  for (const index of [...found.keys()]) {
    for (const joint of skins[nodes[index].skin ?? -1]?.joints ?? []) addTree(topOf(joint), false);
  }
  return found;
}

function clipsOf(
  file: GltfFile,
  nodes: AnimatedModel["nodes"],
  frameTimes: AnimatedDocument["frameTimes"],
): ModelClip[] {
  return file.part("animations", DAMAGED).animations!.map(({ name, channels, samplers }, i) => {
    const tracks = new Map<ModelNode, Partial<Record<NodePath, () => Keys>>>();
    for (const { sampler, target: { node: index, path } } of channels) {
      const node = nodes.get(index!), { input, output, interpolation = "LINEAR" } = samplers[sampler];
      const read = (): Keys => {
        const accessors = new AccessorReader(file, DAMAGED), size = path === "rotation" ? 4 : 3;
        return {
          times: accessors.times(input, path),
          values: accessors.floats(output, size, path),
          size,
          interpolation,
        };
      };
      if (node) tracks.set(node, { ...tracks.get(node), [path]: read });
    }
    return { name: name!, times: frameTimes[i], tracks };
  });
}

/** Reads all the job's frames. `format` is the name that messages give. */
export async function animatedModel(job: WriterJob, format: string, guard: FrameGuard): Promise<AnimatedModel> {
  const characters = new Map([...job.characters].map(([name, character]) => [name, atRest(character)]));
  /** The rigs that a scene's root has placed, and those that have been seen without one. */
  const placed = new Set<string>(), unplaced = new Set<string>();
  // Root motion stays in the rig's own space, unlike a scene's root.
  const { rootMotion } = job.source.header;
  async function* watched(batches: Batches): AsyncGenerator<readonly SolvedFrame[]> {
    for await (const frames of batches) {
      for (const frame of frames) {
        guard(frame);
        for (const { rig = job.source.header.rig, scene } of frame.poses) {
          (scene?.root && !rootMotion ? placed : unplaced).add(rig);
        }
      }
      yield frames;
    }
  }
  const more = job.more.map((clip) => ({ ...clip, batches: watched(clip.batches) }));
  const { gltf, frameTimes } = await animatedDocument(
    { ...job, characters, batches: watched(job.batches), more },
    format,
  );
  const file = gltf.toFile(), nodes = nodesOf(gltf.json);
  const tPosesOf = (names: Set<string>): TPose[] =>
    [...names].flatMap((name) => characters.get(name)?.rig ?? []).map((rig) => new TPose(rig));
  const facings = tPosesOf(placed).length > 0 ? [] : tPosesOf(unplaced).map(({ facing }) => facing);
  const facesBack = facings.length > 0 && facings.every((facing) => facing === quat.HALF_TURN_Y);
  return { file, nodes, clips: clipsOf(file, nodes, frameTimes), facesBack };
}
