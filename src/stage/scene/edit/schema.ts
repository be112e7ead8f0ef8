// The changes that can be asked of a stage's scene, and what the service says of it. Safe to import in a browser.
import * as z from "zod";
import { CURVE_NAMES } from "../../../motion/paths/curves.ts";
import { shapeFields } from "../../../motion/paths/schema.ts";
import { commandSchema, SCENE_LIMITS, sceneSchema } from "../schema.ts";

const { title, duration, loop, clips, characters } = sceneSchema.shape;
const id = z.string().describe("A character's id.");
const index = z.int().min(0);
const point = shapeFields.points.element.describe("In the path's own frame.");

const editSchema = z.discriminatedUnion(
  "edit",
  [
    z.strictObject({
      edit: z.literal("add-command"),
      command: commandSchema.describe("Without `at`, it is written at the present time."),
      ended: z.boolean().optional().describe("Its fade ends at that time, as a slider's sweep does when it is let go."),
    }),
    z.strictObject({ edit: z.literal("move-command"), index, at: z.number().min(0).max(SCENE_LIMITS.seconds) }),
    z.strictObject({ edit: z.literal("remove-command"), index }),
    z.strictObject({ edit: z.literal("add-waypoint"), id, index, point }),
    z.strictObject({ edit: z.literal("move-waypoint"), id, index, point }),
    z.strictObject({ edit: z.literal("remove-waypoint"), id, index }),
    z.strictObject({ edit: z.literal("set-curve"), id, curve: z.enum(CURVE_NAMES) }),
    z.strictObject({
      edit: z.literal("set-height"),
      id: id.describe("A character's or a crowd's id."),
      height: characters.unwrap().element.shape.height.unwrap(),
    }),
    z.strictObject({ edit: z.literal("add-clip"), name: title.unwrap(), clip: clips.unwrap().valueType }),
    z.strictObject({ edit: z.literal("set-scene"), title, duration, loop: loop.unwrap().optional() }),
  ],
  'expected "edit" to be add-, move- or remove-command or -waypoint, set-curve, set-height, add-clip or set-scene',
);

export const revisionSchema = z.string().nullable().describe("Changes whenever the scene does. `null` is no scene.");

export const editRequestSchema = z.strictObject({
  revision: revisionSchema.optional().describe("Refuse with 409 unless the scene is still this one."),
  edits: z.array(editSchema).min(1).max(SCENE_LIMITS.liveCommands).describe("Together they are one step to undo."),
});

export type SceneEdit = z.input<typeof editSchema>;
export type EditOf<Kind extends SceneEdit["edit"]> = Extract<SceneEdit, { edit: Kind }>;

/** Whether it finds its command or waypoint by number. */
export const isNumbered = (edit: SceneEdit): boolean => "index" in edit;
/** Whether it gives other commands or waypoints new numbers. */
export const renumbers = ({ edit }: SceneEdit): boolean => edit === "add-waypoint" || edit.startsWith("remove-");

export const sceneDocumentSchema = z.object({
  revision: revisionSchema,
  scene: z.record(z.string(), z.unknown()).nullable(),
  saved: z.string().nullable().describe("The saved scene that is just the same, if there is one."),
  example: z.string().nullable().describe("Likewise, the example."),
  undo: z.string().nullable().describe("What an undo would take back, in words."),
  redo: z.string().nullable(),
});

export type SceneDocument = z.output<typeof sceneDocumentSchema>;
