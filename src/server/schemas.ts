// The shapes of answers, for the API description. Tests hold real answers against them.
import * as z from "zod";
import { JOINT_NAMES } from "../capture/joints.ts";
import { performerPose } from "../capture/simulator/performer.ts";
import { jointPositions } from "../capture/simulator/pose.ts";
import { HUMAN_BONES } from "../pose/humanoid.ts";
import { SPACES } from "../rig/space.ts";
import {
  boneMapSchema,
  floorSchema,
  recordingInfoSchema,
  stageSettingsSchema,
  stageStatusSchema,
  warningCodesSchema,
} from "../stage/protocol.ts";

const numbers = (count: number): z.ZodArray<z.ZodNumber> => z.array(z.number()).length(count);
export const backendSchema = stageStatusSchema.shape.backend;
export const WARNING_FIELDS = { warnings: z.array(z.string()), warningCodes: warningCodesSchema };

const rigDescription = z.object({
  skeleton: z.array(
    z.object({
      name: z.string(),
      humanoid: z.enum(HUMAN_BONES).nullable(),
      parent: z.int().describe("An earlier entry, or -1."),
      translation: numbers(3),
      rotation: numbers(4),
      scale: numbers(3),
      node: z.int().optional().describe("Its index among the nodes of the rig's glTF file."),
    }).meta({ id: "SkeletonNode" }),
  ).describe("The animated nodes and all their ancestors, parents first, at rest."),
  animated: z.array(z.int()).describe("The entries of `skeleton` that a pose turns: the bones, then any others."),
  impliedJoints: z.record(z.string(), numbers(3)).optional().describe(
    "For each core bone that has no node: where its joint would be at rest, in the model's space.",
  ),
  followers: z.array(z.object({ entry: z.int(), bone: z.enum(HUMAN_BONES) })).optional().describe(
    "Entries that move as if they hung from a humanoid bone, although they do not.",
  ),
});

const pose = z.object({
  id: z.string(),
  rig: z.string().optional().describe("A key of `rigs`, where the pose is not for the default rig."),
  hips: numbers(3).describe("The hips' local translation. It replaces the node's own."),
  rotations: z.array(z.number()).describe("A local quaternion x, y, z, w per animated node."),
  root: z.object({ position: numbers(3), rotation: numbers(4) }).optional().describe(
    "In a scene: the whole model's place.",
  ),
  attachedTo: z.object({ id: z.string(), bone: z.enum(HUMAN_BONES).optional() }).optional().describe(
    "An item's holder.",
  ),
  translations: z.record(z.string(), numbers(3)).optional().describe("Changed offsets, by index into the skeleton."),
  scales: z.record(z.string(), numbers(3)).optional().describe("Changed scales, likewise."),
  values: z.record(z.string(), z.number()).optional().describe("Named values, such as expressions."),
  parts: z.array(z.object({ order: z.number(), slots: z.array(z.string()) })).optional().describe("A flat model's."),
}).meta({ id: "Pose" });

export const poseDocumentSchema = z.object({
  version: z.literal(1),
  rig: z.string(),
  space: z.enum(SPACES),
  backend: backendSchema,
  ...rigDescription.shape,
  rootMotion: z.literal(true).optional().describe("Each pose's `root` has its travel and heading."),
  rigs: z.record(z.string(), rigDescription).optional(),
  frames: z.array(z.object({ time: z.number().describe("Seconds."), poses: z.array(pose) })),
  floor: floorSchema,
  ...WARNING_FIELDS,
}).meta({ id: "PoseDocument" });

export const stageSchema = z.object({
  name: z.string(),
  ...stageSettingsSchema.shape,
  status: stageStatusSchema,
}).meta({ id: "Stage" });

const side = z.enum(["left", "right"]), hand = z.enum(["open", "closed", "lasso", "unknown"]);
const seconds = z.number().describe("The stage's time, in seconds.");
const who = {
  id: z.string().describe("The same as their pose's."),
  slot: z.int().describe("The least number that was free when they came. They keep it until they leave."),
};

const person = z.object({
  ...who,
  position: numbers(3).describe("The base of the spine: x, y, z in the room, in metres."),
  velocity: numbers(3).describe("Metres a second."),
  hands: z.object({ left: hand, right: hand }),
  raised: z.array(side).describe("The hands that are up."),
  zones: z.array(z.string()).describe("The stage's `zones` that they are in."),
  joints: z.object(Object.fromEntries(JOINT_NAMES.map((name) => [name, numbers(4)]))).describe(
    "For any sensor, each has x, y, z and a confidence. A confidence of 0 is a joint that is out of sight.",
  ),
}).meta({ id: "Person" });

const roomEvent = z.union([
  z.object({ type: z.enum(["enter", "leave", "jump"]), time: seconds, ...who }),
  z.object({ type: z.enum(["hand-up", "hand-down"]), side, time: seconds, ...who }),
  z.object({ type: z.enum(["zone-enter", "zone-leave"]), zone: z.string(), time: seconds, ...who }),
]).meta({ id: "RoomEvent" });

export const peopleFeedSchema = z.object({
  status: stageStatusSchema.describe("Every second."),
  people: z.object({ time: seconds, people: z.array(person).describe("In order of slot.") }).describe("Each frame."),
  event: roomEvent.describe("Something that a person has done."),
}).partial().describe("Server-sent events. Each has one of these names, and that field's JSON as its data.");

const rigFormat = z.enum(["built-in", "gltf", "vrm0", "vrm1", "fbx", "bvh", "json"]);

export const rigSummarySchema = z.object({
  name: z.string(),
  format: rigFormat,
  model: z.object({ url: z.string(), revision: z.string(), format: rigFormat }).nullable()
    .describe("Where the uploaded file is; null for a built-in rig."),
});

export const rigSchema = z.object({
  ...rigSummarySchema.shape,
  boneMap: boneMapSchema.describe("The user's corrections."),
  report: z.looseObject({}).describe("Each bone, how it was found, what is doubtful, and the body's `volumes`."),
  ...rigDescription.shape,
}).meta({ id: "Rig" });

export const recordingSchema = recordingInfoSchema.meta({ id: "Recording" });

export const pathSamplesSchema = z.object({
  length: z.number().describe("Metres along the curve."),
  positions: z.array(numbers(3)),
  rotations: z.array(numbers(4)),
  backend: backendSchema,
});

/** The simulated performer at rest, as a frame with no more than it needs. */
function exampleFrame(): object {
  const joints = jointPositions(performerPose("stand", 0)).map(([x, y, z]) => (
    { cameraX: +(-x).toFixed(2), cameraY: +(y - 1).toFixed(2), cameraZ: +(2.5 - z).toFixed(2), trackingState: 2 }
  ));
  return { time: 0, floorClipPlane: { x: 0, y: 1, z: 0, w: 1 }, bodies: [{ tracked: true, trackingId: "1", joints }] };
}

export const FRAMES_BODY = {
  example: exampleFrame(),
  type: "application/json",
  description: "Body frames, told by their content: JSON from kinect2, Kinectron or C#, a table, an NTU .skeleton " +
    "file, K2 asset text, or binary frames (application/vnd.posewire.frames). Gzip and UTF-16 are read too.",
};
