// Keeps the arms outside the body and each other. A probe that is inside asks for the least turn of the shoulder and
// bend of the elbow that would bring it out, so an elbow never leaves its hinge.
import { clamp } from "../../math/scalar.ts";
import * as A from "../arms-layout.ts";
import * as T from "../arms-tuning.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import { dot, max, min, premultiply, TINY } from "./arithmetic.ts";
import {
  type ArmWork,
  BODY_PROBE_COUNT,
  CROSSING,
  DEPTHS,
  ELBOW,
  lengthAt,
  MEETING,
  normalizeAt,
  NORMALS,
  PALM,
  PROBE_COUNT,
  PROBES,
  RESTING,
  RESTS,
  SOURCE_PROBES,
  U,
  V,
  W,
  WRIST,
} from "./arm-work.ts";
import { LIMB_HINGE, LIMB_LOWER, LIMB_ROOT, LIMB_STRIDE, LIMB_UPPER } from "./limbs.ts";
import { useBendPlane } from "./reach.ts";
import { boneAt } from "./segments.ts";
import { distanceTo, localize, rotateAt, volumeBone, VOLUMES } from "./volumes.ts";

const { HEAD_VOLUME, SHAPE_PROBES } = A;
const { END, LOWER, SIZE_LOWER, SIZE_UPPER, UPPER } = L;
const {
  AXIAL_SHARE,
  CLEARANCE_MARGIN,
  CLEARANCE_SLACK,
  ELBOW_SHARE,
  FOLDED_BEND,
  MAX_PUSH,
  MIN_LEVER,
  PARALLEL,
  PUSH_DECAY,
  SQUEEZE,
} = T;

/** How far to push. The first round eases in: `depth` where it is past the margin, 0 well outside, a parabola between. */
function eased(depth: number, isFirst: boolean): number {
  if (!isFirst) return max(depth - CLEARANCE_SLACK, 0);
  const within = clamp(depth + CLEARANCE_MARGIN, 0, 2 * CLEARANCE_MARGIN);
  return within * within / (4 * CLEARANCE_MARGIN) + max(depth - CLEARANCE_MARGIN, 0);
}

/** Notes that a probe is `depth` inside something, whose way out is the unit vector at V. */
function press(values: Float64Array, probe: number, depth: number): void {
  values[DEPTHS + probe] = max(values[DEPTHS + probe], depth);
  for (let c = 0; c < 3; c++) values[NORMALS + 3 * probe + c] += depth * depth * values[V + c];
}

/** Near the surface the way out is the nearest. Deeper in, it is toward the side on which the source has that probe. */
function pressByBody({ poses, shape }: Buffers, pose: number, probe: number, work: ArmWork, isFirst: boolean): void {
  const { values, centres, sourceCentres } = work;
  const thickness = shape[SHAPE_PROBES + probe] * (probe < 4 ? 1 - SQUEEZE * values[MEETING] : 1);
  for (const volume of VOLUMES) {
    localize(poses, pose, centres, volume, values, PROBES + 3 * probe, U);
    const depth = eased(thickness - distanceTo(shape, volume, values, U, V), isFirst);
    if (depth === 0) continue;
    localize(poses, pose, sourceCentres, volume, values, SOURCE_PROBES + 3 * probe, W);
    if (volume !== HEAD_VOLUME) values[W + 1] *= AXIAL_SHARE;
    normalizeAt(values, W);
    for (let c = 0; c < 3; c++) values[V + c] += depth * values[W + c];
    normalizeAt(values, V);
    rotateAt(poses, volumeBone(pose, volume), 1, values, V);
    press(values, probe, depth);
  }
}

/** Places a side's probes against the other forearm. The source's are as far along its own arm. */
function placeCrossing(values: Float64Array, side: number): void {
  const own = PROBES + ELBOW + 3 * side, other = PROBES + ELBOW + 3 * (1 - side);
  let a = TINY, b = 0, c = 0, e = TINY, f = 0;
  for (let i = 0; i < 3; i++) {
    const u = values[own + WRIST + i] - values[own + i], v = values[other + WRIST + i] - values[other + i];
    const between = values[own + i] - values[other + i];
    a += u * u, b += u * v, c += u * between, e += v * v, f += v * between;
  }
  // The nearest points of two segments, as in Ericson's Real-Time Collision Detection, 5.1.9.
  const onLine = clamp((b * f - c * e + PARALLEL * a * e / 2) / (a * e * (1 + PARALLEL) - b * b), 0, 1);
  const along = clamp((b * clamp((b * onLine + f) / e, 0, 1) - c) / a, 0, 1);
  for (let at = 3 * side; at < RESTS; at += SOURCE_PROBES) {
    for (let i = at; i < at + 3; i++) {
      values[i + CROSSING] = values[i + ELBOW] + along * (values[i + WRIST] - values[i + ELBOW]);
      values[i + CROSSING + 6] = values[i + PALM];
    }
  }
}

/** Writes to `to` the way to a probe from the nearest point of the other forearm. */
function fromOtherForearm(values: Float64Array, probes: number, probe: number, to: number): void {
  const elbow = probes + ELBOW + 3 * (1 - (probe & 1)), wrist = elbow + WRIST, at = probes + 3 * probe;
  let along = 0, square = TINY;
  for (let c = 0; c < 3; c++) {
    along += (values[at + c] - values[elbow + c]) * (values[wrist + c] - values[elbow + c]);
    square += (values[wrist + c] - values[elbow + c]) ** 2;
  }
  const t = clamp(along / square, 0, 1);
  for (let c = 0; c < 3; c++) {
    values[to + c] = values[at + c] - values[elbow + c] - t * (values[wrist + c] - values[elbow + c]);
  }
}

/** Each arm gives way by half. Hands that meet are left to that, and a probe on the forearm's very axis has no side. */
function pressByOtherArm({ shape }: Buffers, probe: number, { values }: ArmWork, isFirst: boolean): void {
  fromOtherForearm(values, PROBES, probe, V);
  const distance = lengthAt(values, V);
  const thickness = shape[SHAPE_PROBES + probe] + shape[SHAPE_PROBES + 1 - (probe & 1)];
  const depth = eased(thickness - distance, isFirst) * (1 - values[MEETING]) / 2;
  if (depth === 0) return;
  fromOtherForearm(values, SOURCE_PROBES, probe, W);
  for (let c = 0; c < 3; c++) values[V + c] += values[W + c];
  const sure = min(lengthAt(values, V) / thickness, 1);
  normalizeAt(values, V);
  press(values, probe, sure * depth);
}

/** Follows a bone's rotation with a small one: its axis times its angle. */
function nudge(poses: Float32Array, bone: number, x: number, y: number, z: number): void {
  const k = 1 / Math.sqrt(4 + x * x + y * y + z * z);
  premultiply(poses, bone, k * x, k * y, k * z, 2 * k);
}

/** One damped least-squares step for each probe. The one that asks for most has most of the say. */
function pushArm({ poses, proportions }: Buffers, pose: number, side: number, work: ArmWork, round: number): void {
  const { limbs, values } = work,
    damping = (MIN_LEVER * (proportions[SIZE_UPPER + side] + proportions[SIZE_LOWER + side])) ** 2;
  const limb = side * LIMB_STRIDE, root = limb + LIMB_ROOT, elbow = PROBES + ELBOW + 3 * side;
  useBendPlane(limbs, limb);
  const hx = limbs[limb + LIMB_HINGE], hy = limbs[limb + LIMB_HINGE + 1], hz = limbs[limb + LIMB_HINGE + 2];
  let x = 0, y = 0, z = 0, bend = 0, total = TINY;
  for (let probe = side; probe < PROBE_COUNT; probe += 2) {
    const depth = values[DEPTHS + probe], at = PROBES + 3 * probe, normal = NORMALS + 3 * probe;
    if (depth === 0) continue;
    // Pushes that cancel each other leave a short normal, and so a small step.
    const size = lengthAt(values, normal);
    const per = 1 / (max(size, depth * depth) + TINY),
      nx = per * values[normal],
      ny = per * values[normal + 1],
      nz = per * values[normal + 2];
    const rx = values[at] - limbs[root], ry = values[at + 1] - limbs[root + 1], rz = values[at + 2] - limbs[root + 2];
    const ex = values[at] - values[elbow],
      ey = values[at + 1] - values[elbow + 1],
      ez = values[at + 2] - values[elbow + 2];
    const jx = ry * nz - rz * ny, jy = rz * nx - rx * nz, jz = rx * ny - ry * nx;
    const flex = ELBOW_SHARE * dot(hx, hy, hz, ey * nz - ez * ny, ez * nx - ex * nz, ex * ny - ey * nx);
    const step = depth / (jx * jx + jy * jy + jz * jz + flex * flex + damping), say = depth * step;
    x += say * step * jx, y += say * step * jy, z += say * step * jz, bend += say * step * flex * ELBOW_SHARE;
    total += say;
  }
  const angle = Math.sqrt(x * x + y * y + z * z + bend * bend),
    k = 1 / max(total, angle / (MAX_PUSH * PUSH_DECAY ** round));
  x *= k, y *= k, z *= k;

  // An elbow neither straightens past straight nor folds past flat.
  const ux = limbs[limb + LIMB_UPPER], uy = limbs[limb + LIMB_UPPER + 1], uz = limbs[limb + LIMB_UPPER + 2];
  const lx = limbs[limb + LIMB_LOWER], ly = limbs[limb + LIMB_LOWER + 1], lz = limbs[limb + LIMB_LOWER + 2];
  const straight = dot(ux, uy, uz, lx, ly, lz);
  bend = clamp(bend * k, min(straight - 1, 0), max(straight - FOLDED_BEND, 0));
  const free = 1 - max(values[RESTING + side], values[MEETING]), lower = boneAt(pose, LOWER, side);
  nudge(poses, lower, bend * hx, bend * hy, bend * hz);
  nudge(poses, lower, x, y, z);
  nudge(poses, boneAt(pose, UPPER, side), x, y, z);
  // A hand that touches something keeps the way that it faces.
  nudge(poses, boneAt(pose, END, side), free * (x + bend * hx), free * (y + bend * hy), free * (z + bend * hz));
}

/** One round. Says whether it pushed any probe far enough to call for another. */
export function pushArms(buffers: Buffers, pose: number, work: ArmWork, round: number): boolean {
  const { values } = work, isFirst = round === 0;
  values.fill(0, DEPTHS, NORMALS + 3 * PROBE_COUNT);
  for (let side = 0; side < 2; side++) placeCrossing(values, side);
  let deepest = 0;
  for (let probe = 0; probe < PROBE_COUNT; probe++) {
    if (probe < BODY_PROBE_COUNT) pressByBody(buffers, pose, probe, work, isFirst);
    else pressByOtherArm(buffers, probe, work, isFirst);
    deepest = max(deepest, values[DEPTHS + probe]);
  }
  for (let side = 0; deepest > 0 && side < 2; side++) pushArm(buffers, pose, side, work, round);
  return deepest > (isFirst ? CLEARANCE_SLACK : 0);
}
