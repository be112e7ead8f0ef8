// A scene as JSON, and the commands that direct it. Safe to import in a browser. docs/scenes.md is the manual.
import * as z from "zod";
import { ACTIONS } from "../../capture/simulator/performer.ts";
import { cameraSchema } from "../../motion/orbit-view.ts";
import { MAX_COORDINATE, pathSchema } from "../../motion/paths/schema.ts";
import { routeOptionsSchema, routeRowsSchema } from "../../motion/routes/schema.ts";
import { maskSchema } from "../../motion/tracks/mask.ts";
import { HUMAN_BONES } from "../../pose/humanoid.ts";

const SCENE_VERSION = 1;

export const SCENE_LIMITS = {
  /** Of clips, of rigs and of items. */
  assets: 256,
  /** In all the clips that a scene lists. */
  keys: 300_000,
  characters: 256,
  crowds: 32,
  /** In all crowds together. */
  members: 10_000,
  tracks: 16,
  itemsHeld: 8,
  /** In the items of all the members of one crowd. */
  itemNodes: 20_000,
  /** In all paths together: stretches on which a character neither stops nor turns back. */
  pathSpans: 1_000_000,
  commands: 5000,
  /** In one request, and waiting on one track. */
  liveCommands: 256,
  seconds: 1e7,
} as const;

/** The six-track arrangement, from the lowest up. */
export const SIX_TRACKS = ["height", "costumeLong", "costumeShort", "main", "mouth", "poseLock"] as const;
/** Sources that go where a clip's name does. */
export const LIVE = "live", GAIT = "gait";

const name = z.string().min(1).max(200);
const id = z.string().regex(/^[^/]{1,64}$/, "expected 1 to 64 characters with no slash");
const seconds = z.number().min(0).max(SCENE_LIMITS.seconds);
const coordinate = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE);
const point = z.tuple([coordinate, coordinate, coordinate], "expected [x, y, z]");
const alpha = z.number().min(-100).max(100);
const speed = z.number().min(0).max(100);
const height = z.number().min(-3).max(3).describe("0 is the reference character, −1 the shortest; above 0 is taller.");
const file = z.string().min(1).max(1024).describe("Beside the scene's file; on a stage, the name of an upload.");
const inline = z.record(z.string(), z.unknown());
const track = z.union(
  [z.int().min(0).max(SCENE_LIMITS.tracks - 1), z.enum(SIX_TRACKS)],
  `expected 0 to ${SCENE_LIMITS.tracks - 1}, or with the preset one of ${SIX_TRACKS.join(", ")}`,
);

function table<Value extends z.ZodType>(value: Value): z.ZodDefault<z.ZodRecord<z.ZodString, Value>> {
  const most = SCENE_LIMITS.assets;
  return z.record(name, value).refine((all) => Object.keys(all).length <= most, `expected at most ${most}`)
    .default({});
}

const oneOf = (...fields: string[]): [(value: Record<string, unknown>) => boolean, string] => [
  (value) => fields.filter((field) => value[field] !== undefined).length === 1,
  `expected exactly one of ${fields.map((field) => `"${field}"`).join(", ")}`,
];

const rigSource = z.strictObject({
  file,
  boneMap: z.record(z.string(), z.union([z.string(), z.int().min(0), z.null()])).optional(),
});

const clipSource = z.strictObject({
  file: file.optional(),
  inline: inline.optional().describe("Keyframe JSON."),
  simulate: z.enum(ACTIONS).optional().describe("A take of the simulated performer."),
  animation: name.optional().describe("Which of the file's clips. Without it, the one of this name, or the only one."),
  speed: z.number().min(0.01).max(100).optional().describe(
    "For a gait: the ground speed that suits it, in legs a second.",
  ),
}).refine(...oneOf("file", "inline", "simulate"));

const itemSource = z.strictObject({ file: file.optional(), inline: inline.optional() }).refine(
  ...oneOf("file", "inline"),
);

const cueFields = {
  clip: name.describe(`A clip's name, \`${LIVE}\` for capture, or \`${GAIT}\`.`),
  loop: z.boolean().optional().describe("Otherwise it holds its last frame. Off, but on the preset's looping tracks."),
  speed: speed.default(1),
  alpha: alpha.default(1).describe("Its strength over the tracks below. Beyond 0 to 1 it extrapolates."),
  blend: z.enum(["replace", "additive"]).default("replace"),
  mask: maskSchema.optional(),
  from: seconds.default(0).describe("Seconds into the clip at which to start."),
  fade: seconds.default(0).describe("Seconds of crossfade from whatever the track shows."),
  person: z.union([z.int().min(0).max(63), z.string().min(1).max(64)]).optional()
    .describe("For `live`: a person's id, or a seat, which people take from 0 up as they arrive. By default 0."),
  standIn: name.optional().describe("For `live`: a clip to loop while that person is away, as everyone is in a bake."),
};

const routeFields = {
  ...routeOptionsSchema.shape,
  rows: routeRowsSchema.optional(),
  csv: z.union([z.string(), z.array(z.string())]).optional().describe("Route CSV, as one text or as its lines."),
  file: file.optional().describe("Route CSV beside the scene's file. A stage reads no files."),
};

const playerFields = {
  id,
  rig: name.optional(),
  preset: z.literal("six-track").optional().describe(
    `Names tracks 0 to 5: ${
      SIX_TRACKS.join(", ")
    }. It starts the costume loops, puts the gait on main, and loops tracks 1 to 4.`,
  ),
  tracks: z.array(z.strictObject({ track: track.optional(), ...cueFields })).max(SCENE_LIMITS.tracks).default([])
    .describe("What plays from the start. Without `track`, each is on the track above the one before."),
  gait: z.union([z.boolean(), z.array(name).min(2).max(8)]).optional().describe(
    "Walk in step with the path or route, on the first track; on by default for those who have one. A list names a " +
      "standing clip and then moving ones, in place of idle, walk and run.",
  ),
  height: height.default(0),
  heightClip: name.default("height").describe("The one-frame clip of proportions that `height` is the alpha of."),
  delay: z.number().min(-1e10).max(1e10).default(0).describe("Seconds to add to the times of the path or route."),
  items: z.array(z.strictObject({
    item: name,
    bone: z.enum(HUMAN_BONES).nullable().optional().describe("By default the item's own. `null` is the holder's root."),
    position: point.default([0, 0, 0]).describe("Metres from the bone's joint, along the T-pose's axes."),
    rotation: z.tuple([z.number(), z.number(), z.number(), z.number()], "expected a quaternion [x, y, z, w]")
      .refine((q) => Math.abs(Math.hypot(...q) - 1) < 0.01, "expected a unit quaternion").default([0, 0, 0, 1]),
  })).max(SCENE_LIMITS.itemsHeld).default([]),
};

const hands = z.enum(["reference", "own"]).describe(
  "`reference` keeps the hands where they would be at height 0. `own` leaves the arms' angles alone.",
);

const characterSchema = z.strictObject({
  ...playerFields,
  position: point.default([0, 0, 0]),
  yaw: z.number().min(-360).max(360).default(0).describe("Degrees: 0 faces +Z and 90 faces +X."),
  path: pathSchema.optional(),
  route: z.strictObject({ ...routeFields, id: z.string().optional().describe("Which of the CSV's routes.") })
    .refine(...oneOf("rows", "csv", "file")).optional(),
  hands: hands.default("reference"),
  flat: z.boolean().default(false).describe("Give its poses and its items' the `parts` of a cut-out."),
}).refine(({ path, route }) => !(path && route), 'expected "path" or "route", not both');

const crowdSchema = z.strictObject({
  ...playerFields,
  routes: z.strictObject(routeFields).refine(...oneOf("rows", "csv", "file")),
  copies: z.int().min(1).max(SCENE_LIMITS.members).default(1).describe("How many take each route."),
  every: seconds.default(1).describe("Seconds from one copy to the next."),
  spread: z.number().min(0).max(1000).default(0).describe("Each keeps up to this many metres off its route."),
  heightSpread: z.number().min(0).max(3).default(0).describe("Each is up to this much above or below `height`."),
  hands: hands.default("own"),
  fingers: z.boolean().default(false).describe("Pose the fingers too, which more than doubles the data."),
});

const at = seconds.optional().describe("Seconds on the scene's clock. By default 0 in a scene, and now on a stage.");
const aimed = { at, id: id.describe("A character or a crowd."), track };
const clocked = {
  at,
  id: id.optional().describe("With `track`. Without both, it is for the stage's clock."),
  track: track.optional(),
};

export const commandSchema = z.discriminatedUnion("do", [
  z.strictObject({ do: z.literal("play"), ...aimed, ...cueFields }).describe(
    "Crossfades to the clip, and drops the queue.",
  ),
  z.strictObject({
    do: z.literal("queue"),
    ...aimed,
    ...cueFields,
    clip: cueFields.clip.nullable().describe("`null` fades the track out."),
    delay: z.number().min(-SCENE_LIMITS.seconds).max(SCENE_LIMITS.seconds).default(0).describe(
      "Above 0: seconds after the previous clip's start. Otherwise the fade ends this long before that clip or loop does.",
    ),
  }).describe("Fades in as the previous clip or loop ends."),
  z.strictObject({ do: z.literal("stop"), ...aimed, fade: cueFields.fade }).describe("Fades the track out."),
  z.strictObject({
    do: z.literal("set"),
    ...aimed,
    track: track.optional(),
    alpha: alpha.optional(),
    speed: speed.optional(),
    height: height.optional(),
    fade: seconds.default(0).describe("Seconds that alpha and height take to get there."),
  }).describe("Changes the playing clip, or the height."),
  z.strictObject({ do: z.literal("seek"), ...clocked, time: seconds }),
  z.strictObject({ do: z.literal("pause"), ...clocked }),
  z.strictObject({ do: z.literal("resume"), ...clocked }),
], 'expected "do" to be play, queue, stop, set, seek, pause or resume');

export const sceneSchema = z.strictObject({
  version: z.literal(SCENE_VERSION, `expected ${SCENE_VERSION}, the version that this Posewire reads`),
  title: name.optional(),
  description: z.string().max(2000).optional(),
  duration: seconds.min(0.01).optional().describe("Seconds. Without it, a bake runs until nothing more is to happen."),
  loop: z.boolean().default(false).describe("On a stage, start again after `duration`."),
  fps: z.number().min(1).max(240).default(30),
  rig: name.optional().describe("For those who name none. By default the stage's, or `--rig`."),
  rigs: table(rigSource).describe("By name. A stage uses the service's own instead."),
  clips: table(clipSource),
  items: table(itemSource),
  characters: z.array(characterSchema).max(SCENE_LIMITS.characters).default([]),
  crowds: z.array(crowdSchema).max(SCENE_LIMITS.crowds).default([]),
  commands: z.array(commandSchema).max(SCENE_LIMITS.commands).default([]),
  camera: cameraSchema.optional().describe("Goes with every frame, unless a director publishes another."),
});

export type SceneInput = z.input<typeof sceneSchema>;
export type SceneSpec = z.output<typeof sceneSchema>;
export type CharacterSpec = z.output<typeof characterSchema>;
export type CrowdSpec = z.output<typeof crowdSchema>;
/** A character or a crowd, less where it goes. */
export type PlayerSpec = Omit<CharacterSpec, "path" | "route"> | Omit<CrowdSpec, "routes">;
export type CueSpec = z.output<z.ZodObject<typeof cueFields>>;
export type CommandInput = z.input<typeof commandSchema>;
export type Command = z.output<typeof commandSchema>;

const playingSchema = z.object({
  clip: z.string(),
  time: z.number().describe("Seconds on its own clock, loops included."),
  speed: z.number().describe("0 while paused."),
  alpha: z.number(),
  share: z.number().describe("Its part in a crossfade."),
  loop: z.boolean(),
  blend: z.enum(["replace", "additive"]),
});

const cueStateSchema = playingSchema.omit({ time: true, share: true }).extend({
  speed: z.number(),
  mask: maskSchema.optional(),
  age: z.number().describe("Seconds since it started."),
  fade: z.number(),
});

/** What a mixer shows. */
export const sceneStateSchema = z.object({
  time: z.number().describe("Seconds on the scene's clock."),
  paused: z.boolean(),
  duration: z.number(),
  runsOnTo: z.number().optional().describe("When a loop that is being written into will start again."),
  players: z.array(z.object({
    id: z.string(),
    height: z.number(),
    trying: z.literal(true).optional().describe("Its height or one of its tracks has left the timeline."),
    tracks: z.array(z.object({
      track: z.int(),
      name: z.enum(SIX_TRACKS).optional(),
      playing: z.array(playingSchema).describe("Oldest first."),
      cue: cueStateSchema.optional().describe(
        "The clip that `set` would change, even if its fade has only just begun.",
      ),
      trying: z.literal(true).optional(),
      queued: z.array(z.string().nullable()).describe("The next clips, scripted or queued. `null` is a fade out."),
    })),
  })).describe("The characters, then the crowds."),
});

export type SceneState = z.output<typeof sceneStateSchema>;
