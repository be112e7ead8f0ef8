// A kinect2 recording, as the scorers read it.
import { add, fromTo, mul, rotate, unit, type Vector } from "./math.ts";

/** Frames a second. */
export const FPS = 30;

interface Joint {
  readonly cameraX: number;
  readonly cameraY: number;
  readonly cameraZ: number;
  readonly trackingState?: number;
}

export interface KinectFrame {
  readonly floorClipPlane?: { readonly x: number; readonly y: number; readonly z: number; readonly w: number };
  readonly bodies: readonly { readonly tracked: boolean; readonly trackingId: string; readonly joints: Joint[] }[];
}

export type KinectRecording = readonly KinectFrame[] | { readonly bodyFrame: KinectFrame[] } | {
  readonly frames: readonly KinectFrame[];
};

export interface LevelledBody {
  readonly id: string;
  /** By the sensor's joint: metres from the floor under the sensor, +Y up, facing +Z. */
  readonly at: readonly Vector[];
  /** By the sensor's joint: tracked, not inferred. */
  readonly seen: readonly boolean[];
}

export function framesOf(recording: KinectRecording): readonly KinectFrame[] {
  return "bodyFrame" in recording ? recording.bodyFrame : "frames" in recording ? recording.frames : recording;
}

export const cameraPosition = (joint: Joint): Vector => [joint.cameraX, joint.cameraY, joint.cameraZ];

/** The first person of each frame, levelled by the floor plane, or null for nobody. */
export function levelledBodies(recording: KinectRecording): (LevelledBody | null)[] {
  return framesOf(recording).map(({ floorClipPlane: floor, bodies }) => {
    if (!(floor && floor.y > 0.5 && floor.w > 0)) throw new Error("Scoring needs a floor plane in every frame.");
    const body = bodies.find(({ tracked }) => tracked);
    if (!body) return null;
    const level = mul([0, 1, 0, 0], fromTo(unit([floor.x, floor.y, floor.z]), [0, 1, 0])), { joints } = body;
    return {
      id: body.trackingId,
      at: joints.map((joint) => add(rotate(level, cameraPosition(joint)), [0, floor.w, 0])),
      seen: joints.map((joint) => (joint.trackingState ?? 2) === 2),
    };
  });
}
