// Drops the keys that interpolation can stand in for. The error is measured where it shows, at the joints in model
// space, so a finger loses nearly all its keys and the hips few. A foot that stands still must also stay still.
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { RigDescription } from "../retarget/document.ts";
import { worldTransforms } from "../rig/rig.ts";
import { KeyBuffer } from "./key-buffer.ts";
import { type Probe, ProbedMotion, type ProbedNode } from "./reduce-error.ts";
import type { Take } from "./take.ts";
import type { WriterJob } from "./writer.ts";

/** Frames that are in memory at once. Every track keeps a key where two windows meet. */
const WINDOW = 512;
/** Shares of the tolerance, pass by pass, so that the bones near the root do not use it all. The rest is for rounding. */
const PASSES = [0.4, 0.7, 0.98];
/** Metres from a joint to the skin around it, and to the end of a bone that has no joint there. */
const SKIN = 0.03, TIP = 0.07, FINGER_SKIN = 0.02;
/** A rig whose legs are longer than the first is not in metres, and is taken to have legs of the second. */
const MAX_LEG = 3, USUAL_LEG = 0.85;

function unitsPerMetre({ skeleton }: RigDescription, positions: readonly Vec3[]): number {
  const at = (bone: string): Vec3 | undefined => positions[skeleton.findIndex(({ humanoid }) => humanoid === bone)];
  const hip = at("leftUpperLeg"), end = at("leftFoot") ?? at("head"), leg = hip && end ? vec3.distance(hip, end) : 0;
  return leg > MAX_LEG ? leg / USUAL_LEG : 1;
}

/** The take's tracks on its skeleton, under a first node for its root. Each has probes at its joint and around it. */
function nodesOf(take: Take, description: RigDescription, metre: number): ProbedNode[] {
  const { skeleton, animated } = description, world = worldTransforms(skeleton);
  const hips = Math.max(skeleton.findIndex(({ humanoid }) => humanoid === "hips"), 0);
  const root = { parent: -1, translation: vec3.ZERO, rotation: [0, 0, 0, 1], scale: [1, 1, 1], probes: [] } as const;
  return [
    { ...root, translations: take.root?.position, rotations: take.root?.rotation },
    ...skeleton.map((node, entry): ProbedNode => {
      const bone = node.humanoid ?? "",
        isFoot = /Foot|Toes/.test(bone),
        rotations = take.rotations[animated.indexOf(entry)];
      const isLeaf = !skeleton.some(({ parent }) => parent === entry);
      const reach = /Thumb|Index|Middle|Ring|Little/.test(bone)
        ? FINGER_SKIN
        : isLeaf && bone && !/Toes/.test(bone)
        ? TIP
        : SKIN;
      const around = rotations ? [vec3.X, vec3.Y, vec3.Z] : [];
      const probes = [vec3.ZERO, ...around].map((axis, i): Probe => ({
        offset: vec3.scale(axis, reach * metre / world[entry].scale[0]),
        mayStand: isFoot && i === 0,
      }));
      const translations = entry === hips ? take.hips : take.translations.get(entry);
      return { ...node, parent: node.parent + 1, probes, rotations, translations, scales: take.scales.get(entry) };
    }),
  ];
}

/** Of `keys`, which are frames, those that must stay: from each, the furthest that `bridge` accepts. */
function thin(
  keys: readonly number[],
  fits: (from: number, to: number) => boolean,
  bridge: (from: number, to: number) => void,
): number[] {
  const kept = [keys[0]];
  for (let from = 0; from < keys.length - 1;) {
    let reached = from + 1;
    // Doubles the stride while that fits, and then halves it.
    for (let stride = 1, growing = true; stride >= 1; stride = growing ? 2 * stride : stride >> 1) {
      const to = Math.min(reached + stride, keys.length - 1);
      if (to > reached && fits(keys[from], keys[to])) reached = to;
      else growing = false;
    }
    if (reached > from + 1) bridge(keys[from], keys[reached]);
    kept.push(keys[from = reached]);
  }
  return kept;
}

/** Gives each of the take's tracks its own times, if the job asks for that. `description` has the skeleton that the tracks are for. */
export function reduceKeys(take: Take, description: RigDescription, { reduce: millimetres, stash }: WriterJob): void {
  if (millimetres === undefined || take.times.count < 3) return;
  const metre = unitsPerMetre(description, worldTransforms(description.skeleton).map(({ position }) => position));
  const nodes = nodesOf(take, description, metre), { count } = take.times;
  const tracks = nodes.flatMap((node, index) =>
    [node.translations, node.rotations].flatMap((keys) => keys?.varies ? [{ index, keys }] : [])
  );
  for (const { keys } of tracks) {
    take.reduced.set(keys, { times: new KeyBuffer(1, stash), keys: new KeyBuffer(keys.width, stash) });
  }
  for (let first = 0; first < count - 1; first += WINDOW) {
    const frames = Math.min(WINDOW + 1, count - first),
      motion = new ProbedMotion(nodes, take.times, first, frames, metre);
    const kept = tracks.map(() => Array.from({ length: frames }, (_, frame) => frame));
    for (const share of PASSES) {
      motion.beginPass(share, millimetres / 1000 * metre);
      tracks.forEach(({ index, keys }, i) => {
        const { fits, bridge } = motion.edit(index, keys);
        kept[i] = thin(kept[i], fits, bridge);
      });
    }
    tracks.forEach(({ keys }, i) => {
      const reduced = take.reduced.get(keys)!;
      for (const frame of kept[i].slice(first > 0 ? 1 : 0)) {
        reduced.times.add([take.times.value(first + frame)]);
        reduced.keys.add(motion.valuesOf(keys), keys.width * frame);
      }
    });
  }
}
