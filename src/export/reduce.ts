// Drops the keys that interpolation can stand in for. The error is measured where it shows, at the joints in model
// space, so a finger loses nearly all its keys and the hips few. A foot that stands still must also stay still.
import * as quat from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { RigDescription } from "../retarget/document.ts";
import { worldTransforms } from "../rig/rig.ts";
import { KeyBuffer } from "./key-buffer.ts";
import { type MeasuredNode, MeasuredWindow } from "./reduce-error.ts";
import { type DenseTrack, thin } from "./reduce-track.ts";
import { hipsEntry, type Take } from "./take.ts";
import type { WriterJob } from "./writer.ts";

/** Frames that are in memory at once. Every track keeps a key where two windows meet. */
const WINDOW = 512;
/** The share of the tolerance that is used. The rest is for rounding to float32. */
const USED_SHARE = 0.98;
/** A track that has lost keys may leave room for one that came before it. */
const PASSES = 2;
/** Metres from a joint to the skin that shows its turning. At 5 mm, a bone may turn by 5° and a finger by 11°. */
const REACH = 0.06, FINGER_REACH = 0.025;
/** The same for a limb's bone with no joint at its end, as where the foot is loose or absent. */
const LIMB_REACH = 0.4;
/** Metres. A rig with legs longer than `MAX_LEG` is in another unit, which is found by taking them to be `USUAL_LEG`. */
const MAX_LEG = 3, USUAL_LEG = 0.85;

function unitsPerMetre({ skeleton }: RigDescription): number {
  const world = worldTransforms(skeleton);
  const at = (bone: string): Vec3 | undefined =>
    world[skeleton.findIndex(({ humanoid }) => humanoid === bone)]?.position;
  const hip = at("leftUpperLeg"), end = at("leftFoot") ?? at("head"), leg = hip && end ? vec3.distance(hip, end) : 0;
  return leg > MAX_LEG ? leg / USUAL_LEG : 1;
}

function reachOf(skeleton: RigDescription["skeleton"], entry: number): number {
  const bone = skeleton[entry].humanoid ?? "";
  if (/Thumb|Index|Middle|Ring|Little/.test(bone)) return FINGER_REACH;
  return /Arm|Leg/.test(bone) && !skeleton.some(({ parent }) => parent === entry) ? LIMB_REACH : REACH;
}

/** Some frames of a take, with the tracks that vary as they are being thinned. */
interface TakeWindow {
  readonly times: Float64Array;
  /** The skeleton, under a first node for the take's root. */
  readonly nodes: readonly MeasuredNode[];
  /** In the order of their nodes. */
  readonly tracks: readonly (DenseTrack & { readonly node: number; readonly source: KeyBuffer })[];
}

function windowOf(take: Take, description: RigDescription, first: number, metre: number): TakeWindow {
  const { skeleton, animated } = description;
  const frames = Math.min(WINDOW + 1, take.times.count - first), tracks: TakeWindow["tracks"][number][] = [];
  const read = (keys: KeyBuffer): Float64Array => {
    const { width } = keys, values = new Float64Array(width * frames);
    for (let frame = 0; frame < frames; frame++) {
      for (let c = 0; c < width; c++) values[width * frame + c] = keys.value(first + frame, c);
    }
    return values;
  };
  const open = (node: number, source: KeyBuffer | undefined): Float64Array | undefined => {
    if (!source?.varies) return source && read(source);
    const values = read(source), keys = [...Array(frames).keys()];
    tracks.push({ node, source, width: source.width, original: values.slice(), values, keys });
    return values;
  };
  const hips = hipsEntry(description);
  const root: MeasuredNode = {
    parent: -1,
    translation: vec3.ZERO,
    rotation: quat.IDENTITY,
    scale: [1, 1, 1],
    reach: REACH * metre,
    isFoot: false,
    translations: open(0, take.root?.position),
    rotations: open(0, take.root?.rotation),
  };
  const nodes = skeleton.map((node, entry): MeasuredNode => ({
    ...node,
    parent: node.parent + 1,
    reach: reachOf(skeleton, entry) * metre,
    isFoot: /Foot|Toes/.test(node.humanoid ?? ""),
    translations: open(entry + 1, entry === hips ? take.hips : take.translations.get(entry)),
    rotations: open(entry + 1, take.rotations[animated.indexOf(entry)]),
    scales: take.scales.has(entry) ? read(take.scales.get(entry)!) : undefined,
  }));
  return { times: read(take.times), nodes: [root, ...nodes], tracks };
}

function reduceWindow({ times, nodes, tracks }: TakeWindow, tolerance: number, metre: number): void {
  const measured = new MeasuredWindow(nodes, times, tolerance, metre);
  // Over a planted foot the hips and the leg undo each other's motion, which they still do if they lose the same keys.
  const legs = tracks.filter(({ node }) => measured.legNodes.has(node));
  if (legs.length > 0) {
    measured.startPass();
    thin(legs, times, measured.checkUnder(0));
  }
  for (let pass = 0; pass < PASSES; pass++) {
    measured.startPass();
    for (const track of tracks) thin([track], times, measured.checkUnder(track.node));
  }
}

/** Gives each of the take's tracks its own times, if the job asks for that. `description` has the skeleton that the tracks are for. */
export function reduceKeys(take: Take, description: RigDescription, { reduce: millimetres, stash }: WriterJob): void {
  if (millimetres === undefined || take.times.count < 3) return;
  const metre = unitsPerMetre(description);
  for (let first = 0; first < take.times.count - 1; first += WINDOW) {
    const window = windowOf(take, description, first, metre);
    reduceWindow(window, USED_SHARE * millimetres / 1000 * metre, metre);
    for (const { source, width, values, keys } of window.tracks) {
      if (first === 0) take.reduced.set(source, { times: new KeyBuffer(1, stash), keys: new KeyBuffer(width, stash) });
      const reduced = take.reduced.get(source)!;
      for (const frame of keys.slice(first > 0 ? 1 : 0)) {
        reduced.times.add([window.times[frame]]);
        reduced.keys.add(values, width * frame);
      }
    }
  }
}
