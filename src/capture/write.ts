// The inverse of reading, for recording and replay.
import { BODY_HANDS, BODY_ORIENTATIONS, BODY_POSITIONS, BODY_STRIDE, JOINT_COUNT } from "../kernels/body-layout.ts";
import type { FrameChunk } from "./chunk.ts";
import { BODY_SLOTS, type Kinect2Body, type Kinect2Frame, type Kinect2Joint } from "./frame.ts";

/** The first line of a recording. A recorder may add fields of its own; one frame a line follows. */
export const RECORDING_HEADER = { posewire: "recording", version: 1 } as const;

/** Nine digits name any float32 exactly, in half the characters that its double would print as. */
const shortened = (value: number): number => Number(value.toPrecision(9));

function jointFromRow(row: Float32Array, joint: number): Kinect2Joint {
  const p = BODY_POSITIONS + 4 * joint, q = BODY_ORIENTATIONS + 4 * joint;
  return {
    cameraX: shortened(row[p]),
    cameraY: shortened(row[p + 1]),
    cameraZ: shortened(row[p + 2]),
    orientationX: shortened(row[q]),
    orientationY: shortened(row[q + 1]),
    orientationZ: shortened(row[q + 2]),
    orientationW: shortened(row[q + 3]),
    jointType: joint,
    trackingState: shortened(2 * row[p + 3]),
  };
}

/** One frame in kinect2's shape. Reading it back gives the same floats; people fill the slots from the first. */
export function frameFromChunk(chunk: FrameChunk, frame: number): Kinect2Frame {
  const bodies = Array.from({ length: BODY_SLOTS }, (_, bodyIndex): Kinect2Body => {
    const body = chunk.firstBody[frame] + bodyIndex;
    if (body >= chunk.firstBody[frame + 1]) return { bodyIndex, tracked: false };
    const row = chunk.bodies.subarray(BODY_STRIDE * body, BODY_STRIDE * (body + 1));
    return {
      bodyIndex,
      tracked: true,
      trackingId: chunk.ids[body],
      leftHandState: row[BODY_HANDS],
      rightHandState: row[BODY_HANDS + 1],
      joints: Array.from({ length: JOINT_COUNT }, (_, joint) => jointFromRow(row, joint)),
    };
  });
  const time = chunk.times[frame],
    [x, y, z, w] = Array.from(chunk.floors.subarray(4 * frame, 4 * frame + 4), shortened);
  const { sensor } = chunk;
  return { time, ...sensor && { sensor }, bodies, ...(x || y || z || w) ? { floorClipPlane: { x, y, z, w } } : {} };
}
