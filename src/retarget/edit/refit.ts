// Edited keys back onto the rig.
import { BLOCK_ROWS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import { groupBy } from "../../math/group.ts";
import { type Placement, rotationOf } from "../../pose/placement.ts";
import type { Normalization } from "../../rig/normalized.ts";
import type { SpaceMap } from "../../rig/space.ts";
import type { Root } from "../document.ts";
import type { Fitter } from "../fitter.ts";
import { loadNeutral } from "../neutral.ts";
import type { SolvedFrame, SolvedPose } from "../solved.ts";
import type { Key, KeyFrame } from "./key.ts";

export interface Refit {
  /** As `SolvedPose.rig`. */
  readonly rig: string | undefined;
  readonly fitter: Fitter;
  /** From the model's file to the document. */
  readonly space: SpaceMap;
  readonly normalization: Normalization | undefined;
  /** The poses were not adapted. */
  readonly isRaw: boolean;
}

function modelRoot(root: Placement, { fitter: { plan: { tPose } }, space }: Refit): Root {
  const position = quat.rotate(tPose.facing, [root.x * tPose.legLength, 0, root.z * tPose.legLength]);
  return { position: space.position(position), rotation: space.rotation(rotationOf(root)) };
}

function posesOf(keys: readonly Key[], refit: Refit): SolvedPose[] {
  const { rig, fitter, normalization, isRaw } = refit, { plan, stride } = fitter;
  const fitted = fitter.allocate(keys.length, normalization), { values } = fitted;
  for (let first = 0; first < keys.length; first += BLOCK_ROWS) {
    const block = keys.slice(first, first + BLOCK_ROWS), buffers = fitter.kernels.buffers();
    block.forEach(({ row }, i) => loadNeutral(row, buffers, i));
    const contacts = isRaw ? "raw" : "none";
    fitter.fit(
      { rows: buffers.poses, first: 0, count: block.length, contacts, fingers: "rotations" },
      {},
      fitted,
      first * stride,
    );
  }
  return keys.map(({ id, root, values: named }, i) => {
    const at = stride * i, offsets = plan.translationDriver?.place(values, at);
    const scene = (root || named || offsets) && { root: root && modelRoot(root, refit), values: named, ...offsets };
    return { id, rig, values, at, bones: plan.animated.length, normalized: fitted.normalized?.values, scene };
  });
}

/** `refitOf` gives the same value for all who wear one rig. */
export function refitted(frames: readonly KeyFrame[], refitOf: (id: string) => Refit): SolvedFrame[] {
  const poses = new Map<Key, SolvedPose>();
  for (const [refit, keys] of groupBy(frames.flatMap(({ keys }) => keys), ({ id }) => refitOf(id))) {
    posesOf(keys, refit).forEach((pose, i) => poses.set(keys[i], pose));
  }
  return frames.map(({ time, keys }) => ({ time, poses: keys.map((key) => poses.get(key)!) }));
}
