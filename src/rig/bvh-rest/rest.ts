// Finds a BVH's rest pose. That is its offsets with no rotation, unless the exporter left each joint's own orientation in
// the rotation channels, as Maya and Rokoko do: then only the frames show a body.
import { PosewireError, type Warning } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import { CORE_BONES } from "../../pose/humanoid.ts";
import { type Match, matchBones } from "../match/match.ts";
import type { UserBoneMap } from "../match/user-map.ts";
import type { RigSource } from "../read/source.ts";
import type { RigNode } from "../rig.ts";
import { BvhFigure } from "./figure.ts";
import { meanPose, tPoseFromMotion } from "./from-motion.ts";
import { Poser } from "./poser.ts";

type Pose = readonly RigNode[];

const SURVEYED_FRAMES = 48;
/** Far above any captured body. It bounds the work on a skeleton that is none. */
const MAX_NODES = 1000;
/** A position channel that is further than this share from its OFFSET is another bone. */
const OTHER_LENGTH = 0.05;

const ESTIMATED: Warning = {
  code: "rest-pose-guessed",
  message: "The BVH's offsets are not a standing pose and its first frame is not a T-pose, so its rest pose was " +
    "estimated from its motion. The back, head, hands and feet may be tilted: export it with a T-pose as its first frame.",
};

const figureOf = ({ source, found, missing }: Match): BvhFigure | undefined =>
  missing.length > 0 ? undefined : new BvhFigure(source.nodes, found.bones);

/** The source at rest in another pose. Each node that this changes keeps its offset in `saved`. */
function restingIn(source: RigSource, pose: Pose, warnings: readonly Warning[] = []): RigSource {
  const nodes = source.nodes.map((node, i): RigNode => {
    const { translation, rotation } = pose[i];
    const isSame = vec3.distance(translation, node.translation) === 0 && quat.angle(rotation, node.rotation) === 0;
    const saved = { translation: node.translation, rotation: node.rotation, scale: node.scale };
    return isSame ? node : { ...node, translation, rotation, saved };
  });
  return { ...source, nodes, warnings: [...source.warnings ?? [], ...warnings] };
}

/** Where position channels give the bones other lengths than the offsets do, theirs are the body's. */
function withKeyedLengths(source: RigSource, first: Pose | undefined): RigSource {
  const { nodes } = source;
  // Down to the first fork, they are the body's travel.
  const fork = nodes.findIndex((_, i) => nodes.findLastIndex(({ parent }) => parent === i) > i + 1);
  const differs = ({ translation }: RigNode, i: number): boolean =>
    i > fork && vec3.distance(translation, nodes[i].translation) > OTHER_LENGTH * vec3.length(translation);
  if (!first || first.filter(differs).length < nodes.length / 4) return source;
  return restingIn(source, nodes.map((node, i) => i > fork ? { ...node, translation: first[i].translation } : node));
}

/** Upright along +Y, facing +Z. */
function stoodUp(figure: BvhFigure): Pose {
  const poser = new Poser(figure), up = vec3.nearestAxis(figure.up);
  const toNeutral = quat.invert(quat.fromYZ(up, vec3.cross(figure.across("UpperLeg"), up)));
  poser.orient(poser.base, quat.multiply(toNeutral, figure.world[poser.base].rotation));
  return poser.standing();
}

/** Undefined if the frames show no body either. */
function restFromFrames(source: RigSource, boneMap: UserBoneMap): RigSource | undefined {
  const frames = source.frames?.(SURVEYED_FRAMES) ?? [];
  if (frames.length === 0) return undefined;
  const matchIn = (nodes: Pose): Match => matchBones({ ...source, nodes }, boneMap);
  // The mean of a motion is nearer to standing, and more alike on its two sides, than most of its frames are.
  const inMean = matchIn(meanPose(frames)), mean = figureOf(inMean);
  const isNamed = mean && CORE_BONES.every((bone) => inMean.found.foundBy(bone) !== "shape");
  const first = isNamed ? new BvhFigure(frames[0], mean.bones) : figureOf(matchIn(frames[0]));
  if (first?.isTPose) return restingIn(source, stoodUp(first));
  const body = mean ?? first ?? figureOf(matchIn(frames[frames.length >> 1]));
  return body &&
    restingIn(source, tPoseFromMotion(frames.map((nodes) => new BvhFigure(nodes, body.bones))), [ESTIMATED]);
}

/**
 * Matches a BVH's bones in a pose that it can rest in, which the match's `source` has. Refuses with `invalid-rig` a
 * skeleton that is folded up and has no frames to unfold it.
 */
export function matchStanding(source: RigSource, boneMap: UserBoneMap): Match {
  if (source.nodes.length > MAX_NODES) return matchBones(source, boneMap);
  const [first] = source.frames?.(1) ?? [];
  const asWritten = matchBones(withKeyedLengths(source, first), boneMap), figure = figureOf(asWritten);
  const fault = figure?.fault;
  if (figure && !fault && !figure.pointsFeet) return asWritten;

  const rest = restFromFrames(source, boneMap), rested = rest && matchBones(rest, boneMap);
  const better = rested && figureOf(rested);
  if (better && (!figure || fault || !better.pointsFeet)) return rested;
  if (figure && !fault) return asWritten;
  const frames = first ? "its frames show no body either" : "it has no frames to stand it up";
  const remedy = "export it with its motion, and a T-pose as the first frame.";
  if (fault) {
    throw new PosewireError(
      "invalid-rig",
      `The BVH's offsets are not a standing pose (${fault}), and ${frames}: ${remedy}`,
    );
  }
  if (!first) {
    asWritten.found.doubt(asWritten.missing[0], `If the BVH's offsets are not a standing pose, ${remedy}`);
  }
  return asWritten;
}
