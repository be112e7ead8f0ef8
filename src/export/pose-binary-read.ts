// Binary poses back to the pose document, whole or as they arrive.
import * as z from "zod";
import { listWarnings, warningsOf } from "../errors.ts";
import {
  BLOCK_FRAMES,
  checkFrameCount,
  END_TAG,
  type RecordReader,
  RecordSplitter,
} from "../capture/binary/records.ts";
import { describe } from "../capture/fields.ts";
import type { PoseDocument, PoseFrame, PoseHeader, PoseSummary } from "../retarget/document.ts";
import { type SolvedFrame, type SolvedPose, toPoseFrame } from "../retarget/solved.ts";
import { SPACES } from "../rig/space.ts";
import { HUMAN_BONES } from "../pose/humanoid.ts";
import { floatsOf, HEADER_TAG, POSES_TAG } from "./pose-binary.ts";

const MAX_RECORD_BYTES = 64 << 20;

const number = z.number(), vec3 = z.tuple([number, number, number]), quat = z.tuple([number, number, number, number]);
const keyed = <T extends z.ZodType>(value: T): z.ZodOptional<z.ZodRecord<z.ZodString, T>> =>
  z.record(z.string(), value).optional();

const node = z.looseObject({
  name: z.string(),
  humanoid: z.enum(HUMAN_BONES).nullable(),
  parent: z.int().min(-1),
  translation: vec3,
  rotation: quat,
  scale: vec3,
});
const rigSchema = z.looseObject({ skeleton: z.array(node), animated: z.array(z.int().min(0)) }).refine(
  ({ skeleton, animated }) => skeleton.every(({ parent }, i) => parent < i) && animated.every((i) => skeleton[i]),
  "expected parents before their children, and only the skeleton's nodes in animated",
);
const headerSchema = rigSchema.safeExtend({
  version: z.literal(1),
  rig: z.string(),
  space: z.enum(SPACES),
  backend: z.enum(["wasm-simd", "js"]),
  rigs: keyed(rigSchema),
});
const labelsSchema = z.object({
  cast: z.array(z.object({ id: z.string(), rig: z.string().optional(), bones: z.int().min(0) })),
  poseFields: keyed(z.object({
    root: z.object({ position: vec3, rotation: quat }).optional(),
    attachedTo: z.object({ id: z.string(), bone: z.string().optional() }).optional(),
    translations: keyed(vec3),
    scales: keyed(vec3),
    values: keyed(number),
    parts: z.array(z.object({ order: number, slots: z.array(z.string()) })).optional(),
  })),
  frameFields: keyed(z.object({
    events: z.array(z.looseObject({ time: number, type: z.string(), id: z.string() })).optional(),
    camera: z.looseObject({}).optional(),
  })),
});
const endSchema = z.object({
  frames: number,
  floor: z.object({ source: z.enum(["sensor", "estimated", "none"]), plane: quat }),
  warnings: z.array(z.string()),
  warningCodes: z.array(z.string()).optional(),
});

function jsonOf<T>(content: RecordReader, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(content.json(), { reportInput: true });
  if (!error) return data;
  const [{ path, input, message }] = error.issues;
  throw content.fault(
    `${path.join(".") || "the JSON"} is ${describe(input)}: ${message.replace(/^Invalid \w+: /, "")}`,
  );
}

/** Reads binary poses from bytes that may be split anywhere. Once it has thrown, it is spent. */
export class PoseReader {
  readonly #splitter = new RecordSplitter("poses", [HEADER_TAG, POSES_TAG, END_TAG], MAX_RECORD_BYTES);
  #header: PoseHeader | undefined;
  #summary: PoseSummary | undefined;
  #frames = 0;

  /** Known before the first frame is returned. */
  get header(): PoseHeader | undefined {
    return this.#header;
  }

  /** The frames that these bytes complete, with the same numbers as the JSON document's. */
  push(bytes: Uint8Array): PoseFrame[] {
    const frames: PoseFrame[] = [];
    for (const content of this.#splitter.push(bytes)) {
      if ((content.tag === HEADER_TAG) !== (this.#header === undefined)) {
        throw content.fault(`the order is wrong: ${HEADER_TAG} comes first, and once`);
      }
      if (content.tag === HEADER_TAG) this.#header = jsonOf(content, headerSchema);
      else if (content.tag === POSES_TAG) frames.push(...this.#framesOf(content, this.#header!).map(toPoseFrame));
      else {
        const { frames: stated, ...summary } = jsonOf(content, endSchema);
        checkFrameCount(content, stated, this.#frames);
        this.#summary = { ...summary, ...listWarnings(warningsOf(summary)) };
      }
    }
    return frames;
  }

  /** Refuses input that has ended too soon. */
  finish(): PoseSummary {
    this.#splitter.finish();
    return this.#summary!;
  }

  #framesOf(content: RecordReader, header: PoseHeader): SolvedFrame[] {
    const frameCount = content.count("frames", 1, BLOCK_FRAMES),
      poseCount = content.count("poses", 0, MAX_RECORD_BYTES);
    const floatCount = content.count("floats", 0, MAX_RECORD_BYTES);
    content.words(1);
    const times = content.doubles(frameCount), counts = content.words(frameCount);
    const castIndices = content.words(poseCount), values = content.floats(floatCount);
    const { cast, poseFields, frameFields } = jsonOf(content, labelsSchema);
    for (const { id, rig, bones } of cast) {
      const wanted = (rig === undefined ? header : header.rigs?.[rig])?.animated?.length;
      if (bones === wanted) continue;
      throw content.fault(`${describe(id)} has ${bones} bones, and the header gives its rig ${wanted ?? "none"}`);
    }

    let pose = 0, at = 0;
    const frames = Array.from(times, (time, i): SolvedFrame => {
      const place = `frame ${this.#frames++}`, poses: SolvedPose[] = [];
      if (!(Math.abs(time) < 1e15)) throw content.fault(`${place} has the time ${time}`);
      for (const last = pose + counts[i]; pose < last; pose++) {
        const member = cast[castIndices[pose]], end = member ? at + floatsOf(member) : Infinity;
        if (end > floatCount) throw content.fault(`${place} has a pose with no entry in "cast", or no floats`);
        poses.push({ id: member.id, rig: member.rig, bones: member.bones, values, at, scene: poseFields?.[pose] });
        for (; at < end; at++) {
          if (!Number.isFinite(values[at])) throw content.fault(`a pose in ${place} holds ${values[at]}`);
        }
      }
      return { time, poses, ...frameFields?.[i] } as SolvedFrame;
    });
    if (pose === poseCount && at === floatCount) return frames;
    throw content.fault(`the frames use ${pose} of its ${poseCount} poses and ${at} of its ${floatCount} floats`);
  }
}

/** A whole stream of binary poses as the pose document. */
export function posesFromBinary(bytes: Uint8Array): PoseDocument {
  const reader = new PoseReader(), frames = reader.push(bytes), summary = reader.finish();
  return { ...reader.header!, frames, ...summary };
}
