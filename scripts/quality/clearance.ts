// Measures, on a model's own skinned mesh, whether its arms pass through its body and whether hands that met still
// meet. docs/quality.md says what the figures mean.
import {
  add,
  distance,
  dot,
  type Figures,
  mean,
  percent,
  quantile,
  rounded,
  scale,
  sub,
  unit,
  type Vector,
} from "./math.ts";
import { type PoseDocument, SIDES } from "./poses.ts";
import { cameraPosition, framesOf, type KinectFrame, type KinectRecording } from "./recording.ts";
import { SkinnedMesh } from "./skinned-mesh.ts";

/** Matches the names of a hand's bones. */
const HAND = "Hand|Thumb|Index|Middle|Ring|Little";
/** The sensor's joints. */
const [HAND_LEFT, HAND_RIGHT] = [7, 11];
/** The performer's hands meet when their joints are nearer than this, in metres. */
const MEETING = 0.08;
/** Depth is measured on every third frame, and gaps between about so many vertices of each hand. */
const [DEPTH_EVERY, GAP_VERTICES] = [3, 150];

/** `Math.atan2`, by its series where the angle is as small as most triangles' are. That is within 1e-10 of it. */
function smallAtan2(y: number, x: number): number {
  const ratio = y / x;
  return x > 0 && Math.abs(ratio) < 0.01 ? ratio - ratio * ratio * ratio / 3 : Math.atan2(y, x);
}

/** Whether the triangles fill over half of the view from a point: the generalized winding number. */
function isInside([x, y, z]: Vector, points: Float64Array, corners: Int32Array): boolean {
  let solidAngle = 0;
  for (let at = 0; at < corners.length; at += 3) {
    const i = 3 * corners[at], j = 3 * corners[at + 1], k = 3 * corners[at + 2];
    const ax = points[i] - x, ay = points[i + 1] - y, az = points[i + 2] - z;
    const bx = points[j] - x, by = points[j + 1] - y, bz = points[j + 2] - z;
    const cx = points[k] - x, cy = points[k + 1] - y, cz = points[k + 2] - z;
    const a = Math.sqrt(ax * ax + ay * ay + az * az), b = Math.sqrt(bx * bx + by * by + bz * bz);
    const c = Math.sqrt(cx * cx + cy * cy + cz * cz);
    const volume = ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx);
    const ab = ax * bx + ay * by + az * bz, bc = bx * cx + by * cy + bz * cz, ca = cx * ax + cy * ay + cz * az;
    solidAngle += 2 * smallAtan2(volume, a * b * c + ab * c + bc * a + ca * b);
  }
  return Math.abs(solidAngle) > 2 * Math.PI;
}

/** From a point to the nearest corner, or to the nearest triangle that it lies over. */
function distanceToSurface([x, y, z]: Vector, points: Float64Array, corners: Int32Array): number {
  let nearest = Infinity;
  for (let at = 0; at < corners.length; at += 3) {
    const i = 3 * corners[at], j = 3 * corners[at + 1], k = 3 * corners[at + 2];
    const ax = points[i] - x, ay = points[i + 1] - y, az = points[i + 2] - z;
    const bx = points[j] - x, by = points[j + 1] - y, bz = points[j + 2] - z;
    const cx = points[k] - x, cy = points[k + 1] - y, cz = points[k + 2] - z;
    const toCorner = Math.min(ax * ax + ay * ay + az * az, bx * bx + by * by + bz * bz, cx * cx + cy * cy + cz * cz);
    // u = b × c, v = c × a and w = a × b add up to the triangle's normal.
    const ux = by * cz - bz * cy, uy = bz * cx - bx * cz, uz = bx * cy - by * cx;
    const vx = cy * az - cz * ay, vy = cz * ax - cx * az, vz = cx * ay - cy * ax;
    const wx = ay * bz - az * by, wy = az * bx - ax * bz, wz = ax * by - ay * bx;
    const nx = ux + vx + wx, ny = uy + vy + wy, nz = uz + vz + wz, volume = ax * ux + ay * uy + az * uz;
    const isOver = ux * nx + uy * ny + uz * nz > 0 && vx * nx + vy * ny + vz * nz > 0 &&
      wx * nx + wy * ny + wz * nz > 0;
    nearest = Math.min(nearest, toCorner, isOver ? volume * volume / (nx * nx + ny * ny + nz * nz) : Infinity);
  }
  return Math.sqrt(nearest);
}

/** How far a point lies inside a surface, or 0. `corners` has three indices into `points` for each triangle. */
const depthInside = (point: Vector, points: Float64Array, corners: Int32Array): number =>
  isInside(point, points, corners) ? distanceToSurface(point, points, corners) : 0;

function handsMeet(frame: KinectFrame | undefined): boolean {
  const joints = frame?.bodies.find(({ tracked }) => tracked)?.joints;
  return !!joints && distance(cameraPosition(joints[HAND_LEFT]), cameraPosition(joints[HAND_RIGHT])) < MEETING;
}

function gapBetween(hands: readonly Vector[][]): number {
  const [left, right] = hands.map((hand) => hand.filter((_, k) => k % Math.ceil(hand.length / GAP_VERTICES) === 0));
  return Math.min(...left.map((p) => Math.min(...right.map((q) => distance(p, q)))));
}

/**
 * `document` holds the poses for `model`, a GLB or VRM, in glTF's space. The hands' figures need the `recording` that
 * they came from, a frame for a frame. Centimetres are on a body 170 cm tall.
 */
export function clearance(model: Uint8Array, document: PoseDocument, recording?: KinectRecording): Figures {
  const mesh = new SkinnedMesh(model, document), frames = recording ? framesOf(recording) : [];
  const verticesOf = (bones: RegExp): number[] => mesh.vertices.flatMap(({ bone }, v) => bones.test(bone) ? [v] : []);
  const arms = new Set(verticesOf(new RegExp(`Arm|${HAND}`)));
  const body = Int32Array.from(mesh.triangles.filter((triangle) => !triangle.some((v) => arms.has(v))).flat());
  const handVertices = SIDES.map((side) => verticesOf(new RegExp(`^${side}(${HAND})`)));
  const heights = mesh.pose().points.filter((_, i) => i % 3 === 1).sort(), cm = 170 / (heights.at(-1)! - heights[0]);

  const depths: number[] = [], gaps: number[] = [], palmsApart: number[] = [];
  document.frames.forEach(({ poses: [pose] }, i) => {
    const met = handsMeet(frames[i]), isProbed = i % DEPTH_EVERY === 0;
    if (!pose || !(met || isProbed)) return;
    const { points, joint } = mesh.pose(pose);
    const hands = handVertices.map((hand) => hand.map((v) => [points[v * 3], points[v * 3 + 1], points[v * 3 + 2]]));
    const palms = hands.map((hand) => [0, 1, 2].map((axis) => mean(hand.map((point) => point[axis]))));
    if (met) {
      gaps.push(cm * gapBetween(hands));
      palmsApart.push(cm * dot(sub(palms[0], palms[1]), unit(sub(joint("leftUpperArm"), joint("rightUpperArm")))));
    }
    if (!isProbed) return;
    const probes = SIDES.flatMap((side, s) => {
      const elbow = joint(`${side}LowerArm`), wrist = joint(`${side}Hand`);
      return [elbow, scale(add(elbow, wrist), 0.5), wrist, palms[s]];
    });
    depths.push(cm * Math.max(...probes.map((probe) => depthInside(probe, points, body))));
  });
  return rounded({
    insidePct: percent(depths.map((depth) => depth > 0.5)),
    depthCm95: quantile(depths, 0.95),
    met: gaps.length,
    handGapCm: quantile(gaps, 0.5),
    palmsApartCm: quantile(palmsApart, 0.5),
  }, 1);
}
