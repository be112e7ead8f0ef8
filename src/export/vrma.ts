// VRM Animation 1.0: a glTF file of nodes in the VRM T-pose, always facing +Z, and one animation.
import { quote } from "../errors.ts";
import { IDENTITY } from "../math/quat.ts";
import type { HumanBone } from "../pose/humanoid.ts";
import type { NormalizedBone } from "../rig/normalized.ts";
import type { SkeletonNode } from "../rig/skeleton.ts";
import { AnimationBuilder } from "./gltf/animation.ts";
import { GltfBuilder } from "../gltf/builder.ts";
import { gatherNormalized } from "./normalized-takes.ts";
import { reduceKeys } from "./reduce.ts";
import type { Take } from "./take.ts";
import type { ExportedFile, WriterJob } from "./writer.ts";

const EXTENSION = "VRMC_vrm_animation";
const PRESETS = /^(happy|angry|sad|relaxed|surprised|aa|ih|ou|ee|oh|blink|blinkLeft|blinkRight|neutral)$/;
/** The format keeps these for its own gaze control. */
const GAZE = /^look(Up|Down|Left|Right)$/;

/** VRM allows an upper chest only above a chest. */
function vrmName(bone: HumanBone, bones: readonly NormalizedBone[]): HumanBone {
  return bone === "upperChest" && !bones.some((other) => other.bone === "chest") ? "chest" : bone;
}

/** An expression's weight is the X translation of a node of its own. */
function addExpressions(
  gltf: GltfBuilder,
  animation: AnimationBuilder,
  take: Take,
  job: WriterJob,
): object | undefined {
  const nodes = [...take.values].flatMap(([name, weights]): [string, { node: number }][] => {
    if (GAZE.test(name)) {
      job.warn(
        "values-left-out",
        `The VRMA leaves out the value ${quote(name)}: the format does not animate gaze by expressions.`,
      );
      return [];
    }
    const node = gltf.addRoot({ name: `expression_${name}` });
    animation.addWeights(node, take.times, weights);
    return [[name, { node }]];
  });
  if (nodes.length === 0) return undefined;
  return {
    preset: Object.fromEntries(nodes.filter(([name]) => PRESETS.test(name))),
    custom: Object.fromEntries(nodes.filter(([name]) => !PRESETS.test(name))),
  };
}

function vrmaFile(
  take: Take,
  bones: readonly NormalizedBone[],
  duration: number,
  job: WriterJob,
): Iterable<Uint8Array> {
  const gltf = new GltfBuilder(), animation = new AnimationBuilder(gltf, duration, job.name);
  const names = bones.map(({ bone }) => vrmName(bone, bones));
  gltf.addTree(bones.map(({ parent, offset }, i) => ({ parent, node: { name: names[i], translation: [...offset] } })));
  const skeleton = bones.map(({ bone, parent, offset }): SkeletonNode => (
    { name: bone, humanoid: bone, parent, translation: offset, rotation: IDENTITY, scale: [1, 1, 1] }
  ));
  reduceKeys(take, { skeleton, animated: [...bones.keys()] }, job);
  animation.add(names.indexOf("hips"), "translation", take.keysOf(take.hips));
  take.rotations.forEach((track, node) => animation.add(node, "rotation", take.keysOf(track)));

  const humanBones = Object.fromEntries(names.map((name, node) => [name, { node }]));
  const expressions = addExpressions(gltf, animation, take, job);
  gltf.json.extensionsUsed = [EXTENSION];
  gltf.json.extensions = { [EXTENSION]: { specVersion: "1.0", humanoid: { humanBones }, expressions } };
  return gltf.toGlb();
}

export async function writeVrma(job: WriterJob): Promise<ExportedFile[]> {
  const { people, times } = await gatherNormalized(job, "vrma");
  return people.map(({ person, take, bones }) => ({ person, bytes: vrmaFile(take, bones, times.at(-1)!, job) }));
}
