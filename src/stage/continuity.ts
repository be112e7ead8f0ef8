// Whether one frame can be the next after another, from the same sensor.
import type { FrameChunk } from "../capture/chunk.ts";
import { BODY_POSITIONS, BODY_STRIDE, JOINT_COUNT } from "../kernels/body-layout.ts";

/** Seconds by which a clock may gain on the frames' arrivals. */
const MAX_CLOCK_GAIN = 0.25;
/** Seconds. A clock that is further out than this is another clock. */
const MAX_CLOCK_ERROR = 1;
/** In each of a floor plane's numbers: about 3 degrees, or 5 cm. */
const MAX_FLOOR_CHANGE = 0.05;

export interface HeardFrame {
  /** Just this frame, at its sender's time if `timed`. */
  readonly chunk: FrameChunk;
  readonly timed: boolean;
  /** It came in the same body as the frame before. */
  readonly continues: boolean;
  /** When it came, in milliseconds. */
  readonly at: number;
}

interface Continuity {
  /** How many of the clock, the floor and the people are not the same ones. */
  readonly contradictions: number;
  /** The frame is out of turn, or its people have come or gone. One sensor does that too, now and then. */
  readonly isAbrupt: boolean;
  /** The mean metres that the joints have moved. */
  readonly movement: number;
  /** Metres moved plus seconds passed, for choosing between frames that it could follow. */
  readonly distance: number;
}

export function continuity(before: HeardFrame, after: HeardFrame): Continuity {
  const step = before.timed && after.timed ? after.chunk.times[0] - before.chunk.times[0] : undefined;
  const gain = step === undefined ? 0 : step - (after.at - before.at) / 1000;
  const otherClock = before.timed !== after.timed || (step ?? 0) < -MAX_CLOCK_ERROR || gain > MAX_CLOCK_ERROR;
  const outOfTurn = step !== undefined && (step <= 0 || gain > MAX_CLOCK_GAIN);
  const moved = meanMovement(before.chunk, after.chunk),
    occupied = [before, after].filter(({ chunk }) => chunk.ids.length);
  const otherPeople = occupied.length === 2 && (moved === undefined || before.chunk.sensor !== after.chunk.sensor);
  return {
    contradictions: Number(otherClock) + Number(otherPeople) + Number(isOtherFloor(before.chunk, after.chunk)),
    isAbrupt: outOfTurn || occupied.length === 1,
    movement: moved ?? 0,
    distance: (moved ?? 0) + Math.abs(step ?? 0),
  };
}

function isOtherFloor({ floors: before }: FrameChunk, { floors: after }: FrameChunk): boolean {
  const areKnown = before.some(Boolean) && after.some(Boolean);
  return areKnown && before.some((value, i) => Math.abs(value - after[i]) > MAX_FLOOR_CHANGE);
}

/** The mean distance in metres between the joints that both frames have. Undefined if they have nobody in common. */
function meanMovement(before: FrameChunk, after: FrameChunk): number | undefined {
  const from = before.bodies, to = after.bodies;
  let shared = false, sum = 0, joints = 0;
  for (const [body, id] of after.ids.entries()) {
    const earlier = before.ids.indexOf(id);
    if (earlier < 0) continue;
    shared = true;
    for (let at = BODY_POSITIONS; at < BODY_POSITIONS + 4 * JOINT_COUNT; at += 4) {
      const a = BODY_STRIDE * earlier + at, b = BODY_STRIDE * body + at;
      if (from[a + 3] === 0 || to[b + 3] === 0) continue;
      sum += Math.hypot(to[b] - from[a], to[b + 1] - from[a + 1], to[b + 2] - from[a + 2]);
      joints++;
    }
  }
  return shared ? sum / Math.max(joints, 1) : undefined;
}
