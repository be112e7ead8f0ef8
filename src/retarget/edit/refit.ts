// Edited keys back onto the rig.
import { BLOCK_ROWS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import { type Placement, rotationOf } from "../../pose/placement.ts";
import type { Normalization } from "../../rig/normalized.ts";
import type { SpaceMap } from "../../rig/skeleton.ts";
import type { Root } from "../document.ts";
import type { Fitter } from "../fitter.ts";
import { loadNeutral } from "../neutral.ts";
import type { SolvedFrame, SolvedPose } from "../solved.ts";
import type { KeyFrame } from "./key.ts";

export interface Refit {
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

export function refitted(frames: readonly KeyFrame[], refit: Refit): SolvedFrame[] {
  const { fitter, normalization, isRaw } = refit, { plan, stride } = fitter, keys = frames.flatMap(({ keys }) => keys);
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
  let next = 0;
  return frames.map(({ time, keys }) => ({
    time,
    poses: keys.map(({ id, root, values: named }): SolvedPose => {
      const at = stride * next++, offsets = plan.translationDriver?.place(values, at);
      const scene = (root || named || offsets) && { root: root && modelRoot(root, refit), values: named, ...offsets };
      const normalized = fitted.normalized?.values;
      return { id, rig: undefined, values, at, bones: plan.animated.length, normalized, scene };
    }),
  }));
}
