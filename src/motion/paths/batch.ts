// The roots of all who follow paths, from one call of the spline kernel a frame. The kernel is given only the leg that
// each is on, so its memory does not grow with a path's length, and its float32 is as exact at any point of one.
import { prepareSpline } from "../../kernels/spline-prepare.ts";
import { wasmSplineKernels } from "../../kernels/spline-wasm.ts";
import { evaluateSplines, type Spline, type SplinesKernel } from "../../kernels/twins/spline.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Steps } from "../../steps.ts";
import { type Mover, RootState } from "../mover.ts";
import { lastAtMost } from "./arc-length-table.ts";
import type { PathFollower } from "./follow.ts";

/** Metres. On a longer leg, float32 could be out by more than 0.01 mm. */
const MAX_LEG = 64;
/** Metres. This near one of its points a path may have a corner or a stop, whose facing is that of the way in. */
const POINT_MARGIN = 1e-3;

interface Member {
  readonly follower: PathFollower;
  /** Seconds by which its path is put off. */
  readonly delay: number;
  readonly root: RootState;
  /** The leg that it was last on, made ready for the kernel. */
  leg?: { readonly index: number; readonly spline: Spline };
}

export class PathBatch {
  readonly #evaluate: SplinesKernel;
  readonly #members = new Map<Mover, Member>();

  constructor(backend: "wasm" | "js") {
    this.#evaluate = backend === "wasm" && wasmSplineKernels()?.evaluateSplines || evaluateSplines;
  }

  add(follower: PathFollower, delay: number): void {
    this.#members.set(follower, { follower, delay, root: new RootState() });
  }

  /** A member's root at the last `locate`. */
  rootOf(mover: Mover): Pick<RootState, "present" | "position" | "rotation"> | undefined {
    return this.#members.get(mover)?.root;
  }

  /** Those for whom the kernel's point and tangent would not do are asked one by one. */
  *locate(time: number): Steps<void> {
    const batched: Member[] = [], distances: number[] = [];
    for (const member of this.#members.values()) {
      const { follower, delay, root } = member, { table } = follower;
      const along = follower.plainArcLengthAt(time - delay) ?? 0, leg = table.legAt(lastAtMost(table.distances, along));
      const behind = along - table.distances[leg], ahead = table.distances[leg + 1] - along;
      if (Math.min(behind, ahead) < POINT_MARGIN || behind + ahead > MAX_LEG) follower.at(time - delay, root);
      else {
        batched.push(member);
        distances.push(behind);
        if (member.leg?.index === leg) continue;
        member.leg = { index: leg, spline: prepareSpline([table.cubicOf(leg)]) };
      }
      yield;
    }
    if (batched.length === 0) return;

    const splines = batched.map(({ leg }) => leg!.spline);
    const offsets = new Float32Array(3 * splines.length), tangents = new Float32Array(offsets.length);
    this.#evaluate(splines, Float32Array.from(distances), offsets, tangents);
    batched.forEach(({ follower, delay, root }, i) => {
      root.position.set(vec3.add(splines[i].origin, vec3.read(offsets, 3 * i)));
      follower.writeRotation(time - delay, vec3.read(tangents, 3 * i), root.rotation);
    });
  }
}
