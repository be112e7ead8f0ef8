// Scores retargeted motion against the recording that it came from. docs/quality.md says what the figures mean.
import {
  add,
  conj,
  cross,
  degrees,
  distance,
  dot,
  type Figures,
  len,
  mean,
  mul,
  percent,
  quantile,
  rotate,
  rounded,
  scale,
  sub,
  thirdDifference,
  twistDegrees,
  unit,
  type Vector,
} from "./math.ts";
import { type Bones, forward, type PoseDocument, SIDES } from "./poses.ts";
import { FPS, type KinectRecording, levelledBodies, type LevelledBody } from "./recording.ts";

/** The sensor's joints. */
const [SPINE_BASE, SPINE_SHOULDER] = [0, 20];
/** The sensor's joint at which each bone starts. */
const JOINTS: Readonly<Record<string, number>> = {
  leftUpperArm: 4,
  leftLowerArm: 5,
  leftHand: 6,
  leftUpperLeg: 12,
  leftLowerLeg: 13,
  leftFoot: 14,
  rightUpperArm: 8,
  rightLowerArm: 9,
  rightHand: 10,
  rightUpperLeg: 16,
  rightLowerLeg: 17,
  rightFoot: 18,
};

/** From a bone's start to its child's. */
type Segment = readonly [bone: string, child: string];
const SEGMENTS = SIDES.flatMap((side) =>
  [["UpperArm", "LowerArm"], ["LowerArm", "Hand"], ["UpperLeg", "LowerLeg"], ["LowerLeg", "Foot"]]
    .map(([bone, child]): Segment => [side + bone, side + child])
);
const ARMS = SEGMENTS.filter(([bone]) => bone.endsWith("Arm"));
const LEGS = SEGMENTS.filter(([bone]) => bone.endsWith("Leg"));

/** The performer and the character, frame by frame. Only the frames that `frames` lists may be read. */
class Comparison {
  readonly source: readonly LevelledBody[];
  readonly posed: readonly Bones[];
  readonly rest: Bones;
  /** The bone that the arms hang from. */
  readonly chest: string;

  constructor(source: readonly (LevelledBody | null)[], document: PoseDocument) {
    if ((document.space ?? "gltf") !== "gltf") throw new Error("Scoring needs poses in glTF's space.");
    if (document.frames.length !== source.length) {
      throw new Error(`Scoring needs a frame out for a frame in: ${source.length} in, ${document.frames.length} out.`);
    }
    const rest = forward(document);
    const toFaceZ = rest.leftUpperLeg.p[0] < rest.rightUpperLeg.p[0] ? [0, 1, 0, 0] : [0, 0, 0, 1];
    const facingZ = (bones: Bones): Bones =>
      Object.fromEntries(
        Object.entries(bones).map(([bone, { p, q }]) => [bone, { p: rotate(toFaceZ, p), q: mul(toFaceZ, q) }]),
      );
    this.source = source as LevelledBody[];
    this.rest = facingZ(rest);
    this.chest = ["upperChest", "chest", "spine"].find((bone) => rest[bone])!;
    this.posed = document.frames.map(({ poses }, i) => {
      const pose = poses.length === 1 ? poses[0] : poses.find(({ id }) => id === source[i]?.id);
      return pose && facingZ(forward(document, pose));
    }) as Bones[];
  }

  /** The frames that have both a person and a pose, as have so many frames before and after them. */
  frames(before = 0, after = 0): number[] {
    const window = Array.from({ length: before + 1 + after }, (_, k) => k - before);
    return [...this.source.keys()].filter((i) => window.every((k) => this.source[i + k] && this.posed[i + k]));
  }

  joint = (i: number, bone: string): Vector => this.source[i].at[JOINTS[bone]];
  sensed = (i: number, [bone, child]: Segment): Vector => unit(sub(this.joint(i, child), this.joint(i, bone)));
  shown = (i: number, [bone, child]: Segment): Vector => unit(sub(this.posed[i][child].p, this.posed[i][bone].p));
  atRest = ([bone, child]: Segment): Vector => unit(sub(this.rest[child].p, this.rest[bone].p));
  /** A bone's world rotation away from rest. */
  rotation = (i: number, bone: string): Vector => mul(this.posed[i][bone].q, conj(this.rest[bone].q));
}

type Direction = (frame: number, segment: Segment) => Vector;

function mirrored({ id, ...body }: LevelledBody): LevelledBody {
  const at = body.at.map(([x, y, z]) => [-x, y, z]), seen = [...body.seen];
  for (const bone of Object.keys(JOINTS).filter((name) => name.startsWith("left"))) {
    const left = JOINTS[bone], right = JOINTS[bone.replace("left", "right")];
    [at[left], at[right], seen[left], seen[right]] = [at[right], at[left], seen[right], seen[left]];
  }
  return { id, at, seen };
}

/** Degrees between each tracked segment and its bone. */
function aimErrors(take: Comparison, segments: readonly Segment[]): number[] {
  return take.frames().flatMap((i) =>
    segments.filter((segment) => segment.every((bone) => take.source[i].seen[JOINTS[bone]]))
      .map((segment) => degrees(take.sensed(i, segment), take.shown(i, segment)))
  );
}

/**
 * The delay of the source, to an eighth of a frame, that best explains the arms. Both sides are averaged over three
 * frames first, or interpolating the source would pass for smoothing it.
 */
function lagMs(take: Comparison): number {
  const averaged = (direction: Direction): Vector[][] => {
    const byFrame: Vector[][] = [];
    for (const i of take.frames(1, 1)) {
      byFrame[i] = ARMS.map((arm) => add(add(direction(i - 1, arm), direction(i + 1, arm)), direction(i, arm)));
    }
    return byFrame;
  };
  const sensed = averaged(take.sensed), shown = averaged(take.shown);
  // From a frame early to six frames late.
  const frames = take.frames(8, 3), delays = Array.from({ length: 57 }, (_, k) => k / 8 - 1);
  const misfits = delays.map((delay) => {
    const whole = Math.floor(delay), part = delay - whole;
    let sum = 0;
    for (const i of frames) {
      shown[i].forEach((direction, arm) => {
        const later = sensed[i - whole][arm], earlier = sensed[i - whole - 1][arm];
        sum += degrees(later.map((value, axis) => value * (1 - part) + earlier[axis] * part), direction);
      });
    }
    return sum / frames.length;
  });
  return delays[misfits.indexOf(Math.min(...misfits))] * 1000 / FPS;
}

/** The mean third difference of the segments' directions. */
function shake(take: Comparison, direction: Direction): number {
  return mean(
    take.frames(3).flatMap((i) =>
      SEGMENTS.map((segment) => len(thirdDifference([0, 1, 2, 3].map((back) => direction(i - back, segment)))))
    ),
  );
}

/** Per step: whether a limb or a hand twists about its length by more than 45°. */
function pops(take: Comparison): boolean[] {
  const twisting = SEGMENTS.flatMap((segment) =>
    segment.slice(0, segment[1].endsWith("Hand") ? 2 : 1).map((bone) => ({ bone, axis: take.atRest(segment) }))
  );
  return take.frames(1).map((i) =>
    twisting.some(({ bone, axis }) => {
      const step = mul(take.posed[i][bone].q, conj(take.posed[i - 1][bone].q));
      return twistDegrees(step, rotate(take.rotation(i, bone), axis)) > 45;
    })
  );
}

/** A bent elbow must fold toward the upper arm's own front, and a bent knee toward the thigh's back. */
function hingeErrors(take: Comparison): number[] {
  return SEGMENTS.flatMap((upper, k) => {
    if (!upper[0].includes("Upper")) return [];
    const lower = SEGMENTS[k + 1], hinge = cross(take.atRest(upper), [0, 0, ARMS.includes(upper) ? 1 : -1]);
    return take.frames().filter((i) => degrees(take.shown(i, upper), take.shown(i, lower)) > 40).map((i) =>
      degrees(rotate(take.rotation(i, upper[0]), hinge), cross(take.shown(i, upper), take.shown(i, lower)))
    );
  });
}

/** The hips and the chest must turn as the hip and shoulder lines do, and the body lean as the spine does. */
function trunkErrors(take: Comparison): number[] {
  return take.frames().map((i) => {
    const { at } = take.source[i], { hips, leftUpperArm, rightUpperArm } = take.posed[i];
    const yawError = (bone: string, limb: string): number =>
      degrees(
        rotate(take.rotation(i, bone), [1, 0, 0]),
        sub(take.joint(i, `left${limb}`), take.joint(i, `right${limb}`)),
      );
    const spine = sub(scale(add(leftUpperArm.p, rightUpperArm.p), 0.5), hips.p);
    const leanError = degrees(spine, sub(at[SPINE_SHOULDER], at[SPINE_BASE]));
    return Math.max(yawError("hips", "UpperLeg"), yawError(take.chest, "UpperArm"), leanError);
  });
}

/** Per frame: whether a joint is twisted further than a body's can be, against the bone above it. */
function wrung(take: Comparison): boolean[] {
  const ranges = SEGMENTS.map((segment, k) => ({
    segment,
    axis: take.atRest(SEGMENTS[segment[0].includes("Upper") ? k + 1 : k]),
    limit: ARMS.includes(segment) ? 135 : 90,
  }));
  ranges.push({ segment: [take.chest, "head"], axis: [0, 1, 0], limit: 100 });
  return take.frames().map((i) =>
    ranges.some(({ segment: [above, bone], axis, limit }) =>
      twistDegrees(mul(conj(take.rotation(i, above)), take.rotation(i, bone)), axis) > limit
    )
  );
}

function legLength(at: (bone: string) => Vector): number {
  return distance(at("leftUpperLeg"), at("leftLowerLeg")) + distance(at("leftLowerLeg"), at("leftFoot"));
}

/**
 * In centimetres on a body with 80 cm legs. A foot is planted while the source's ankle is within 6 cm of its usual low,
 * and stays within 4 cm for eleven frames.
 */
function feet(take: Comparison): Figures {
  const { posed, rest } = take, cm = 80 / legLength((bone) => rest[bone].p), slides = [], hovers = [];
  const height = (i: number, foot: string): number => (posed[i][foot].p[1] - rest[foot].p[1]) * cm;
  for (const foot of ["leftFoot", "rightFoot"]) {
    const low = quantile(take.frames().map((i) => take.joint(i, foot)[1]), 0.25);
    for (const i of take.frames(5, 5)) {
      const ankle = take.joint(i, foot), around = take.source.slice(i - 5, i + 6);
      if (ankle[1] > low + 0.06 || around.some(({ at }) => distance(at[JOINTS[foot]], ankle) > 0.04)) continue;
      const [x, , z] = sub(posed[i][foot].p, posed[i - 1][foot].p);
      slides.push(Math.hypot(x, z) * cm * FPS);
      hovers.push(Math.abs(height(i, foot)));
    }
  }
  const sunk = take.frames().map((i) => SIDES.some((side) => height(i, `${side}Foot`) < -1));
  return { planted: slides.length, slideCmS: mean(slides), hoverCm: quantile(hovers, 0.5), sunkPct: percent(sunk) };
}

/** The slope of the hips' position on the source's, so that a frozen, grounded or reversed character scores badly. */
function travel(take: Comparison, axis: number): number {
  const frames = take.frames(), rigLeg = legLength((bone) => take.rest[bone].p);
  const sourceLeg = quantile(frames.map((i) => legLength((bone) => take.joint(i, bone))), 0.5);
  const centred = (values: Vector): Vector => sub(values, Array(values.length).fill(mean(values)));
  const sensed = centred(frames.map((i) => take.source[i].at[SPINE_BASE][axis] / sourceLeg));
  return dot(sensed, centred(frames.map((i) => take.posed[i].hips.p[axis] / rigLeg))) / dot(sensed, sensed);
}

/** Compares the first tracked person of a 30 Hz recording with its poses, for a rig that rests on y = 0. */
export function score(recording: KinectRecording, document: PoseDocument, { mirror = false } = {}): Figures {
  const source = levelledBodies(recording).map((body) => body && mirror ? mirrored(body) : body);
  const take = new Comparison(source, document), arms = aimErrors(take, ARMS), legs = aimErrors(take, LEGS);
  return rounded({
    covered: take.frames().length / source.filter(Boolean).length,
    armDeg: quantile(arms, 0.5),
    armDeg95: quantile(arms, 0.95),
    legDeg: quantile(legs, 0.5),
    legDeg95: quantile(legs, 0.95),
    lagMs: lagMs(take),
    jitter: shake(take, take.shown) / shake(take, take.sensed),
    popsPct: percent(pops(take)),
    hingeDeg: quantile(hingeErrors(take), 0.5),
    trunkDeg: quantile(trunkErrors(take), 0.5),
    wrungPct: percent(wrung(take)),
    ...feet(take),
    travelX: travel(take, 0),
    travelY: travel(take, 1),
    travelZ: travel(take, 2),
  }, 2);
}
