// Poses between two frames, for resampling.
import { FITTED_ROTATIONS, POSE_ROTATIONS } from "../kernels/layout.ts";
import * as vec3 from "../math/vec3.ts";
import type { TranslationDriver } from "../rig/drive/translations.ts";
import type { SceneFields } from "./document.ts";
import type { FrameBlend } from "./resampler.ts";
import type { SolvedFrame, SolvedPose } from "./solved.ts";
import { blendSources } from "../solve/source-tap.ts";

/** Plain numbers up to `rotations`, and quaternions from there. */
function mix(from: Float32Array, to: Float32Array, rotations: number, t: number): Float32Array {
  const values = new Float32Array(from.length);
  for (let at = 0; at < values.length; at += 4) {
    let dot = 0, size = 0;
    for (let c = at; c < at + 4; c++) dot += from[c] * to[c];
    const isRotation = at >= rotations, share = isRotation && dot < 0 ? -t : t;
    for (let c = at; c < at + 4; c++) size += (values[c] = from[c] * (1 - t) + to[c] * share) ** 2;
    if (isRotation) { for (let c = at; c < at + 4; c++) values[c] /= Math.sqrt(size) || 1; }
  }
  return values;
}

function blendFloats(a: SolvedPose, b: SolvedPose, field: "values" | "normalized", t: number): Float32Array {
  const [from, to] = [a, b].map((pose) => pose[field]!.subarray(pose.at, pose.at + FITTED_ROTATIONS + 4 * a.bones));
  return mix(from, to, FITTED_ROTATIONS, t);
}

type DriverOf = (pose: SolvedPose) => TranslationDriver | undefined;

function blendTranslations({ scene }: SolvedPose, other: SolvedPose, t: number): SceneFields {
  const blended = Object.entries(scene!.translations!)
    .map(([entry, from]) => [entry, vec3.lerp(from, other.scene!.translations![+entry], t)]);
  return { ...scene, translations: Object.fromEntries(blended) };
}

function blend(a: SolvedPose, b: SolvedPose, t: number, driver: TranslationDriver | undefined): SolvedPose {
  const values = blendFloats(a, b, "values", t);
  return {
    ...a,
    values,
    // A loose foot goes round with its shin, so it is placed afresh: a straight line would cut the corner.
    ...driver && { scene: driver.isRepeatable ? driver.place(values, 0) : blendTranslations(a, b, t) },
    normalized: a.normalized && blendFloats(a, b, "normalized", t),
    neutral: a.neutral && mix(a.neutral, b.neutral!, POSE_ROTATIONS, t),
    at: 0,
    source: a.source && b.source && blendSources(a.source, b.source, t),
  };
}

export const poseBlend = (driverOf: DriverOf): FrameBlend<SolvedFrame> => ({
  empty: (time) => ({ time, poses: [] }),
  mix: (near, far, share, time) => ({
    time,
    poses: near.poses.map((pose) => {
      const other = far.poses.find(({ id, rig, bones }) => id === pose.id && rig === pose.rig && bones === pose.bones);
      return other ? blend(pose, other, share, driverOf(pose)) : pose;
    }),
  }),
});
