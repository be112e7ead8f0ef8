// Items written by hand: nodes, simple shapes in draw order, and keyframes.
import * as z from "zod";
import { parseOrRefuse } from "../../errors.ts";
import { HUMAN_BONES } from "../../pose/humanoid.ts";
import type { RigNode } from "../../rig/rig.ts";
import type { Channel, NodePath } from "../clips/channel.ts";
import {
  amountSchema,
  checkTimes,
  durationOf,
  gatherKeys,
  keyFields,
  keyList,
  nameSchema,
  rotationSchema,
  timelineFields,
  toRotation,
  vectorSchema,
} from "../clips/json.ts";
import { type Item, type ItemClip, MAX_ITEM_NODES } from "./item.ts";

const ITEM_VERSION = 1;
const PATHS: readonly NodePath[] = ["translation", "rotation", "scale"];

const size = amountSchema.positive(), centre = vectorSchema.default([0, 0, 0]), degrees = z.number().min(-360).max(360);

const shapeSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("capsule"), from: centre, to: centre, radius: size }),
  z.strictObject({ kind: z.literal("box"), centre, size: z.tuple([size, size, size]) }),
  z.strictObject({
    kind: z.literal("arc"),
    centre,
    radius: size,
    tube: size,
    from: degrees.default(0),
    to: degrees.default(360),
  }),
]);

const transformFields = {
  translation: vectorSchema.optional(),
  rotation: rotationSchema.optional(),
  scale: vectorSchema.optional(),
};

const clipSchema = z.strictObject({
  ...timelineFields,
  keys: keyList(z.strictObject({ ...keyFields, nodes: z.record(nameSchema, z.strictObject(transformFields)) })),
}).superRefine(checkTimes);

const itemSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(ITEM_VERSION),
  name: nameSchema.optional(),
  bone: z.enum(HUMAN_BONES, { error: 'expected a VRM 1.0 bone, such as "hips" or "rightHand"' }).optional()
    .describe("The bone that it is made for."),
  nodes: z.array(z.strictObject({ name: nameSchema, parent: nameSchema.optional(), ...transformFields }))
    .min(1).max(MAX_ITEM_NODES).describe("Parents first."),
  slots: z.array(z.strictObject({
    name: nameSchema,
    bone: nameSchema.optional().describe("The node that carries it. Without it, the first."),
    shape: shapeSchema.optional(),
    color: z.string().regex(/^#[0-9a-f]{6}$/i, 'expected a colour such as "#ff8800"').optional(),
  })).max(MAX_ITEM_NODES).default([]).describe("Back to front."),
  separators: z.array(nameSchema).max(MAX_ITEM_NODES).default([]).describe("Slots that each start a new part."),
  baseOrder: z.int().min(-1000).max(1000).default(1),
  clips: z.record(nameSchema, clipSchema).default({}),
}).superRefine(({ nodes, slots, separators, clips }, context) => {
  const refuse = (path: (string | number)[], input: string, message: string): void =>
    context.addIssue({ code: "custom", path, input, message });
  const nodeNames = nodes.map(({ name }) => name), slotNames = slots.map(({ name }) => name);
  for (const [list, names] of [["nodes", nodeNames], ["slots", slotNames]] as const) {
    names.forEach((name, i) => names.indexOf(name) < i && refuse([list, i, "name"], name, "give each its own name"));
  }
  nodes.forEach(({ parent }, i) => {
    if (parent && !nodeNames.slice(0, i).includes(parent)) {
      refuse(["nodes", i, "parent"], parent, "name an earlier node");
    }
  });
  slots.forEach(({ bone }, i) => {
    if (bone && !nodeNames.includes(bone)) refuse(["slots", i, "bone"], bone, "name one of the item's nodes");
  });
  separators.forEach((name, i) => slotNames.includes(name) || refuse(["separators", i], name, "name one of the slots"));
  for (const [clip, { keys }] of Object.entries(clips)) {
    keys.forEach((key, i) => {
      const stray = Object.keys(key.nodes).find((name) => !nodeNames.includes(name));
      if (stray) refuse(["clips", clip, "keys", i, "nodes"], stray, "name one of the item's nodes");
    });
  }
});

export type ItemJson = z.input<typeof itemSchema>;

function toClip(name: string, clip: z.output<typeof clipSchema>, places: ReadonlyMap<string, number>): ItemClip {
  const channels = PATHS.flatMap((path): Channel[] => {
    const byNode = gatherKeys(
      clip,
      (key) =>
        Object.entries(key.nodes).flatMap(([node, { [path]: value }]) =>
          value ? [[places.get(node)!, path === "rotation" ? toRotation(value) : value] as const] : []
        ),
    );
    return [...byNode].map(([node, keys]) => ({ ...keys, node, path }));
  });
  return { name, duration: durationOf(clip), channels };
}

/** `json` is parsed, and unchecked. `name` is used if it has none of its own. Refuses with `invalid-item`. */
export function itemFromJson(json: unknown, name: string): Item {
  const file = parseOrRefuse(itemSchema, json, "invalid-item", "item field"), { bone, separators, baseOrder } = file;
  const places = new Map(file.nodes.map((node, place) => [node.name, place]));
  const nodes = file.nodes.map(({ name, parent, translation, rotation, scale }): RigNode => ({
    name,
    parent: parent ? places.get(parent)! : -1,
    translation: translation ?? [0, 0, 0],
    rotation: toRotation(rotation ?? [0, 0, 0, 1]),
    scale: scale ?? [1, 1, 1],
  }));
  const slots = file.slots.map((slot) => ({ ...slot, bone: slot.bone ?? nodes[0].name }));
  const clips = new Map(Object.entries(file.clips).map(([name, clip]) => [name, toClip(name, clip, places)]));
  return { name: file.name ?? name, ...bone ? { bone } : {}, nodes, slots, separators, baseOrder, clips };
}
