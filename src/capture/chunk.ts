import type { SensorName } from "./sensors/sensor.ts";

/**
 * A run of sensor frames, flat. Every number in it is finite and times never decrease, within a chunk or from one chunk
 * of a source to the next. Nobody writes to a chunk once it is handed over.
 */
export interface FrameChunk {
  /** Seconds, one per frame. */
  readonly times: Float64Array;
  /** The sensor's floor plane x, y, z, w per frame, unchecked; zeros where the frame had none. */
  readonly floors: Float32Array;
  /** Frame `i` holds bodies `firstBody[i]` up to `firstBody[i + 1]`, so there is one entry more than there are frames. */
  readonly firstBody: Uint32Array;
  /** Each body's tracking id, unique within its frame. */
  readonly ids: readonly string[];
  /** One row per tracked body, laid out as `kernels/body-layout.ts` says. */
  readonly bodies: Float32Array;
  /** What the bodies came from. Without it, a Kinect v2. */
  readonly sensor?: SensorName;
}

/** A chunk's `sensor`, which a Kinect v2's leaves out. */
export const sensorField = (sensor: SensorName | undefined): Pick<FrameChunk, "sensor"> =>
  sensor === undefined || sensor === "kinect2" ? {} : { sensor };
