// Measures the trunk, the head and the limbs on a model's surface. Every box here is placed from the hips bone.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type BodyBone, HUMAN_BONES, type Side, SIDES } from "../../pose/humanoid.ts";
import type { TPose } from "../t-pose.ts";
import { type BodyVolumes, distanceToVolume, jointOf, midwayBetween, TRUNK_BONES, type Volume } from "../volumes.ts";
import { fitBox } from "./fit-box.ts";
import { outlineIn, type OutlinePoint, RAYS } from "./sections.ts";
import { ACCESSORY, type BodySurface, SKINNED } from "./surface.ts";

type Parts = BodyVolumes["parts"];

/** Sections from the hip joints to the shoulder joints, and how many more may lie below and above. */
const TRUNK_SECTIONS = 12, BELOW_HIPS = 7, ABOVE_SHOULDERS = 5;
/** The least and the most that a box reaches into the next, as shares of half the trunk's or the limb's thickness. */
const TRUNK_OVERLAP = [0.45, 1], LIMB_OVERLAP = 0.75;
/** The share of the chest's section below which a section is the neck's. */
const NECK_AREA = 0.4;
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

/** The box from `low` to `high` along an axis. It is fitted as an endless column, so that its ends can round off. */
function fitColumn(points: readonly Vec3[], axis: number, low: number, high: number): Volume {
  const far = 100 * (high - low), ends = { axis, low: [low - far, low - far], high: [high + far, high + far] } as const;
  const { centre, half, radius } = fitBox(points, { ends }), reach = (high - low) / 2;
  return { centre, half: vec3.read(half.with(axis, reach)), radius: Math.min(radius, reach) };
}

/** Measures the skin alone. Only where that is no body do rigid meshes count, and after them accessories. */
function onBody<T>(
  { bones, layers }: BodySurface,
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
function trunkSections(surface: BodySurface, pose: TPose, step: number): Section[] | undefined {
  const pelvis = midwayBetween(pose, "UpperLeg"), shoulders = midwayBetween(pose, "UpperArm");
  const trunk = bonesLike(/hips|spine|chest|neck|Shoulder/i);
  const withThighs = bonesLike(/hips|spine|chest|neck|Shoulder|UpperLeg/i);
  // Thighs, upper arms and a low chin close the outline where they join it.
  return onBody(surface, bonesLike(/hips|spine|chest|neck|head|Shoulder|Upper/i), (triangles) => {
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
    // The neck begins where the outline has shrunk to a fraction of the chest's.
    const areaOf = ({ points }: Section): number => spanOf(points, 0) * spanOf(points, 2);
    const chest = Math.min(...sections.slice(-4).map(areaOf));
    for (let index = TRUNK_SECTIONS; index < TRUNK_SECTIONS + ABOVE_SHOULDERS; index++) {
      const section = at(index);
      if (!isSolid(section) || areaOf(section) < NECK_AREA * chest) break;
      sections.push(section);
    }
    return sections;
  });
}

/** Points at `height` that close the trunk beyond its last section, where level rays cannot see it. */
function lidOf({ points }: Section, height: number): Vec3[] {
  const middle = vec3.scale(points.reduce(vec3.add, vec3.ZERO), 1 / points.length);
  return points.filter((_, i) => i % 2 === 0).map((point) => vec3.read(vec3.lerp(middle, point, 0.3).with(1, height)));
}

/** What lies in one of `arms` is not the trunk's, however it is weighted. */
function trunkOf(surface: BodySurface, pose: TPose, arms: readonly Volume[]): Parts {
  const step = (midwayBetween(pose, "UpperArm")[1] - midwayBetween(pose, "UpperLeg")[1]) / TRUNK_SECTIONS;
  const shoulder = Math.abs(jointOf(pose, "leftUpperArm")[0] - jointOf(pose, "rightUpperArm")[0]) / 2;
  const midline = midwayBetween(pose, "UpperLeg")[0];
  const isTrunk = (point: Vec3): boolean =>
    Math.abs(point[0] - midline) < shoulder || arms.every((arm) => distanceToVolume(arm, point) > 0.25 * arm.half[1]);
  const sections = (step > 0 ? trunkSections(surface, pose, step) : undefined)
    ?.map(({ height, points }) => ({ height, points: points.filter(isTrunk) }));
  if (!sections) return {};
  const bottom = sections[0].height - step / 2, top = sections.at(-1)!.height + step / 2;
  const bones = TRUNK_BONES.filter((bone) => pose.has(bone));
  const levels = [bottom, ...bones.slice(1).map((bone) => clamp(jointOf(pose, bone)[1], bottom, top)), top];
  const boxes = bones.map((_, i) => {
    const from = levels[i], to = Math.max(levels[i + 1], from);
    const away = ({ height }: Section): number => Math.max(from - height, height - to);
    const nearest = sections.toSorted((a, b) => away(a) - away(b));
    const count = Math.max(nearest.filter((section) => away(section) <= step / 2).length, 2);
    const points = nearest.slice(0, count).flatMap(({ points }) => points);
    const thickness = Math.min(spanOf(points, 0), spanOf(points, 2)) / 2;
    const nearby = nearest.slice(count).filter((section) => away(section) < thickness).flatMap(({ points }) => points);
    // Each end is hidden in its neighbour, but none goes far beyond the trunk's own.
    const [least, most] = TRUNK_OVERLAP.map((share) => share * thickness);
    const low = [Math.max(from - most, bottom - step), Math.max(from - least, bottom)] as const;
    const high = [Math.min(to + least, top), Math.min(to + most, top + step)] as const;
    const lids = [
      ...i === 0 ? lidOf(sections[0], bottom) : [],
      ...i === bones.length - 1 ? lidOf(sections.at(-1)!, top) : [],
    ];
    return fitBox([...points, ...lids], { ends: { axis: 1, low, high }, nearby });
  });
  // Markers and gizmos on the bones make no trunk: a trunk is as wide to the left as to the right.
  if (boxes.some(({ centre, half }) => Math.abs(centre[0] - midline) > LOPSIDED * half[0])) return {};
  return Object.fromEntries(bones.map((bone, i) => [bone, boxes[i]]));
}

function headOf(surface: BodySurface, pose: TPose): Volume | undefined {
  const joint = jointOf(pose, "head"), owner = pose.anatomy.owner("head"), head = HUMAN_BONES.indexOf("head");
  // Jowls and the back of a thick neck follow the neck, but stand beside the head.
  const headIn = (outline: readonly OutlinePoint[]): Vec3[] =>
    outline.filter(({ bone, point }) => bone === head || point[1] > joint[1]).map(({ point }) => point);
  const step = 0.08 * vec3.distance(joint, midwayBetween(pose, "UpperLeg"));
  return onBody(surface, bonesLike(new RegExp(`head|neck|${owner}`)), (triangles) => {
    const around = (origin: Vec3, planes: number): Volume | undefined => {
      const outlines = Array.from({ length: planes }, (_, i) => {
        const angle = Math.PI * (i + 0.5) / planes, u: Vec3 = [Math.cos(angle), 0, Math.sin(angle)];
        return headIn(outlineIn(surface, triangles, { origin, u, v: vec3.Y }));
      }).filter(({ length }) => length >= RAYS / 2);
      if (outlines.length <= planes / 2) return undefined;
      // The planes all meet at the crown, so a level one gives the face and the temples their due.
      const level = headIn(outlineIn(surface, triangles, { origin, u: vec3.X, v: vec3.Z }));
      const points = [...outlines.flat(), ...level, ...level], box = fitBox(points);
      const tallest = 2 * TALLEST_HEAD * Math.max(box.half[0], box.half[2]), low = box.centre[1] - box.half[1];
      if (2 * box.half[1] <= tallest) return box;
      return fitColumn(points.filter((point) => point[1] < low + tallest), 1, low, low + tallest);
    };
    // The joint may be in the neck or in thin air: climb until the head is all round, then look from its middle.
    for (let i = 1; i <= 6; i++) {
      const first = around(vec3.add(joint, [0, i * step, 0]), 2);
      if (first) return around(first.centre, HEAD_PLANES) ?? first;
    }
  });
}

/** A limb's bone, which lies along an axis from its own joint to that of `end`. */
function limbOf(surface: BodySurface, pose: TPose, bone: BodyBone, end: BodyBone, joined: RegExp): Volume | undefined {
  const from = jointOf(pose, bone), to = jointOf(pose, end), length = vec3.distance(from, to);
  const axis = bone.endsWith("Arm") ? 0 : 1, u = axis === 0 ? vec3.Y : vec3.X;
  const limb = bonesLike(new RegExp(`^${bone.replace(/Upper|Lower/, "(Upper|Lower)")}|${end}`));
  return onBody(surface, bonesLike(joined).map((isJoined, i) => isJoined || limb[i]), (triangles) => {
    const sections = LIMB_SECTIONS.map((share) =>
      pointsOn(limb, outlineIn(surface, triangles, { origin: vec3.lerp(from, to, share), u, v: vec3.Z }, 0.3 * length))
    ).filter(({ length }) => length >= RAYS / 2);
    if (sections.length < 2) return undefined;
    const points = sections.flat(), low = Math.min(from[axis], to[axis]), high = Math.max(from[axis], to[axis]);
    const beyond = LIMB_OVERLAP * Math.min(spanOf(points, 1 - axis), spanOf(points, 2), length) / 2;
    return fitColumn(points, axis, low - beyond, high + beyond);
  });
}

function handOf(surface: BodySurface, pose: TPose, side: Side): Volume | undefined {
  const wrist = jointOf(pose, `${side}Hand`), outward = side === "left" ? 1 : -1;
  const forearm = vec3.length(pose.offset(`${side}Hand`)), step = 0.08 * forearm;
  const fingers = bonesLike(new RegExp(`^${side}(Index|Middle|Ring|Little)`));
  const owner = pose.anatomy.owner(`${side}Hand`);
  const hand = bonesLike(new RegExp(`^${owner}|^${side}(Index|Middle|Ring|Little)`));
  return onBody(
    surface,
    bonesLike(new RegExp(`^${owner}|^${side}(LowerArm|Hand|Thumb|Index|Middle|Ring|Little)`)),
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
      return fitColumn(points, 0, Math.min(wrist[0], tip), Math.max(wrist[0], tip));
    },
  );
}

/** The volumes of those parts that the surface has, each from its own joint. */
export function measureParts(surface: BodySurface, pose: TPose): Parts {
  const parts: Parts = { head: headOf(surface, pose) };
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
  Object.assign(parts, trunkOf(surface, pose, SIDES.flatMap((side) => parts[`${side}UpperArm`] ?? [])));
  return Object.fromEntries(
    Object.entries(parts).filter(([, box]) => box && box.half.every((half) => half > 0 && half < Infinity))
      .map(([bone, box]) => [bone, { ...box, centre: vec3.sub(box.centre, jointOf(pose, bone as BodyBone)) }]),
  );
}
