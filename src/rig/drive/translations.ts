// Where loose bones and followers belong in a finished pose, and the translations and scales that put right a model
// that was saved away from rest.
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import type { Stretch } from "../proportions.ts";
import { type RigDescription, skeletonNodes } from "../skeleton.ts";
import { flat, invertInto, newQuat, rotateInto } from "./flat.ts";
import { type DrivenNode, type DrivenNodes, scratchFor } from "./driven-nodes.ts";

/** By entry of the skeleton. */
type ByEntry = Readonly<Record<number, Vec3>>;

export interface Offsets {
  readonly translations?: ByEntry;
  readonly scales?: ByEntry;
}

/** Of a node's distance from its bone's parent, or of its own scale. Less than this is rounding. */
const SAME = 1e-5;

/** A point that is rigid with a driven node. */
interface Point {
  /** The driven node's own position and delta in the pose. */
  readonly position: Float64Array;
  readonly delta: Float64Array;
  /** From the driven node, at rest. It lengthens with `bone`. */
  readonly offset: Float64Array;
  readonly bone: HumanBone | undefined;
}

interface Output {
  readonly driven: DrivenNode;
  readonly position: Float64Array;
  readonly parent: Point;
  readonly intoParent: Float64Array;
}

function locate(out: Float64Array, { position, delta, offset, bone }: Point, stretch: Stretch | undefined): void {
  const length = stretch && bone ? stretch(bone) : 1;
  rotateInto(out, delta, offset);
  for (let c = 0; c < 3; c++) out[c] = position[c] + length * out[c];
}

/** A follower that hangs from a copy of its bone, or at its bone's joint from a copy of the bone before, stays in place. */
function keepsPlace(driven: DrivenNode, nodes: DrivenNodes): boolean {
  const { above, carrier, bone } = driven;
  if (above === carrier) return true;
  if (driven.isBone || above === nodes.still) return false;
  if (nodes.rig.twists?.some(({ node }) => nodes.anatomy.boneOf(node) === above.bone)) return false;
  if (above.bone === bone) return true;
  const before = nodes.of(nodes.anatomy.parent(bone)), joint = carrier.rest.position;
  return above.bone === before.bone &&
    vec3.distance(driven.rest.position, joint) < SAME * vec3.distance(before.rest.position, joint);
}

export class TranslationDriver {
  /** Whether `place` leaves a pose's floats alone, and so may be asked again. It moves hips that hang from a follower. */
  readonly isRepeatable: boolean;
  /** Whether any pose has offsets. */
  readonly isNeeded: boolean;
  readonly #deltas: readonly { driven: DrivenNode; delta: Float64Array; base: Float64Array }[];
  readonly #hips: { position: Float64Array; scale: Vec3; parent: Point };
  readonly #positions: readonly { position: Float64Array; point: Point }[];
  readonly #outputs: readonly Output[];
  readonly #restored: readonly { entry: number; translation: Vec3; bone: HumanBone | undefined }[];
  readonly #scales: ByEntry | undefined;
  readonly #vector = new Float64Array(3);
  readonly #rotation = newQuat();

  constructor(nodes: DrivenNodes, { skeleton }: RigDescription) {
    const { rig, anatomy, still } = nodes, hips = nodes.of("hips"), deltaOf = scratchFor(), placeOf = scratchFor();
    const pointOn = (driven: DrivenNode, rest: Vec3): Point => ({
      position: placeOf(driven),
      delta: deltaOf(driven),
      offset: flat(vec3.sub(rest, driven.rest.position)),
      bone: driven === still ? undefined : driven.bone,
    });
    const loose = [...nodes.byNode.values()].filter((driven) => !keepsPlace(driven, nodes));
    const placed = nodes.ordered(loose.flatMap((driven) => [driven, driven.above]), ({ carrier }) => carrier);
    const turning = nodes.ordered([...placed.map(({ carrier }) => carrier), ...loose.map(({ above }) => above)], (
      { above },
    ) => above);

    this.#deltas = turning.map((driven) => ({ driven, delta: deltaOf(driven), base: deltaOf(driven.above) }));
    const { position, rotation, scale } = hips.parent;
    const parent = { position: flat(position), delta: flat(rotation), offset: this.#vector, bone: undefined };
    this.#hips = { position: placeOf(hips), scale, parent };
    this.#positions = placed.filter((driven) => driven !== hips)
      .map((driven) => ({ position: placeOf(driven), point: pointOn(driven.carrier, driven.rest.position) }));
    this.#outputs = loose.map((driven) => ({
      driven,
      position: placeOf(driven),
      parent: pointOn(driven.above, driven.parent.position),
      intoParent: flat(quat.invert(driven.parent.rotation)),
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
    for (const { driven, delta, base } of this.#deltas) driven.deltaIn(delta, base, values, at);
    for (let c = 0; c < 3; c++) v[c] = values[at + c] * hips.scale[c];
    locate(hips.position, hips.parent, undefined);
    for (const { position, point } of this.#positions) locate(position, point, stretch);
    for (const { driven, position, parent, intoParent } of this.#outputs) {
      locate(v, parent, stretch);
      for (let c = 0; c < 3; c++) v[c] = position[c] - v[c];
      invertInto(q, parent.delta);
      rotateInto(v, q, v);
      rotateInto(v, intoParent, v);
      const { scale } = driven.parent, translation: Vec3 = [v[0] / scale[0], v[1] / scale[1], v[2] / scale[2]];
      if (position === hips.position) values.set(translation, at);
      else translations[driven.entry] = translation;
    }
    return { translations, scales: this.#scales };
  }
}
