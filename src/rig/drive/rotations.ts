// The `fit` kernel gives each bone the local rotation that is right if it hangs from its humanoid parent. This finishes
// the pose for the hierarchy as it is: loose bones and followers, and the twist bones' shares of each limb's roll.
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import { DEGREE, smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { FAR_ENDS } from "../../pose/humanoid.ts";
import type { RigDescription } from "../skeleton.ts";
import { flat, invert, multiply, newQuat } from "./flat.ts";
import { type DrivenNode, type Movers, scratchFor } from "./movers.ts";

/** A roll is ambiguous at a half turn, where a share of it would jump. So from here on, less of it is shared. */
const MAX_ROLL = 150 * DEGREE;
/** Nor has a limb that points backward along itself any roll. These are cosines of half its swing. */
const NO_ROLL = 0.05, WHOLE_ROLL = 0.25;

/** A limb's bone that has twist bones. */
interface Segment {
  readonly axis: Float64Array;
  /** The turns of the bone before it, itself and the next, as solved. */
  readonly turns: readonly Float64Array[];
  /** Radians: its roll against the bone before, and the next bone's against it. */
  readonly rolls: Float64Array;
}

/** A mover turns as `base` does, and then perhaps about an axis by shares of a segment's two rolls. */
interface Step {
  readonly turn: Float64Array;
  readonly base: Float64Array;
  readonly twist: { axis: Float64Array; rolls: Float64Array; near: number; far: number } | undefined;
}

/** A local rotation is `before` · the inverse of `above` · `turn` · `after`. */
interface Output {
  readonly floats: number;
  readonly before: Float64Array;
  readonly above: Float64Array;
  readonly turn: Float64Array;
  readonly after: Float64Array;
}

/** Of a swing and twist decomposition. */
function rollAbout(axis: Float64Array, q: Float64Array): number {
  const sin = q[0] * axis[0] + q[1] * axis[1] + q[2] * axis[2], cos = q[3];
  const roll = 2 * Math.atan(sin / (cos || 1e-30)), size = Math.abs(roll);
  const shared = size < MAX_ROLL ? roll : Math.sign(roll) * MAX_ROLL * (Math.PI - size) / (Math.PI - MAX_ROLL);
  return shared * smoothstep(NO_ROLL, WHOLE_ROLL, Math.sqrt(sin * sin + cos * cos));
}

export class RotationDriver {
  readonly #bones: readonly { mover: DrivenNode; turn: Float64Array; base: Float64Array }[];
  readonly #segments: readonly Segment[];
  readonly #steps: readonly Step[];
  readonly #outputs: readonly Output[];
  /** The rest rotations of all that is animated after the bones, and where they go in a pose. */
  readonly #rest: Float32Array;
  readonly #restAt: number;
  readonly #scratch = newQuat();

  constructor(movers: Movers, { skeleton, animated }: RigDescription) {
    const { anatomy, rig, byNode } = movers, solved = scratchFor(), turned = scratchFor();
    const twists = new Map(rig.twists?.map((twist) => [byNode.get(twist.node)!, twist]));
    const parentOf = ({ bone }: DrivenNode): DrivenNode => movers.of(anatomy.parent(bone));
    const farOf = ({ bone }: DrivenNode): DrivenNode => movers.of(FAR_ENDS.get(bone));
    const toFarEnd = (mover: DrivenNode): Vec3 =>
      vec3.normalize(vec3.sub(farOf(mover).rest.position, mover.rest.position));

    const limbs = [...new Set([...twists.keys()].map(({ bone }) => movers.of(bone)))];
    const segments = new Map(limbs.map((limb): [DrivenNode, Segment] => [limb, {
      axis: flat(toFarEnd(limb)),
      turns: [parentOf(limb), limb, farOf(limb)].map(solved),
      rolls: new Float64Array(2),
    }]));
    const sharesOf = (mover: DrivenNode): { near: number; far: number } =>
      twists.get(mover) ?? (mover.isBone ? { near: 0, far: 0 } : sharesOf(mover.carrier));
    const twistOf = (mover: DrivenNode): Step["twist"] => {
      if (!twists.has(mover)) return undefined;
      const { axis, rolls } = segments.get(movers.of(mover.bone))!, { near, far } = twists.get(mover)!;
      const carried = mover.isBone ? { near: 0, far: 0 } : sharesOf(mover.carrier);
      // One that the next joint hangs from turns about the line to that joint, and so leaves it in its place.
      const isInLine = movers.ordered([farOf(mover)], ({ carrier }) => carrier).includes(mover);
      const apart = vec3.distance(farOf(mover).rest.position, mover.rest.position) >
        1e-3 * vec3.distance(farOf(mover).rest.position, movers.of(mover.bone).rest.position);
      const line = isInLine && apart ? flat(toFarEnd(mover)) : axis;
      return { axis: line, rolls, near: near - carried.near, far: far - carried.far };
    };

    const changed = [...byNode.values()].filter((mover) =>
      !mover.isBone || twists.has(mover) || twists.has(mover.above) || mover.above !== parentOf(mover)
    );
    const involved = changed.flatMap((mover) => [mover, mover.above]);
    const steps = movers.ordered(involved, (mover) => mover.isBone ? movers.still : mover.carrier);
    const bones = movers.ordered([...steps.filter(({ isBone }) => isBone), ...limbs.map(farOf)], parentOf);

    this.#bones = bones.map((mover) => ({ mover, turn: solved(mover), base: solved(parentOf(mover)) }));
    this.#segments = [...segments.values()];
    this.#steps = steps.map((mover) => (
      { turn: turned(mover), base: mover.isBone ? solved(mover) : turned(mover.carrier), twist: twistOf(mover) }
    ));
    this.#outputs = changed.map((mover) => ({
      floats: mover.floats,
      before: flat(quat.invert(mover.parent.rotation)),
      above: turned(mover.above),
      turn: turned(mover),
      after: flat(mover.rest.rotation),
    }));
    const others = animated.map((entry) => skeleton[entry]).filter(({ humanoid }) => !humanoid);
    this.#rest = Float32Array.from(others.flatMap(({ rotation }) => rotation));
    this.#restAt = FITTED_ROTATIONS + 4 * (animated.length - others.length);
  }

  /** Finishes the fitted pose at `at`, which has room for every animated node and holds the bones alone. */
  drive(values: Float32Array, at: number): void {
    const q = this.#scratch;
    for (const { mover, turn, base } of this.#bones) mover.turnIn(turn, base, values, at);
    for (const { axis, turns, rolls } of this.#segments) {
      for (let joint = 0; joint < 2; joint++) {
        invert(q, turns[joint]);
        multiply(q, q, turns[joint + 1]);
        rolls[joint] = rollAbout(axis, q);
      }
    }
    for (const { turn, base, twist } of this.#steps) {
      q[0] = q[1] = q[2] = 0, q[3] = 1;
      if (twist) {
        const { axis, rolls, near, far } = twist, half = (near * rolls[0] + far * rolls[1]) / 2, sin = Math.sin(half);
        q[0] = sin * axis[0], q[1] = sin * axis[1], q[2] = sin * axis[2], q[3] = Math.cos(half);
      }
      multiply(turn, base, q);
    }
    values.set(this.#rest, at + this.#restAt);
    for (const { floats, before, above, turn, after } of this.#outputs) {
      invert(q, above);
      multiply(q, q, turn);
      const sign = q[3] < 0 ? -1 : 1;
      multiply(q, before, q);
      multiply(q, q, after);
      const k = sign / Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
      for (let c = 0; c < 4; c++) values[at + floats + c] = k * q[c];
    }
  }
}
