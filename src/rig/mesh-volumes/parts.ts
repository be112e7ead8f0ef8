// Measures the trunk, the head and the limbs on a model's surface. Every box here is placed from the hips bone.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type BodyBone, HUMAN_BONES, type Side, SIDES } from "../../pose/humanoid.ts";
import type { TPose } from "../t-pose.ts";
import { type BodyVolumes, jointOf, midwayBetween, TRUNK_BONES, type Volume } from "../volumes.ts";
import { fitBox } from "./fit-box.ts";
import { outlineIn, type OutlinePoint, RAYS } from "./sections.ts";
import { ACCESSORY, SKINNED, type Surface } from "./surface.ts";

type Parts = BodyVolumes["parts"];

/** Sections from the hip joints to the shoulder joints, and how many more may lie below and above. */
const TRUNK_SECTIONS = 12, BELOW_HIPS = 5, ABOVE_SHOULDERS = 5;
/** How far a box of the trunk reaches into the next, in its radii. The groove left between them is 3% of one deep. */
const OVERLAP = 0.75;
/** How far off the midline a box of the trunk may be, as a share of its half width. */
const LOPSIDED = 0.4;
const LIMB_SECTIONS = [0.12, 0.3, 0.5, 0.7, 0.88];
const HEAD_PLANES = 6;
/** A head is at most this many times as tall as it is wide or deep. What is above that is worn on it. */
const TALLEST_HEAD = 1.6;

/** By index into `HUMAN_BONES`. */
const bonesLike = (pattern: RegExp): boolean[] => HUMAN_BONES.map((bone) => pattern.test(bone));
const pointsOn = (bones: readonly boolean[], outline: readonly OutlinePoint[]): Vec3[] =>
  outline.filter(({ bone }) => bones[bone]).map(({ point }) => point);
const spanOf = (points: readonly Vec3[], axis: number): number =>
  Math.max(...points.map((point) => point[axis])) - Math.min(...points.map((point) => point[axis]));

/** Measures the skin alone. Only where that is no body do rigid meshes count, and after them accessories. */
function onBody<T>(
  { bones, layers }: Surface,
  wanted: readonly boolean[],
  measure: (triangles: Uint32Array) => T | undefined,
): T | undefined {
  const triangles = new Uint32Array(bones.length);
  for (let layer = SKINNED, count = 0; layer <= ACCESSORY; layer++) {
    const before = count;
    for (let i = 0; i < bones.length; i++) if (layers[i] === layer && wanted[bones[i]]) triangles[count++] = i;
    const found = count > before ? measure(triangles.subarray(0, count)) : undefined;
    if (found) return found;
  }
}

interface Section {
  readonly height: number;
  readonly points: readonly Vec3[];
}

/** From the crotch up to the root of the neck, `step` apart. */
function trunkSections(surface: Surface, pose: TPose, step: number): Section[] | undefined {
  const pelvis = midwayBetween(pose, "UpperLeg"), shoulders = midwayBetween(pose, "UpperArm");
  const trunk = bonesLike(/hips|spine|chest|neck|Shoulder/i),
    withThighs = bonesLike(/hips|spine|chest|neck|Shoulder|UpperLeg/i);
  // Thighs and upper arms close the outline where they join it.
  return onBody(surface, bonesLike(/hips|spine|chest|neck|Shoulder|Upper/i), (triangles) => {
    const at = (index: number): Section => {
      const height = pelvis[1] + (index + 0.5) * step;
      const [x, , z] = vec3.lerp(pelvis, shoulders, clamp(index / TRUNK_SECTIONS, 0, 1));
      const outline = outlineIn(surface, triangles, { origin: [x, height, z], u: vec3.X, v: vec3.Z }, 4 * step);
      return { height, points: pointsOn(index >= 0 ? withThighs : trunk, outline) };
    };
    const isSolid = ({ points }: Section): boolean => points.length >= RAYS / 4;
    const sections = Array.from({ length: TRUNK_SECTIONS }, (_, index) => at(index)).filter(isSolid);
    if (sections.length < TRUNK_SECTIONS / 2) return undefined;
    for (let index = -1; index >= -BELOW_HIPS; index--) {
      const section = at(index);
      if (!isSolid(section)) break;
      sections.unshift(section);
    }
    const widest = Math.max(...sections.slice(-3).map(({ points }) => spanOf(points, 0)));
    for (let index = TRUNK_SECTIONS; index < TRUNK_SECTIONS + ABOVE_SHOULDERS; index++) {
      const section = at(index);
      if (!isSolid(section) || spanOf(section.points, 0) < 0.55 * widest) break;
      sections.push(section);
    }
    return sections;
  });
}

function trunkOf(surface: Surface, pose: TPose): Parts {
  const step = (midwayBetween(pose, "UpperArm")[1] - midwayBetween(pose, "UpperLeg")[1]) / TRUNK_SECTIONS;
  const sections = step > 0 ? trunkSections(surface, pose, step) : undefined;
  if (!sections) return {};
  const bottom = sections[0].height - step, top = sections.at(-1)!.height + step;
  const bones = TRUNK_BONES.filter((bone) => pose.has(bone));
  const levels = [bottom, ...bones.slice(1).map((bone) => clamp(jointOf(pose, bone)[1], bottom, top)), top];
  const boxes = bones.map((bone, i) => {
    const from = levels[i], to = Math.max(levels[i + 1], from), middle = (from + to) / 2;
    const away = ({ height }: Section): number => Math.abs(height - middle);
    const points = sections.toSorted((a, b) => away(a) - away(b))
      .filter((section, rank) => rank < 2 || away(section) <= (to - from) / 2).flatMap(({ points }) => points);
    // As a column first, to learn how round it is, and so how long it must be to hide its ends in its neighbours.
    const { radius } = fitBox(points, { axis: 1, low: bottom - 100 * step, high: top + 100 * step });
    const reach = Math.max((to - from) / 2 + OVERLAP * radius, radius, step);
    const low = Math.max(Math.min(middle - reach, top - 2 * radius), bottom);
    const high = Math.min(Math.max(middle + reach, bottom + 2 * radius), top);
    return fitBox(points, { axis: 1, low, high });
  });
  // Markers and gizmos on the bones make no trunk: a trunk is as wide to the left as to the right.
  const midline = midwayBetween(pose, "UpperLeg")[0];
  if (boxes.some(({ centre, half }) => Math.abs(centre[0] - midline) > LOPSIDED * half[0])) return {};
  return Object.fromEntries(bones.map((bone, i) => [bone, boxes[i]]));
}

function headOf(surface: Surface, pose: TPose): Volume | undefined {
  const joint = jointOf(pose, "head"), head = bonesLike(/head/);
  const step = 0.08 * vec3.distance(joint, midwayBetween(pose, "UpperLeg"));
  return onBody(surface, bonesLike(/head|neck/), (triangles) => {
    const around = (origin: Vec3, planes: number): Volume | undefined => {
      const outlines = Array.from({ length: planes }, (_, i) => {
        const angle = Math.PI * (i + 0.5) / planes, u: Vec3 = [Math.cos(angle), 0, Math.sin(angle)];
        return pointsOn(head, outlineIn(surface, triangles, { origin, u, v: vec3.Y }));
      }).filter(({ length }) => length >= RAYS / 2);
      if (outlines.length <= planes / 2) return undefined;
      // The planes all meet at the crown, so a level one gives the face and the temples their due.
      const level = pointsOn(head, outlineIn(surface, triangles, { origin, u: vec3.X, v: vec3.Z }));
      const points = [...outlines.flat(), ...level, ...level], box = fitBox(points);
      const tallest = 2 * TALLEST_HEAD * Math.max(box.half[0], box.half[2]), low = box.centre[1] - box.half[1];
      if (2 * box.half[1] <= tallest) return box;
      return fitBox(points.filter((point) => point[1] < low + tallest), { axis: 1, low, high: low + tallest });
    };
    // The joint may be in the neck or in thin air: climb until the head is all round, then look from its middle.
    for (let i = 1; i <= 6; i++) {
      const first = around(vec3.add(joint, [0, i * step, 0]), 2);
      if (first) return around(first.centre, HEAD_PLANES) ?? first;
    }
  });
}

/** A limb's bone, which lies along an axis from its own joint to that of `end`. */
function limbOf(surface: Surface, pose: TPose, bone: BodyBone, end: BodyBone, joined: RegExp): Volume | undefined {
  const from = jointOf(pose, bone), to = jointOf(pose, end), length = vec3.distance(from, to);
  const axis = bone.endsWith("Arm") ? 0 : 1, u = axis === 0 ? vec3.Y : vec3.X;
  const limb = bonesLike(new RegExp(`^${bone.replace(/Upper|Lower/, "(Upper|Lower)")}|${end}`));
  return onBody(surface, bonesLike(joined).map((isJoined, i) => isJoined || limb[i]), (triangles) => {
    const sections = LIMB_SECTIONS.map((share) =>
      pointsOn(limb, outlineIn(surface, triangles, { origin: vec3.lerp(from, to, share), u, v: vec3.Z }, 0.3 * length))
    ).filter(({ length }) => length >= RAYS / 2);
    if (sections.length < 2) return undefined;
    const points = sections.flat(), low = Math.min(from[axis], to[axis]), high = Math.max(from[axis], to[axis]);
    const beyond = OVERLAP * Math.min(spanOf(points, 1 - axis), spanOf(points, 2), length) / 2;
    return fitBox(points, { axis, low: low - beyond, high: high + beyond });
  });
}

function handOf(surface: Surface, pose: TPose, side: Side): Volume | undefined {
  const wrist = jointOf(pose, `${side}Hand`), outward = side === "left" ? 1 : -1;
  const forearm = vec3.length(pose.offset(`${side}Hand`)), step = 0.08 * forearm;
  const fingers = bonesLike(new RegExp(`^${side}(Index|Middle|Ring|Little)`));
  const hand = bonesLike(new RegExp(`^${side}(Hand|Index|Middle|Ring|Little)`));
  return onBody(
    surface,
    bonesLike(new RegExp(`^${side}(LowerArm|Hand|Thumb|Index|Middle|Ring|Little)`)),
    (triangles) => {
      let reach = 0;
      for (const triangle of triangles) {
        for (let i = 3 * triangle; fingers[surface.bones[triangle]] && i < 3 * triangle + 3; i++) {
          reach = Math.max(reach, outward * (surface.points[3 * surface.corners[i]] - wrist[0]));
        }
      }
      // Along the palm, and on to the tip of a mitten. Fingers that have bones are too far apart to give an outline.
      const knuckle = pose.has(`${side}MiddleProximal`) ? outward * pose.offset(`${side}MiddleProximal`)[0] : 0;
      const palm = reach > 0 ? Math.max(knuckle, 0.5 * reach) : 2.5 * forearm, points: Vec3[] = [];
      for (let along = step, misses = 0; along <= Math.min(palm, 2.5 * forearm) && misses < 3; along += step) {
        const origin = vec3.add(wrist, [outward * along, 0, 0]);
        const section = pointsOn(hand, outlineIn(surface, triangles, { origin, u: vec3.Y, v: vec3.Z }, 0.4 * forearm));
        if (section.length < RAYS / 2) misses++;
        else points.push(...section), reach = Math.max(reach, along + step / 2);
      }
      if (points.length < RAYS) return undefined;
      const tip = wrist[0] + outward * reach;
      return fitBox(points, { axis: 0, low: Math.min(wrist[0], tip), high: Math.max(wrist[0], tip) });
    },
  );
}

/** The volumes of those parts that the surface has, each from its own joint. */
export function measureParts(surface: Surface, pose: TPose): Parts {
  const parts: Parts = { ...trunkOf(surface, pose), head: headOf(surface, pose) };
  for (const side of SIDES) {
    const limbs = [
      ["UpperArm", "LowerArm", new RegExp(`${side}Shoulder`)],
      ["LowerArm", "Hand", /^$/],
      ["UpperLeg", "LowerLeg", /hips/],
      ["LowerLeg", "Foot", /^$/],
    ] as const;
    for (const [bone, end, joined] of limbs) {
      parts[`${side}${bone}`] = limbOf(surface, pose, `${side}${bone}`, `${side}${end}`, joined);
    }
    parts[`${side}Hand`] = handOf(surface, pose, side);
  }
  return Object.fromEntries(
    Object.entries(parts).filter(([, box]) => box && box.half.every((half) => half > 0 && half < Infinity))
      .map(([bone, box]) => [bone, { ...box, centre: vec3.sub(box.centre, jointOf(pose, bone as BodyBone)) }]),
  );
}
