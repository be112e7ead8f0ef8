// Which parts of the body a track may move.
import * as z from "zod";
import { BONE_PARENTS, HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";

export interface Mask {
  /** Of the root's travel and height. */
  readonly root: number;
  /** 0 to 1 for each of the `HUMAN_BONES`. */
  readonly bones: Float32Array;
  /** As it was written. */
  readonly given: z.output<typeof maskSchema>;
}

const NAMES = ["upperBody", "lowerBody", "root", ...HUMAN_BONES] as const;
type Name = typeof NAMES[number];
const name = z.enum(NAMES);

export const maskSchema = z.union(
  [name, z.array(name).max(NAMES.length), z.partialRecord(name, z.number().min(0).max(1))],
  'expected "upperBody", "lowerBody", "root" or a humanoid bone such as "rightShoulder"; a list of them; or a weight ' +
    "from 0 to 1 for each",
).describe("A bone stands for itself and all below it. Of two names that cover a bone, the later one counts.");

const isUnder = (bone: HumanBone | undefined, top: string): boolean =>
  bone !== undefined && (bone === top || isUnder(BONE_PARENTS[bone], top));

function covers(name: Name, bone: HumanBone): boolean {
  return name === "lowerBody" ? !isUnder(bone, "spine") : isUnder(bone, name === "upperBody" ? "spine" : name);
}

export function maskOf(given: z.output<typeof maskSchema>): Mask {
  const listed = typeof given === "string" ? [given] : given;
  const weights = Array.isArray(listed) ? listed.map((name) => [name, 1]) : Object.entries(listed);
  const bones = new Float32Array(HUMAN_BONES.length);
  let root = 0;
  for (const [name, weight] of weights as [Name, number][]) {
    if (name === "root" || covers(name, "hips")) root = weight;
    HUMAN_BONES.forEach((bone, i) => covers(name, bone) && (bones[i] = weight));
  }
  return { root, bones, given };
}
