// The one fitter: it adapts neutral poses to a body, then fits them to that body's skeleton. Recordings, clips, scenes
// and stages all end here.
import { LOCK_LENGTH } from "../kernels/feet-layout.ts";
import { CORRECTIONS_LENGTH } from "../kernels/arms-layout.ts";
import type { Kernels } from "../kernels/kernels.ts";
import { FITTED_ROTATIONS, PLAN_COUNTS } from "../kernels/layout.ts";
import type { Travel } from "../motion/travel.ts";
import { inKernels, type PoseRows } from "../pose/chunk.ts";
import type { Binding } from "../rig/binding.ts";
import { builtInRig } from "../rig/built-in.ts";
import type { Normalization } from "../rig/normalized.ts";
import { type Plan, planFor } from "../rig/plan.ts";
import type { Proportions } from "../rig/proportions.ts";
import { volumeTable } from "../rig/volume-table.ts";
import { straightenLimbs } from "./stiff-limbs.ts";

/** One character, as far as it differs from others who have the same rig. */
export interface Body {
  /** Without them, the rig's own. */
  readonly proportions?: Proportions;
  /** Keeps the wrists where the rig's own proportions would have them. */
  readonly keepsHands?: boolean;
  /** Its hands keep their contacts, and its arms stay outside it. */
  readonly keepsContacts?: boolean;
  /** For capture: how its arms were last corrected, from `newCorrections`. */
  readonly corrections?: Float32Array;
  /** Where its feet are locked, from `newLocks`. Only `sensed` contacts need them, and change them. */
  readonly locks?: Float32Array;
  /** For capture that is to stay in place. */
  readonly travel?: Travel;
}

/** Room for fitted poses, each `stride` floats: the hips' translation, padding, and a quaternion for each animated node. */
export interface FittedPoses {
  readonly values: Float32Array;
  /** On request: the same poses on one of the rig's normalized skeletons, at the same offsets. They have the bones alone. */
  readonly normalized?: { readonly kind: Normalization; readonly values: Float32Array };
}

let reference: Plan | undefined;

/** A neutral pose means what it shows on the mannequin, who has an ordinary adult's build. */
const referencePlan = (): Plan => reference ??= planFor(builtInRig("mannequin")!, "gltf");

export const newLocks = (): Float32Array => new Float32Array(LOCK_LENGTH);
/** The identity for every bone: the last four floats of each sixteen are the w of four quaternions. */
export const newCorrections = (): Float32Array => new Float32Array(CORRECTIONS_LENGTH).map((_, i) => +(i % 16 >= 12));

export class Fitter {
  readonly stride: number;
  /** Of a pose as the kernels write it, with the humanoid bones alone. */
  readonly #kernelStride: number;

  constructor(readonly kernels: Kernels, readonly plan: Plan) {
    this.stride = FITTED_ROTATIONS + 4 * plan.animated.length;
    this.#kernelStride = FITTED_ROTATIONS + 4 * (plan.floats[PLAN_COUNTS] + plan.floats[PLAN_COUNTS + 1]);
  }

  allocate(poses: number, kind?: Normalization): FittedPoses {
    const values = new Float32Array(poses * this.stride);
    return { values, normalized: kind && { kind, values: new Float32Array(values.length) } };
  }

  /** Changes the poses so that their contacts hold on this body. They stay poses of the neutral humanoid. */
  adapt(poses: PoseRows, body: Body = {}): void {
    const { proportions = this.plan.proportions, keepsHands = false, locks } = body;
    const { kernels, plan } = this, buffers = kernels.buffers(), { contacts } = poses;
    const movesHands = keepsHands && proportions !== plan.proportions;
    buffers.proportions.set(proportions.floats);
    if (contacts === "sensed") {
      buffers.locks.set(locks!);
      inKernels(kernels, poses, kernels.plant);
      locks!.set(buffers.locks);
    } else if (contacts === "goals" || movesHands) {
      if (movesHands) buffers.reference.set(plan.proportions.floats);
      kernels.reachGoals(poses.first, poses.count, movesHands);
    }
    body.travel?.takeOut(poses, proportions);
    if (body.keepsContacts) this.#keepContacts(poses, proportions, body.corrections);
  }

  #keepContacts(poses: PoseRows, proportions: Proportions, corrections: Float32Array | undefined): void {
    const { kernels } = this, buffers = kernels.buffers(), source = referencePlan();
    // An arm that cannot bend has to be kept clear of the body as a straight one.
    if (this.plan.stiffLimbs) straightenLimbs(poses, proportions, this.plan.stiffLimbs);
    buffers.reference.set(source.proportions.floats);
    buffers.referenceShape.set(volumeTable(source, source.proportions));
    buffers.shape.set(volumeTable(this.plan, proportions));
    if (corrections) buffers.corrections.set(corrections);
    inKernels(kernels, poses, (first, count) => kernels.keepContacts(first, count, corrections !== undefined));
    corrections?.set(buffers.corrections);
  }

  /**
   * Adapts poses that are in the kernels' buffer, and writes them to `out` from the float `at` on. If the plan has a
   * `translationDriver`, that gives the rest of each pose.
   */
  fit(poses: PoseRows, body: Body, out: FittedPoses, at: number): void {
    this.adapt(poses, body);
    const { stiffLimbs, rotationDriver, proportions } = this.plan;
    if (stiffLimbs) straightenLimbs(poses, body.proportions ?? proportions, stiffLimbs);
    this.#write(poses, this.plan, out.values, at);
    for (let row = 0; rotationDriver && row < poses.count; row++) {
      rotationDriver.drive(out.values, at + row * this.stride);
    }
    if (out.normalized) this.#write(poses, this.plan.normalized(out.normalized.kind), out.normalized.values, at);
  }

  #write({ first, count, contacts, fingers }: PoseRows, binding: Binding, out: Float32Array, at: number): void {
    const { kernels } = this, { plan, hands, fitted } = kernels.buffers();
    plan.set(binding.floats);
    kernels.fit(first, count, contacts !== "raw");
    if (fingers === "rotations" && this.plan.fingers.length > 0) {
      hands.set(binding.hands);
      kernels.fitFingers(first, count);
    }
    const { stride } = this, length = this.#kernelStride;
    if (length === stride) return out.set(fitted.subarray(0, count * stride), at);
    for (let row = 0; row < count; row++) out.set(fitted.subarray(row * length, (row + 1) * length), at + row * stride);
  }
}
