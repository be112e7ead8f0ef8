// The `fit` kernel gives each bone the local rotation that is right if it hangs from its humanoid parent. This finishes
// the pose for the hierarchy as it is: loose bones and followers, and the twist bones' shares of each limb's roll.
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import { DEGREE, smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { FAR_ENDS } from "../../pose/humanoid.ts";
import type { RigDescription } from "../skeleton.ts";
import { flat, invertInto, multiplyInto, newQuat } from "./flat.ts";
import { type DrivenNode, type DrivenNodes, scratchFor } from "./driven-nodes.ts";

/** A roll is ambiguous at a half turn, where a share of it would jump. So from here on, less of it is shared. */
const MAX_ROLL = 150 * DEGREE;
/** Nor has a limb that points backward along itself any roll. These are cosines of half its swing. */
const NO_ROLL = 0.05, WHOLE_ROLL = 0.25;

/** A limb's bone that has twist bones. */
interface Segment {
  readonly axis: Float64Array;
  /** The deltas of the bone before it, itself and the next, as solved. */
  readonly deltas: readonly Float64Array[];
  /** Radians: its roll against the bone before, and the next bone's against it. */
  readonly rolls: Float64Array;
}

/** A driven node turns as `base` does, and then perhaps about an axis by shares of a segment's two rolls. */
interface Step {
  readonly delta: Float64Array;
  readonly base: Float64Array;
  readonly twist: { axis: Float64Array; rolls: Float64Array; near: number; far: number } | undefined;
}

/** A local rotation is `before` · the inverse of `above` · `delta` · `after`. */
interface Output {
  readonly floats: number;
  readonly before: Float64Array;
  readonly above: Float64Array;
  readonly delta: Float64Array;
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
  readonly #bones: readonly { driven: DrivenNode; delta: Float64Array; base: Float64Array }[];
  readonly #segments: readonly Segment[];
  readonly #steps: readonly Step[];
  readonly #outputs: readonly Output[];
  /** The rest rotations of all that is animated after the bones, and where they go in a pose. */
  readonly #rest: Float32Array;
  readonly #restAt: number;
  readonly #scratch = newQuat();

  constructor(nodes: DrivenNodes, { skeleton, animated }: RigDescription) {
    const { anatomy, rig, byNode } = nodes, solved = scratchFor(), finished = scratchFor();
    const twists = new Map(rig.twists?.map((twist) => [byNode.get(twist.node)!, twist]));
    const parentOf = ({ bone }: DrivenNode): DrivenNode => nodes.of(anatomy.parent(bone));
    const farOf = ({ bone }: DrivenNode): DrivenNode => nodes.of(FAR_ENDS.get(bone));
    const toFarEnd = (driven: DrivenNode): Vec3 =>
      vec3.normalize(vec3.sub(farOf(driven).rest.position, driven.rest.position));

    const limbs = [...new Set([...twists.keys()].map(({ bone }) => nodes.of(bone)))];
    const segments = new Map(limbs.map((limb): [DrivenNode, Segment] => [limb, {
      axis: flat(toFarEnd(limb)),
      deltas: [parentOf(limb), limb, farOf(limb)].map(solved),
      rolls: new Float64Array(2),
    }]));
    const sharesOf = (driven: DrivenNode): { near: number; far: number } =>
      twists.get(driven) ?? (driven.isBone ? { near: 0, far: 0 } : sharesOf(driven.carrier));
    const twistOf = (driven: DrivenNode): Step["twist"] => {
      if (!twists.has(driven)) return undefined;
      const { axis, rolls } = segments.get(nodes.of(driven.bone))!, { near, far } = twists.get(driven)!;
      const carried = driven.isBone ? { near: 0, far: 0 } : sharesOf(driven.carrier);
      // One that the next joint hangs from turns about the line to that joint, and so leaves it in its place.
      const isInLine = nodes.ordered([farOf(driven)], ({ carrier }) => carrier).includes(driven);
      const apart = vec3.distance(farOf(driven).rest.position, driven.rest.position) >
        1e-3 * vec3.distance(farOf(driven).rest.position, nodes.of(driven.bone).rest.position);
      const line = isInLine && apart ? flat(toFarEnd(driven)) : axis;
      return { axis: line, rolls, near: near - carried.near, far: far - carried.far };
    };

    const changed = [...byNode.values()].filter((driven) =>
      !driven.isBone || twists.has(driven) || twists.has(driven.above) || driven.above !== parentOf(driven)
    );
    const involved = changed.flatMap((driven) => [driven, driven.above]);
    const steps = nodes.ordered(involved, (driven) => driven.isBone ? nodes.still : driven.carrier);
    const bones = nodes.ordered([...steps.filter(({ isBone }) => isBone), ...limbs.map(farOf)], parentOf);

    this.#bones = bones.map((driven) => ({ driven, delta: solved(driven), base: solved(parentOf(driven)) }));
    this.#segments = [...segments.values()];
    this.#steps = steps.map((driven) => (
      {
        delta: finished(driven),
        base: driven.isBone ? solved(driven) : finished(driven.carrier),
        twist: twistOf(driven),
      }
    ));
    this.#outputs = changed.map((driven) => ({
      floats: driven.floats,
      before: flat(quat.invert(driven.parent.rotation)),
      above: finished(driven.above),
      delta: finished(driven),
      after: flat(driven.rest.rotation),
    }));
    const others = animated.map((entry) => skeleton[entry]).filter(({ humanoid }) => !humanoid);
    this.#rest = Float32Array.from(others.flatMap(({ rotation }) => rotation));
    this.#restAt = FITTED_ROTATIONS + 4 * (animated.length - others.length);
  }

  /** Finishes the fitted pose at `at`, which has room for every animated node and holds the bones alone. */
  drive(values: Float32Array, at: number): void {
    const q = this.#scratch;
    for (const { driven, delta, base } of this.#bones) driven.deltaIn(delta, base, values, at);
    for (const { axis, deltas, rolls } of this.#segments) {
      for (let joint = 0; joint < 2; joint++) {
        invertInto(q, deltas[joint]);
        multiplyInto(q, q, deltas[joint + 1]);
        rolls[joint] = rollAbout(axis, q);
      }
    }
    for (const { delta, base, twist } of this.#steps) {
      q[0] = q[1] = q[2] = 0, q[3] = 1;
      if (twist) {
        const { axis, rolls, near, far } = twist, half = (near * rolls[0] + far * rolls[1]) / 2, sin = Math.sin(half);
        q[0] = sin * axis[0], q[1] = sin * axis[1], q[2] = sin * axis[2], q[3] = Math.cos(half);
      }
      multiplyInto(delta, base, q);
    }
    values.set(this.#rest, at + this.#restAt);
    for (const { floats, before, above, delta, after } of this.#outputs) {
      invertInto(q, above);
      multiplyInto(q, q, delta);
      const sign = q[3] < 0 ? -1 : 1;
      multiplyInto(q, before, q);
      multiplyInto(q, q, after);
      const k = sign / Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
      for (let c = 0; c < 4; c++) values[at + floats + c] = k * q[c];
    }
  }
}
