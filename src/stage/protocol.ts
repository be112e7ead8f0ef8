// What the service and its clients say to each other. Safe to import in a browser. docs/api.md describes the feed.
import * as z from "zod";
import { cameraSchema } from "../motion/orbit-camera.ts";
import type { Cutout } from "../motion/parts.ts";
import type { PoseFrame, PoseHeader } from "../retarget/document.ts";
import { retargetOptionsSchema } from "../retarget/options.ts";
import type { RigFormat } from "../rig/rig.ts";
import type { PeopleFrame, RoomEvent } from "../solve/room/document.ts";
import { roomOptionsSchema } from "../solve/room/options.ts";

export const DEFAULT_STAGE = "main";
export const DEFAULT_RIG = "mannequin";

const MAX_PERSON_RIGS = 256;

export const stageNameSchema = z.string().regex(
  /^[A-Za-z0-9][\w.-]{0,63}$/,
  "expected 1 to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit",
);

// A refinement, since an API description's patterns have no Unicode classes.
export const storedNameSchema = z.string().refine(
  (name) => /^(?!\.\.?$)[^/\\\p{Cc}\p{Cs}]{1,64}$/u.test(name),
  "expected 1 to 64 characters with no slashes or control characters",
);

/** A stage is always live and gives one pose frame per sensor frame, so it has neither `live` nor `fps`. */
export const stageSettingsSchema = z.strictObject({
  rig: storedNameSchema.default(DEFAULT_RIG).describe("A built-in or uploaded rig."),
  ...retargetOptionsSchema.omit({ live: true, fps: true }).shape,
  ...roomOptionsSchema.shape,
  rigByPerson: z.record(z.string().min(1).max(64), storedNameSchema)
    .refine((all) => Object.keys(all).length <= MAX_PERSON_RIGS, `expected at most ${MAX_PERSON_RIGS} people`).default(
      {},
    )
    .describe("A rig for each person id that should not wear the stage's own."),
  scene: z.record(z.string(), z.unknown(), "expected a scene such as those of GET /v1/scenes").optional()
    .describe("A scene, whose characters take the place of the people in view. It is kept as it was sent."),
});

export type StageSettings = z.output<typeof stageSettingsSchema>;

/** The settings whose members a patch changes one by one. */
export const MERGED_SETTINGS = ["rigByPerson", "sensor", "zones"] as const;
type Merged = typeof MERGED_SETTINGS[number];
type Patch<T> = { readonly [Key in keyof T]?: T[Key] | null };

/** A JSON merge patch: `null` restores a default, or takes a member out of `rigByPerson`, `sensor` or `zones`. */
export type StageSettingsPatch =
  & Patch<Omit<StageSettings, Merged>>
  & { readonly [Key in Merged]?: Patch<NonNullable<StageSettings[Key]>> | null };

export const floorSchema = z.object({
  source: z.enum(["sensor", "estimated", "none"]),
  plane: z.tuple([z.number(), z.number(), z.number(), z.number()]).readonly()
    .describe("The unit normal in camera space, and the sensor's height in metres."),
});

export const warningCodesSchema = z.array(z.string()).describe("A stable kebab-case code for each of `warnings`.");

const busHealthSchema = z.object({
  connected: z.boolean().describe("NATS is in reach."),
  instance: z.string().describe("The id of the instance that is answering. It is new with each run."),
});

export type BusHealth = z.output<typeof busHealthSchema>;

export const stageStatusSchema = z.object({
  state: z.enum(["no-bridge", "no-frames", "nobody", "tracking"]).describe(
    "Nothing is sending; a bridge is there but its sensor is silent; frames arrive with nobody to pose; or poses flow.",
  ),
  source: z.enum(["live", "replay", "demo"]).nullable().describe("Where the frames being played come from."),
  simulated: z.boolean().describe("The motion comes from the simulator, not from a person."),
  bridge: z.enum(["absent", "silent", "sending"]).describe("The bridge's own state, even while something else plays."),
  people: z.array(z.string()).describe("The ids of the people being posed."),
  inView: z.array(z.string()).describe(
    "The ids of all who are in view, whether or not `follow` and `zone` choose them.",
  ),
  fps: z.number().describe("Frames played per second, lately."),
  floor: floorSchema,
  backend: z.enum(["wasm-simd", "js"]),
  viewers: z.int(),
  frames: z.int().describe("Frames played since the stage was opened."),
  droppedFrames: z.int().describe(
    "Posted frames that were not played: repeated, late, a second sender's, or posted during a replay.",
  ),
  droppedPoses: z.int().describe("Pose and people events that slow viewers skipped."),
  recording: z.string().nullable().describe("The name of the recording being written."),
  replay: z.string().nullable().describe("The name of the recording being replayed."),
  warnings: z.array(z.string()),
  warningCodes: warningCodesSchema,
  bus: busHealthSchema.extend({ owner: z.string().nullable().describe("The instance that plays the stage.") })
    .optional().describe("Only with --bus."),
});

export type StageStatus = z.output<typeof stageStatusSchema>;

/** A stage as GET, PUT and PATCH answer. PUT ignores `name` and `status`, so an answer can be edited and sent back. */
export type StageInfo = StageSettings & { readonly name: string; readonly status: StageStatus };

export type StageCamera = z.output<typeof cameraSchema>;

/** Where a viewer gets an uploaded rig's file. */
export interface ModelLink {
  /** A path on the service. It changes with `revision`. */
  readonly url: string;
  /** Changes when the file does, but not when only its bone map does. */
  readonly revision: string;
  /** `gltf`, `vrm0`, `vrm1` and `fbx` files may hold a mesh; `bvh` and `json` are bare skeletons. */
  readonly format: RigFormat;
}

export interface SceneCast {
  /** Seconds. */
  readonly duration: number;
  /** What a command can play, besides `live` and `gait`. */
  readonly clips: readonly { readonly name: string; readonly duration: number }[];
  /** For each humanoid rig of the poses, the rig whose model it uses: a crowd's `NAME/body` is `NAME` less its fingers. */
  readonly bodies: Readonly<Record<string, string>>;
  /** How to draw each `item/NAME`. One from a glTF file has no slots, and an entry in `models`. */
  readonly items: Readonly<Record<string, Cutout>>;
  /** How to draw a flat character. */
  readonly cutout: Cutout;
}

/** The pose document's header. It comes first, and again whenever a setting or a rig in use changes. */
export interface Cast extends PoseHeader {
  readonly stage: string;
  readonly settings: StageSettings;
  /** By rig name, for the uploaded rigs in use. Built-in rigs have no file. */
  readonly models: Readonly<Record<string, ModelLink>>;
  readonly scene?: SceneCast;
}

export interface SensedSkeleton {
  readonly id: string;
  /** 25 × (x, y, z, confidence 0 | 0.5 | 1) in the sensor's joint order: glTF space, the rig's size, placed as poses. */
  readonly joints: readonly number[];
}

/** One frame of the pose document, for the latest `cast`. Its `time` never decreases while the stage is open. */
export interface StageFrame extends PoseFrame {
  /** When the frame reached the service, by the service's clock: milliseconds since 1970. */
  readonly receivedAt: number;
  /** The director's camera, while one is published. */
  readonly camera?: StageCamera;
  /** With a scene: its own clock in seconds, which events and commands go by. It loops, pauses and seeks. */
  readonly scene?: { readonly time: number; readonly paused: boolean };
  /** With `?skeleton=true`. */
  readonly skeletons?: readonly SensedSkeleton[];
}

/** The feed's events by name, each with its JSON `data`. */
export interface StageEvents {
  readonly cast: Cast;
  readonly status: StageStatus;
  readonly camera: StageCamera | null;
  readonly pose: StageFrame;
}

/** The same for the feed of the room. */
export interface RoomEvents {
  readonly status: StageStatus;
  readonly people: PeopleFrame;
  readonly event: RoomEvent;
}

/** A humanoid bone to a node's name or index, or to `null` to leave the bone unmapped. */
export const boneMapSchema = z.record(
  z.string(),
  z.union([z.string(), z.int().min(0), z.null()], "expected a node's name, its index, or null"),
);

export type BoneOverrides = z.output<typeof boneMapSchema>;

export interface RigSummary {
  readonly name: string;
  readonly format: RigFormat;
  /** `null` for a built-in rig. */
  readonly model: ModelLink | null;
}

export const recordingInfoSchema = z.object({
  name: z.string(),
  title: z.string().nullable().describe("Plain text, which a page must escape."),
  url: z.string().describe("Where to download it."),
  bytes: z.int(),
  modifiedAt: z.string().describe("An ISO 8601 time."),
  active: z.boolean().describe("It is still being written."),
  frames: z.int().nullable().describe(
    "Like the next three, null while a large file is still being read, or with `fault`.",
  ),
  duration: z.number().nullable().describe("Seconds from the first frame to the last."),
  people: z.int().nullable().describe("The most who are in view at once."),
  simulated: z.boolean().nullable().describe("Its header says that the motion is the simulator's."),
  fault: z.string().optional().describe("Why the file cannot be read to its end."),
  discarded: z.boolean().optional().describe("On stopping: it had no frames, and was not kept."),
});

export type RecordingInfo = z.output<typeof recordingInfoSchema>;

export const healthSchema = z.object({
  status: z.enum(["ok", "degraded"]).describe("It is degraded while its bus is down."),
  backend: z.enum(["wasm-simd", "js"]).describe("What runs when `backend` is left at its default."),
  now: z.number().describe("The service's clock, for comparing with `receivedAt`: milliseconds since 1970."),
  warnings: z.array(z.string()).describe("Stored files that could not be loaded."),
  warningCodes: warningCodesSchema,
  bus: busHealthSchema.optional().describe("Only with --bus."),
});

export type Health = z.output<typeof healthSchema>;

/** Every error's body, as `application/problem+json`. */
export const problemSchema = z.object({
  title: z.string(),
  status: z.int(),
  code: z.string().describe("Stable, in kebab-case."),
  detail: z.string().describe("Names the place, the value and the remedy."),
});

export type Problem = z.output<typeof problemSchema>;
