// Tries a bone map on the model's own mesh: it poses a sample of the skin, and sees what stays behind or tears.
import { byPlace, type Warning } from "../errors.ts";
import * as quat from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { BODY_BONES, type HumanBone, isAnatomicallyBelow, SIDES } from "../pose/humanoid.ts";
import { Anatomy } from "./anatomy.ts";
import { nodeLabel, type RigSource } from "./read/source.ts";
import { type Rig, worldTransforms } from "./rig.ts";
import type { Skin, SkinPoint } from "./skin.ts";

const TEST_ANGLE = 60 * DEGREE;
/** A tear is this many edges that each grow by this share of the distance from the hip joints to the shoulders. */
const TORN_EDGES = 4, TORN_GAP = 0.6;
/** An edge is tried if its two ends differ by more than this in how much they follow the bone. */
const SEAM_WEIGHT = 0.3;
/** A joint nearer than this share of the same distance to the middle of its mesh is at that middle. */
const CENTRED = 0.03;
/** Fewer joints than this that stay behind are no second character. */
const CHARACTER_JOINTS = 6;
const TESTED_BONES = BODY_BONES.filter((bone) => /Arm|Hand|Leg|Foot|head/.test(bone));

const checkTheMap = (): string =>
  byPlace({ commandLine: "check the bone map with `posewire inspect`", elsewhere: "check the bone map" });

class SkinTrial {
  readonly #rig: Rig;
  readonly #skin: Skin;
  readonly #joints: readonly Vec3[];
  readonly #size: number;
  /** Per node: the bone that moves it. */
  readonly #carriers: readonly (HumanBone | undefined)[];
  /** The sampled triangles whose corners are not all moved by one bone alone. Only they can tear. */
  readonly #seams: Skin["triangles"];

  constructor(rig: Rig, skin: Skin) {
    const { nodes } = rig, anatomy = new Anatomy(rig);
    this.#rig = rig;
    this.#skin = skin;
    this.#joints = worldTransforms(nodes).map(({ position }) => position);
    this.#size = vec3.distance(this.#joint("leftUpperLeg"), this.#joint("leftUpperArm"));
    const carriers = this.#carriers = nodes.map((_, node) => anatomy.boneOf(node));
    this.#seams = skin.triangles.filter((corners) => {
      const bone = carriers[corners[0].influences[0].node];
      return corners.some(({ influences }) => influences.some(({ node }) => carriers[node] !== bone));
    });
  }

  /** The nodes with weight that no pose moves, heaviest first. */
  leftBehind(): number[] {
    const { weights } = this.#skin;
    return [...weights.keys()].filter((node) => weights[node] >= 1 && !this.#carriers[node])
      .sort((a, b) => weights[b] - weights[a]);
  }

  /** The middle of what turns with the bone, if anything does. */
  centreOf(bone: HumanBone): Vec3 | undefined {
    const { weights, centres } = this.#skin;
    const nodes = [...weights.keys()].filter((node) => weights[node] > 0 && this.#turnsWith(node, bone));
    const total = nodes.reduce((sum, node) => sum + weights[node], 0);
    return total < 1
      ? undefined
      : nodes.map((node) => vec3.scale(centres[node]!, weights[node] / total)).reduce(vec3.add);
  }

  /** Whether a limb's mesh is nearer to the opposite limb's joint than its own is. */
  areCrossed(left: HumanBone, right: HumanBone): boolean {
    const [a, b] = [this.centreOf(left), this.centreOf(right)];
    return !!a && !!b && vec3.dot(vec3.sub(a, b), vec3.sub(this.#joint(left), this.#joint(right))) < 0;
  }

  /** Whether a limb's joint is in the middle of its mesh, as the origin of a part that was never rigged is. */
  isCentred(bone: HumanBone): boolean {
    const centre = this.centreOf(bone);
    return !!centre && vec3.distance(centre, this.#joint(bone)) < CENTRED * this.#size;
  }

  /** Turns the bone about each axis. A joint in the wrong place, or a piece left out of the limb, opens a wide gap. */
  tears(bone: HumanBone): boolean {
    const pivot = this.#joint(bone), turns = this.#carriers.map((_, node) => this.#turnsWith(node, bone));
    const share = ({ influences }: SkinPoint): number => {
      let sum = 0;
      for (const { node, weight } of influences) if (turns[node]) sum += weight;
      return sum;
    };
    const edges: SkinPoint[][] = [];
    for (const corners of this.#seams) {
      for (let i = 0; i < 3; i++) {
        const a = corners[i], b = corners[(i + 1) % 3];
        if (Math.abs(share(a) - share(b)) > SEAM_WEIGHT) edges.push([a, b]);
      }
    }
    return [vec3.X, vec3.Y, vec3.Z].some((axis) => {
      const rotation = quat.fromAxisAngle(axis, TEST_ANGLE);
      const posed = (point: SkinPoint): Vec3 => {
        const turned = vec3.add(pivot, quat.rotate(rotation, vec3.sub(point.position, pivot)));
        return vec3.lerp(point.position, turned, share(point));
      };
      const growth = ([a, b]: SkinPoint[]): number =>
        vec3.distance(posed(a), posed(b)) - vec3.distance(a.position, b.position);
      return edges.filter((edge) => growth(edge) > TORN_GAP * this.#size).length >= TORN_EDGES;
    });
  }

  #joint(bone: HumanBone): Vec3 {
    return this.#joints[this.#rig.bones[bone]!];
  }

  #turnsWith(node: number, bone: HumanBone): boolean {
    const carrier = this.#carriers[node];
    return carrier !== undefined && (carrier === bone || isAnatomicallyBelow(carrier, bone));
  }
}

function leftBehindWarnings(trial: SkinTrial, { nodes, joints, skin }: RigSource): Warning[] {
  const stay = trial.leftBehind().filter((node) => joints?.has(node));
  if (stay.length === 0) return [];
  const others = stay.length > 1 ? ` and ${stay.length - 1} more joints` : "";
  const vertices = Math.round(stay.reduce((sum, node) => sum + skin!.weights[node], 0));
  const remedy = stay.length < CHARACTER_JOINTS
    ? "If they are part of the character, parent that to one of its bones."
    : "If the file has several characters, map hips to choose another.";
  const message =
    `${vertices} vertices will stay behind: ${nodeLabel(nodes, stay[0])}${others} move them, and no bone ` +
    `of the character carries those. ${remedy}`;
  return [{ code: "skin-left-behind", message }];
}

/** `rig` must have all the nodes of `source`. */
export function checkSkin(rig: Rig, source: RigSource): Warning[] {
  if (!source.skin) return [];
  const trial = new SkinTrial(rig, source.skin), has = (bone: HumanBone): boolean => rig.bones[bone] !== undefined;
  const warn = (code: string, bones: readonly HumanBone[], message: (list: string) => string): Warning[] =>
    bones.length === 0 ? [] : [{ code, message: message(bones.join(", ")) }];
  const roots = SIDES.flatMap((side): HumanBone[] => [`${side}UpperArm`, `${side}UpperLeg`]);
  const crossed = (["UpperArm", "UpperLeg"] as const).filter((part) => trial.areCrossed(`left${part}`, `right${part}`));
  return [
    ...warn(
      "skin-not-moved",
      roots.filter((bone) => !trial.centreOf(bone)),
      (list) => `No mesh moves with ${list}: ${checkTheMap()}, or export the model with its skin weights.`,
    ),
    ...leftBehindWarnings(trial, source),
    ...warn(
      "skin-crossed",
      crossed.map((part): HumanBone => `left${part}`),
      (list) => `The mesh that moves with ${list} is on the other side of the body: correct the skin's weights.`,
    ),
    ...warn(
      "skin-torn",
      roots.filter((bone) => trial.isCentred(bone)),
      (list) => `Each of ${list} would turn about the middle of its mesh: move its origin to the shoulder or hip.`,
    ),
    ...warn(
      "skin-torn",
      TESTED_BONES.filter((bone) => has(bone) && trial.tears(bone)),
      (list) => `The mesh tears in a test pose of ${list}: ${checkTheMap()} and the skin's weights.`,
    ),
  ];
}
