// Our own rig format. It is the head of a pose document, so any pose document also serves as a rig.
import * as z from "zod";
import { parseOrRefuse, quote } from "../../errors.ts";
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import type { RigNode } from "../rig.ts";
import { spaceOf, SPACES } from "../space.ts";
import { invalidRig, type RigSource, unitRotation } from "./source.ts";

const RIG_JSON_VERSION = 1;

const number = z.number();

const nodeSchema = z.strictObject({
  name: z.string(),
  parent: z.union(
    [z.int().min(-1), z.string(), z.null()],
    "expected an earlier node's name or index, or null for a root",
  ),
  translation: z.tuple([number, number, number]).default([0, 0, 0]),
  rotation: z.tuple([number, number, number, number]).default([0, 0, 0, 1]),
  scale: z.tuple([number, number, number]).default([1, 1, 1]),
  humanoid: z.enum(HUMAN_BONES, "expected a VRM 1.0 bone name such as leftUpperArm, or null").nullish(),
  /** A pose document has it. Here a node's index is its place in `skeleton`. */
  node: z.int().optional(),
});

const rigSchema = z.object({
  version: z.literal(RIG_JSON_VERSION, `this Posewire reads rig JSON with "version": ${RIG_JSON_VERSION}`),
  space: z.enum(SPACES).default("gltf"),
  skeleton: z.array(nodeSchema),
});

export function readRigJson(json: unknown): RigSource {
  const { space, skeleton } = parseOrRefuse(rigSchema, json, "invalid-rig", "rig field");
  // Each change of space is its own inverse.
  const toGltf = spaceOf({ format: "json" }, space);
  const latestNamed = new Map<string, number>(), declared: Partial<Record<HumanBone, number>> = {};
  const nodes = skeleton.map((entry, i): RigNode => {
    const { name, scale, humanoid } = entry, label = `${quote(name)} (node ${i})`;
    const parent = typeof entry.parent === "string" ? latestNamed.get(entry.parent) : entry.parent ?? -1;
    if (parent === undefined || parent >= i) {
      throw invalidRig(
        `The parent of ${label} is ${quote(entry.parent)}, which is not an earlier node: list parents first.`,
      );
    }
    if (humanoid && humanoid in declared) {
      throw invalidRig(`Both node ${declared[humanoid]} and ${label} are marked as ${humanoid}: keep one.`);
    }
    if (humanoid) declared[humanoid] = i;
    latestNamed.set(name, i);
    const translation = toGltf.position(entry.translation);
    const rotation = toGltf.rotation(unitRotation(entry.rotation, label));
    return { name: name || `node_${i}`, parent, translation, rotation, scale };
  });
  return { format: "json", nodes, declared };
}
