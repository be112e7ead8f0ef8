// Twin: src/kernels/twins/volumes.ts. Volumes are placed four at a time. Then each is asked about four points at once.
import * as A from "../src/kernels/arms-layout";
import * as L from "../src/kernels/layout";
import { boneAt, referenceShape, shape } from "./buffers";
import { add, address, flipIfNegative, max, min, readSplat, splat, sub } from "./lanes";
import { less, neg, only, read, write } from "./lanes";
import { greatest, LIMB_ROOT, rootOf } from "./limbs";
import { Quat, Vec } from "./registers";

// Per group, lane vectors: the volumes' three axes, and their centres on the character and on the reference body.
export const AXIS_X = 0;
const AXIS_Y = 12, AXIS_Z = 24, PLACED_STRIDE = 68;
/** The heights between which each of the character's lies. */
const BOTTOM = 60, TOP = 64;
export const CENTRE = 36, SOURCE_CENTRE = 48;
const PLACED = memory.data(4 * 3 * PLACED_STRIDE, 16);

/** Where one volume's lane is, among those placed and in a body's table. */
export function placedOf(volume: i32): usize {
  return address(PLACED, (volume >> 2) * PLACED_STRIDE + (volume & 3));
}

export function entryIn(table: usize, volume: i32): usize {
  return address(table, (volume >> 2) * A.VOLUME_STRIDE + (volume & 3));
}

/** One lane of a lane vector, in every lane. */
export function splatOf(out: Vec, lane: usize, at: i32): Vec {
  return out.set(readSplat(lane, at), readSplat(lane, at + 4), readSplat(lane, at + 8));
}

/** Adds `local`, taken along one volume's axes. */
export function addAlong(out: Vec, placed: usize, local: Vec): Vec {
  const axis = Vec.at(L.LOCAL + memory.data(48, 16));
  out.addScaled(splatOf(axis, placed, AXIS_X), local.x).addScaled(splatOf(axis, placed, AXIS_Y), local.y);
  return out.addScaled(splatOf(axis, placed, AXIS_Z), local.z);
}

/** The same with each lane's own axes. */
function addRotated(out: Vec, group: i32, local: Vec): Vec {
  const placed = placedOf(4 * group);
  out.addScaled(Vec.at(placed, AXIS_X), local.x).addScaled(Vec.at(placed, AXIS_Y), local.y);
  return out.addScaled(Vec.at(placed, AXIS_Z), local.z);
}

function writeAxes(group: i32, rotation: Quat): void {
  const placed = placedOf(4 * group);
  Vec.at(placed, AXIS_X).axisX(rotation);
  Vec.at(placed, AXIS_Y).axisY(rotation);
  Vec.at(placed, AXIS_Z).axisZ(rotation);
}

export function orientVolumes(pose: usize): void {
  const q = Quat.at(L.LOCAL + memory.data(64, 16));
  writeAxes(0, q.load(boneAt(pose, 0)));
  for (let group = 1; group < 3; group++) {
    const girdle = boneAt(pose, 4 * L.GIRDLE + 1 + group), legs = boneAt(pose, 4 * (L.UPPER + group - 1) + 2);
    writeAxes(group, q.gather(girdle, girdle, legs, legs + 16));
  }
}

/** After `orientVolumes`: where a body's shoulders and hip joints are. It is `locateLimbs`, with the trunk's axes to hand. */
export function placeLimbRoots(pose: usize, body: usize): void {
  const root = rootOf(Vec.at(LIMB_ROOT), pose), collar = Vec.at(L.LOCAL + memory.data(48, 16));
  for (let part = 0; part < 4; part++) addAlong(root, placedOf(part), Vec.at(body, L.SIZE_LIMB_ROOTS + 12 * part));
  collar.copy(Vec.at(body, L.SIZE_LIMB_ROOTS + 48)).rotate(
    Quat.at(L.LOCAL + memory.data(64, 16)).load(boneAt(pose, 4 * L.GIRDLE)),
  );
  root.addScaled(collar, splat(1));
}

/** After `orientVolumes`. `centres` is `CENTRE` or `SOURCE_CENTRE`. */
function placeVolumes(pose: usize, centres: i32): void {
  const table = centres == CENTRE ? shape : referenceShape;
  const trunk = rootOf(Vec.at(L.LOCAL + memory.data(48, 16)), pose), limbs = Vec.at(L.LOCAL + memory.data(48, 16));
  const centre = Vec.at(L.LOCAL + memory.data(48, 16));
  limbs.copy(trunk);
  for (let part = 0; part < 4; part++) {
    addAlong(trunk, placedOf(part), Vec.at(table, A.SHAPE_JOINTS + 12 * part));
    addAlong(limbs, placedOf(part), Vec.at(table, A.SHAPE_JOINTS + A.SHAPE_JOINTS_STRIDE + 12 * part));
  }
  Vec.at(placedOf(0), centres).copy(addRotated(trunk, 0, Vec.at(entryIn(table, 0), A.VOLUME_CENTRE)));
  Vec.at(placedOf(4), centres).copy(addRotated(centre.copy(limbs), 1, Vec.at(entryIn(table, 4), A.VOLUME_CENTRE)));
  addRotated(limbs, 1, Vec.at(table, A.SHAPE_LINKS));
  Vec.at(placedOf(8), centres).copy(addRotated(limbs, 2, Vec.at(entryIn(table, 8), A.VOLUME_CENTRE)));
}

/** The pose whose volumes are not yet placed on the reference body, which many frames never ask for; or 0. */
let unplaced: usize = 0;

export function placeBodyVolumes(pose: usize): void {
  placeVolumes(unplaced = pose, CENTRE);
  for (let group = 0; group < 3; group++) {
    const placed = placedOf(4 * group), entry = entryIn(shape, 4 * group), up = Vec.at(L.LOCAL + memory.data(48, 16));
    up.set(
      f32x4.abs(read(placed, AXIS_X + 4)),
      f32x4.abs(read(placed, AXIS_Y + 4)),
      f32x4.abs(read(placed, AXIS_Z + 4)),
    );
    const half = add(up.dot(Vec.at(entry, A.VOLUME_CORE)), read(entry, A.VOLUME_RADIUS));
    write(placed, BOTTOM, sub(read(placed, CENTRE + 4), half));
    write(placed, TOP, add(read(placed, CENTRE + 4), half));
  }
}

/** Call before using `SOURCE_CENTRE`. */
export function placeSourceVolumes(): void {
  if (unplaced != 0) placeVolumes(unplaced, SOURCE_CENTRE);
  unplaced = 0;
}

/** A bit for each volume that may be within `reach` of one of the points, going by heights alone. */
export function volumesNear(points: Vec, reach: v128): i32 {
  const highest = greatest(add(points.y, reach)), lowest = neg(greatest(sub(reach, points.y)));
  let near = 0;
  for (let group = 0; group < 3; group++) {
    const placed = placedOf(4 * group);
    near |= i32x4.bitmask(only(less(read(placed, BOTTOM), highest), less(lowest, read(placed, TOP)))) << 4 * group;
  }
  return near;
}

export function localize(out: Vec, points: Vec, placed: usize, centres: i32): Vec {
  const axis = Vec.at(L.LOCAL + memory.data(48, 16)), offset = Vec.at(L.LOCAL + memory.data(48, 16));
  offset.sub(points, splatOf(axis, placed, centres));
  const x = offset.dot(splatOf(axis, placed, AXIS_X)), y = offset.dot(splatOf(axis, placed, AXIS_Y));
  return out.set(x, y, offset.dot(splatOf(axis, placed, AXIS_Z)));
}

/** Writes to `beyond` how far each point is past the core along each axis, without its sign. */
export function distanceTo(entry: usize, local: Vec, beyond: Vec): v128 {
  const zero = splat(0);
  splatOf(beyond, entry, A.VOLUME_CORE);
  beyond.set(sub(f32x4.abs(local.x), beyond.x), sub(f32x4.abs(local.y), beyond.y), sub(f32x4.abs(local.z), beyond.z));
  const within = min(max(max(beyond.x, beyond.y), beyond.z), zero);
  beyond.set(max(beyond.x, zero), max(beyond.y, zero), max(beyond.z, zero));
  return sub(add(beyond.length(), within), readSplat(entry, A.VOLUME_RADIUS));
}

export function withSigns(out: Vec, signs: Vec): Vec {
  return out.set(flipIfNegative(out.x, signs.x), flipIfNegative(out.y, signs.y), flipIfNegative(out.z, signs.z));
}
