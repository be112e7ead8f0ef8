// Humanoid motion from glTF, GLB, VRM and VRMA files.
import * as z from "zod";
import { parseOrRefuse } from "../../errors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import { clamp } from "../../math/scalar.ts";
import { readGltfRig } from "../../rig/read/gltf.ts";
import { type Channel, type Keys, lastTime, sampleKeys, timesOf } from "./channel.ts";
import { MAX_VALUES } from "./clip.ts";
import { component, readAnimations } from "./gltf-animations.ts";
import { invalidClip, type Motion, motionOf, type Samples } from "./motion.ts";
import type { ClipSource, ClipSpace } from "./nodes.ts";
import { withSavedPose } from "./saved-pose.ts";

const expressionsSchema = z.record(z.string(), z.object({ node: z.int() })).default({});

const vrmaSchema = z.object({
  animations: z.array(z.unknown()).default([]),
  extensions: z.object({
    VRMC_vrm_animation: z.object({
      humanoid: z.unknown().optional(),
      expressions: z.object({ preset: expressionsSchema, custom: expressionsSchema }).prefault({}),
    }).optional(),
  }).default({}),
});

/** A face rig has hundreds of morph targets, and a clip keys them all. Those that stay at 0 are dropped first. */
function fewEnough(weights: ReadonlyMap<string, Keys>): [string, Keys][] {
  const all = [...weights];
  return all.length <= MAX_VALUES
    ? all
    : all.filter(([, { values }]) => Array.from(values).some((value) => value !== 0));
}

/**
 * `findSource` is not called for a VRMA of expressions alone. A VRMA's animation is named after its file, `stem`.
 * Without `spaceOf`, the motion happens where the skeleton rests.
 */
export function gltfMotions(
  file: GltfFile,
  findSource: () => ClipSource,
  stem: string,
  spaceOf?: (channels: readonly Channel[]) => ClipSpace,
): Motion[] {
  const { animations, extensions } = parseOrRefuse(vrmaSchema, file.json, "invalid-clip", "glTF field");
  if (animations.length === 0) {
    throw invalidClip("The file looks like a model, and has no animations: export it with them, or use it as a rig.");
  }
  const vrma = extensions.VRMC_vrm_animation, source = vrma && !vrma.humanoid ? undefined : findSource();
  const { nodes } = readGltfRig(file), rigPlaces = new Map(source?.rig.nodes.map(({ node }, place) => [node, place]));
  const expressions = Object.entries({ ...vrma?.expressions.custom, ...vrma?.expressions.preset });

  return readAnimations(file, nodes, stem).map((animation) => {
    const name = vrma && animations.length === 1 ? stem : animation.name,
      values = new Map(fewEnough(animation.weights));
    for (const [expression, { node }] of expressions) {
      const keys = animation.channels.find((keys) => nodes[keys.node].node === node && keys.path === "translation");
      if (keys) values.set(expression, component(keys, 0));
    }
    const onRig = animation.channels.flatMap((channel) => {
      const node = rigPlaces.get(nodes[channel.node].node);
      return node === undefined ? [] : [{ ...channel, node }];
    });
    const channels = withSavedPose(source?.rig.nodes ?? [], onRig);
    const body = source?.motion(name, channels, spaceOf?.(channels) ?? source.restSpace()) ??
      motionOf({ name, duration: 0, at: () => ({ rotations: {} }) });
    const sampleValue = (keys: Keys, times: Float64Array): Float32Array =>
      Float32Array.from(times, (time) => vrma ? clamp(sampleKeys(keys, time)[0], 0, 1) : sampleKeys(keys, time)[0]);
    return {
      ...body,
      duration: lastTime([...animation.channels, ...animation.weights.values()]),
      times: timesOf([{ times: body.times ?? [] }, ...values.values()]),
      linear: false,
      sample: (times): Samples => ({
        ...body.sample(times),
        values: new Map([...values].map(([value, keys]) => [value, sampleValue(keys, times)])),
      }),
    };
  });
}
