// BVH as both three.js and Blender read it: only the root has position channels and its OFFSET is zero, every joint
// has three rotations, and names are unique single words.
import { clamp, DEGREE, rounded } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { HumanBone } from "../pose/humanoid.ts";
import type { NormalizedBone } from "../rig/normalized.ts";
import { EulerCurve, type EulerOrder } from "./euler.ts";
import { type EvenRate, evenRate } from "./even-rate.ts";
import { gatherNormalized } from "./normalized-takes.ts";
import { type Take, warnOfValues } from "./take.ts";
import { type ExportedFile, utf8, type WriterJob } from "./writer.ts";

const FRAMES_PER_PIECE = 128;
const [X, Y, Z] = [0, 1, 2];

/** Gimbal lock is a quarter turn about the middle axis, so that is the one that the joint turns about least. */
function orderOf(bone: HumanBone): EulerOrder {
  if (/Leg|Foot|Toes/.test(bone)) return [X, Z, Y];
  if (/LowerArm|Thumb/.test(bone)) return [Y, Z, X];
  if (/Hand/.test(bone)) return [Z, Y, X];
  return /left|right/.test(bone) ? [Z, X, Y] : [Y, Z, X];
}

const lengths = (offset: Vec3): string => offset.map((value) => rounded(value, 1e6).toFixed(6)).join(" ");

/** The rig's own names, where they can be made plain words that differ. Blender cuts names at 63 characters. */
function jointNames(bones: readonly NormalizedBone[]): string[] {
  const names = bones.map(({ name }) => name.replace(/[ [\].:/|]/g, "_"));
  const usable = names.every((name) => /^[\w-]{1,63}$/.test(name) && !/^(node_\d+|ENDSITE)$/.test(name));
  return usable && new Set(names).size === names.length ? names : bones.map(({ bone }) => bone);
}

/** Where a bone with no joint below it ends. */
function endOf({ bone, offset, tip }: NormalizedBone): Vec3 {
  const size = vec3.length(offset);
  if (tip && vec3.length(tip) > 0.05 * size) return tip;
  if (/Foot|Toes/.test(bone)) return vec3.scale(vec3.Z, size / 3);
  return bone === "head" ? vec3.scale(vec3.Y, size) : vec3.scale(offset, 1 / 2);
}

/** The HIERARCHY section, and the bones in the order of their channels. */
function hierarchy(bones: readonly NormalizedBone[]): { text: string; order: number[] } {
  const names = jointNames(bones), order: number[] = [];
  const block = (title: string, lines: string[]): string[] => [title, "{", ...lines.map((line) => `\t${line}`), "}"];
  const joint = (i: number): string[] => {
    const { bone, parent, offset } = bones[i],
      channels = orderOf(bone).map((axis) => `${"XYZ"[axis]}rotation`).join(" ");
    order.push(i);
    const below = [...bones.keys()].filter((child) => bones[child].parent === i).flatMap(joint);
    return block(`${parent < 0 ? "ROOT" : "JOINT"} ${names[i]}`, [
      `OFFSET ${lengths(parent < 0 ? vec3.ZERO : offset)}`,
      parent < 0 ? `CHANNELS 6 Xposition Yposition Zposition ${channels}` : `CHANNELS 3 ${channels}`,
      ...below.length > 0 ? below : block("End Site", [`OFFSET ${lengths(endOf(bones[i]))}`]),
    ]);
  };
  return { text: ["HIERARCHY", ...joint(bones.findIndex(({ parent }) => parent < 0))].join("\n"), order };
}

/** `timeOf` gives each frame's moment, which may be before, between or after the take's keys. */
function* bvhText(
  take: Take,
  bones: readonly NormalizedBone[],
  { frames, frameSeconds }: EvenRate,
  timeOf: (frame: number) => number,
): Generator<string> {
  const { text, order } = hierarchy(bones), { times } = take;
  const joints = order.map((i) => ({ track: take.rotations[i], curve: new EulerCurve(orderOf(bones[i].bone)) }));
  yield `${text}\nMOTION\nFrames: ${frames}\nFrame Time: ${frameSeconds.toFixed(10)}\n`;

  let lines = "";
  for (let frame = 0, key = 0; frame < frames; frame++) {
    const time = Math.fround(timeOf(frame));
    while (key + 1 < times.count && times.value(key + 1) <= time) key++;
    const next = Math.min(key + 1, times.count - 1), from = times.value(key);
    const t = next === key ? 0 : clamp((time - from) / (times.value(next) - from), 0, 1);
    // Neighbouring keys are in one hemisphere already, and the curve needs no unit length, so a lerp will do.
    const at = (track: Take["hips"], part: number): number =>
      t === 0 ? track.value(key, part) : (1 - t) * track.value(key, part) + t * track.value(next, part);

    const numbers = [X, Y, Z].map((axis) => rounded(at(take.hips, axis), 1e5));
    for (const { track, curve } of joints) {
      curve.advance([at(track, 0), at(track, 1), at(track, 2), at(track, 3)]);
      for (const angle of curve.angles) numbers.push(rounded(angle / DEGREE, 1e3));
    }
    lines += `${numbers.join(" ")}\n`;
    if ((frame + 1) % FRAMES_PER_PIECE > 0 && frame + 1 < frames) continue;
    yield lines;
    lines = "";
  }
}

export async function writeBvh(job: WriterJob): Promise<ExportedFile[]> {
  const { people, times } = await gatherNormalized(job, "bvh"), rate = evenRate(times, "BVH", job.warn);
  const timeOf = (frame: number): number => rate.resampled ? frame * rate.frameSeconds : times[frame];
  warnOfValues(job, "BVH", people.map(({ take }) => take));
  return people.map(({ person, take, bones }) => ({ person, bytes: utf8(bvhText(take, bones, rate, timeOf)) }));
}
