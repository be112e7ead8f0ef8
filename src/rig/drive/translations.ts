// Where loose bones and followers belong in a finished pose, and the translations and scales that put right a model
// that was saved away from rest.
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import type { Stretch } from "../proportions.ts";
import { type RigDescription, skeletonNodes } from "../skeleton.ts";
import { flat, invert, newQuat, rotate } from "./flat.ts";
import { type DrivenNode, type Movers, scratchFor } from "./movers.ts";

/** By entry of the skeleton. */
type ByEntry = Readonly<Record<number, Vec3>>;

export interface Offsets {
  readonly translations?: ByEntry;
  readonly scales?: ByEntry;
}

/** Of a node's distance from its bone's parent, or of its own scale. Less than this is rounding. */
const SAME = 1e-5;

/** A point that is rigid with a mover. */
interface Point {
  /** The mover's own position and turn in the pose. */
  readonly position: Float64Array;
  readonly turn: Float64Array;
  /** From the mover, at rest. It lengthens with `bone`. */
  readonly offset: Float64Array;
  readonly bone: HumanBone | undefined;
}

interface Output {
  readonly mover: DrivenNode;
  readonly position: Float64Array;
  readonly parent: Point;
  readonly intoParent: Float64Array;
}

function locate(out: Float64Array, { position, turn, offset, bone }: Point, stretch: Stretch | undefined): void {
  const length = stretch && bone ? stretch(bone) : 1;
  rotate(out, turn, offset);
  for (let c = 0; c < 3; c++) out[c] = position[c] + length * out[c];
}

/** A follower that hangs from a copy of its bone, or at its bone's joint from a copy of the bone before, stays in place. */
function keepsPlace(mover: DrivenNode, movers: Movers): boolean {
  const { above, carrier, bone } = mover;
  if (above === carrier) return true;
  if (mover.isBone || above === movers.still) return false;
  if (movers.rig.twists?.some(({ node }) => movers.anatomy.boneOf(node) === above.bone)) return false;
  if (above.bone === bone) return true;
  const before = movers.of(movers.anatomy.parent(bone)), joint = carrier.rest.position;
  return above.bone === before.bone &&
    vec3.distance(mover.rest.position, joint) < SAME * vec3.distance(before.rest.position, joint);
}

export class TranslationDriver {
  /** Whether `place` leaves a pose's floats alone, and so may be asked again. It moves hips that hang from a follower. */
  readonly isRepeatable: boolean;
  /** Whether any pose has offsets. */
  readonly isNeeded: boolean;
  readonly #turns: readonly { mover: DrivenNode; turn: Float64Array; base: Float64Array }[];
  readonly #hips: { position: Float64Array; scale: Vec3; parent: Point };
  readonly #positions: readonly { position: Float64Array; point: Point }[];
  readonly #outputs: readonly Output[];
  readonly #restored: readonly { entry: number; translation: Vec3; bone: HumanBone | undefined }[];
  readonly #scales: ByEntry | undefined;
  readonly #vector = new Float64Array(3);
  readonly #rotation = newQuat();

  constructor(movers: Movers, { skeleton }: RigDescription) {
    const { rig, anatomy, still } = movers, hips = movers.of("hips"), turnOf = scratchFor(), placeOf = scratchFor();
    const pointOn = (mover: DrivenNode, rest: Vec3): Point => ({
      position: placeOf(mover),
      turn: turnOf(mover),
      offset: flat(vec3.sub(rest, mover.rest.position)),
      bone: mover === still ? undefined : mover.bone,
    });
    const loose = [...movers.byNode.values()].filter((mover) => !keepsPlace(mover, movers));
    const placed = movers.ordered(loose.flatMap((mover) => [mover, mover.above]), ({ carrier }) => carrier);
    const turning = movers.ordered([...placed.map(({ carrier }) => carrier), ...loose.map(({ above }) => above)], (
      { above },
    ) => above);

    this.#turns = turning.map((mover) => ({ mover, turn: turnOf(mover), base: turnOf(mover.above) }));
    const { position, rotation, scale } = hips.parent;
    const parent = { position: flat(position), turn: flat(rotation), offset: this.#vector, bone: undefined };
    this.#hips = { position: placeOf(hips), scale, parent };
    this.#positions = placed.filter((mover) => mover !== hips)
      .map((mover) => ({ position: placeOf(mover), point: pointOn(mover.carrier, mover.rest.position) }));
    this.#outputs = loose.map((mover) => ({
      mover,
      position: placeOf(mover),
      parent: pointOn(mover.above, mover.parent.position),
      intoParent: flat(quat.invert(mover.parent.rotation)),
    }));

    const differs = (a: Vec3, b: Vec3): boolean => vec3.distance(a, b) > SAME * vec3.length(a);
    const saved = skeletonNodes(rig).map((node, entry) => ({ ...rig.nodes[node], node, entry })).filter((n) => n.saved);
    this.#restored = saved.filter(({ node, translation, saved }) =>
      node !== hips.node && differs(translation, saved!.translation)
    ).map(({ parent, entry }) => ({ entry, translation: skeleton[entry].translation, bone: anatomy.boneOf(parent) }));
    const scaled = saved.filter(({ scale, saved }) => differs(scale, saved!.scale));
    this.#scales = scaled.length > 0 ? Object.fromEntries(scaled.map(({ entry, scale }) => [entry, scale])) : undefined;
    this.isRepeatable = !loose.includes(hips);
    this.isNeeded = loose.length + this.#restored.length + scaled.length > 0;
  }

  /** For the pose at `at`, whose rotations are finished, on a body whose bones may be stretched. */
  place(values: Float32Array, at: number, stretch?: Stretch): Offsets {
    const v = this.#vector, q = this.#rotation, hips = this.#hips, translations: Record<number, Vec3> = {};
    for (const { entry, translation, bone } of this.#restored) {
      translations[entry] = stretch && bone ? vec3.scale(translation, stretch(bone)) : translation;
    }
    for (const { mover, turn, base } of this.#turns) mover.turnIn(turn, base, values, at);
    for (let c = 0; c < 3; c++) v[c] = values[at + c] * hips.scale[c];
    locate(hips.position, hips.parent, undefined);
    for (const { position, point } of this.#positions) locate(position, point, stretch);
    for (const { mover, position, parent, intoParent } of this.#outputs) {
      locate(v, parent, stretch);
      for (let c = 0; c < 3; c++) v[c] = position[c] - v[c];
      invert(q, parent.turn);
      rotate(v, q, v);
      rotate(v, intoParent, v);
      const { scale } = mover.parent, translation: Vec3 = [v[0] / scale[0], v[1] / scale[1], v[2] / scale[2]];
      if (position === hips.position) values.set(translation, at);
      else translations[mover.entry] = translation;
    }
    return { translations, scales: this.#scales };
  }
}
