// A whole clip from one skeleton onto another, from keys on the source's nodes to keys on the target's.
// We normalize the source, find its contacts, plant the feet and fit. `SkeletonUtils.retargetClip` copies rotations.
import { AnimationClip, QuaternionKeyframeTrack, VectorKeyframeTrack } from "three";
import { retargetClip } from "three/addons/utils/SkeletonUtils.js";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import { atOwnRate, buildClips } from "../motion/clips/build.ts";
import type { Channel, NodePath } from "../motion/clips/channel.ts";
import { ClipSource } from "../motion/clips/nodes.ts";
import { ClipRetargeter } from "../retarget/clip-retargeter.ts";
import { resolveOptions } from "../retarget/options.ts";
import { Retargeter } from "../retarget/retargeter.ts";
import type { SolvedFrame } from "../retarget/solved.ts";
import { builtInRig } from "../rig/built-in.ts";
import type { Rig } from "../rig/rig.ts";
import { animatedBones, describeRig } from "../rig/skeleton.ts";
import type { BenchCase, BenchEntry } from "./case.ts";
import { skinnedMeshOf } from "./three-mesh.ts";
import { fingerless, RATE, simulatedTake, withoutSigns } from "./workload.ts";

/** IK magnifies float32 rounding; this is 0.1°. */
const TOLERANCE = 1e-3;

/** The simulated take as an animation of the rig's nodes: the hips' translation, then each bone's rotation. */
function channelsOn(rig: Rig, items: number): Channel[] {
  const retargeter = new Retargeter(rig), frames = [...retargeter.push(simulatedTake()), ...retargeter.finish()];
  const times = Float32Array.from({ length: items }, (_, frame) => frame / RATE);
  const channel = (node: number, path: NodePath, from: number, size: number): Channel => {
    const values = Float32Array.from({ length: size * items }, (_, i) => {
      const [pose] = frames[Math.floor(i / size)].poses;
      return pose.values[pose.at + from + i % size];
    });
    return { node, path, size, times, values, interpolation: "LINEAR" };
  };
  return [
    channel(rig.bones.hips!, "translation", 0, 3),
    ...animatedBones(rig).map((bone, slot) => channel(rig.bones[bone]!, "rotation", FITTED_ROTATIONS + 4 * slot, 4)),
  ];
}

function ours(backend: "wasm" | "js", rig: Rig, channels: readonly Channel[]): BenchEntry {
  const source = new ClipSource(rig, backend),
    space = source.restSpace(),
    settings = resolveOptions({ backend });
  let blocks: SolvedFrame[][] = [];
  return {
    run(): void {
      const [clip] = buildClips([atOwnRate(source.motion("take", channels, space))]);
      blocks = [...new ClipRetargeter(rig, settings).frames(clip, "take")];
    },
    result: () => withoutSigns(Float32Array.from(blocks.flatMap(([{ poses }]) => [...poses[0].values]))),
    tolerance: TOLERANCE,
  };
}

function three(rig: Rig, channels: readonly Channel[]): BenchEntry {
  const description = describeRig(rig, "gltf"), [source, target] = [0, 1].map(() => skinnedMeshOf(description));
  const bones = animatedBones(rig), names = bones.map((bone) => rig.nodes[rig.bones[bone]!].name);
  const tracks = channels.map(({ node, path, times, values }) =>
    path === "rotation"
      ? new QuaternionKeyframeTrack(`.bones[${rig.nodes[node].name}].quaternion`, times, values)
      : new VectorKeyframeTrack(`.bones[${rig.nodes[node].name}].position`, times, values)
  );
  const clip = new AnimationClip("take", -1, tracks), stride = FITTED_ROTATIONS + 4 * bones.length;
  const options = { hip: names[0], names: Object.fromEntries(names.map((name) => [name, name])) };
  let made = clip;
  return {
    run: () => void (made = retargetClip(target, source, clip, options)),
    result(): Float32Array {
      const out = new Float32Array(stride * made.tracks[0].times.length);
      names.forEach((name, slot) => {
        const { values } = made.tracks.find((track) => track.name === `.bones[${name}].quaternion`)!;
        values.forEach((value, i) => out[(i >> 2) * stride + FITTED_ROTATIONS + 4 * slot + (i & 3)] = value);
      });
      return withoutSigns(out);
    },
    tolerance: TOLERANCE,
    // It plants nothing, so its legs and the hips' place differ from ours.
    differsAt: (i) =>
      i % stride < FITTED_ROTATIONS || /Leg|Foot|Toes/.test(bones[(i % stride - FITTED_ROTATIONS) >> 2]),
  };
}

function caseOn(name: string, bones: number, rigOf: () => Rig): BenchCase {
  return {
    name,
    about:
      `A clip's frame of ${bones} bones is retargeted, with planted feet and a solid body. three.js only copies it.`,
    sizes: [1024],
    prepare(items) {
      const rig = rigOf(), channels = channelsOn(rig, items);
      return { wasm: ours("wasm", rig, channels), js: ours("js", rig, channels), three: three(rig, channels) };
    },
  };
}

/** All 52 bones, as a game's clips have; and the 22 without fingers, where finding contacts weighs most. */
export const clipCase: BenchCase = caseOn("clip", 52, () => builtInRig("mannequin")!);
export const bodyClipCase: BenchCase = caseOn("body-clip", 22, () => fingerless("mannequin"));
