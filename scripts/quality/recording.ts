// A kinect2 recording, as the scorers read it.
import { add, arc, mul, rotate, unit, type Vector } from "./math.ts";

export interface Joint {
  readonly cameraX: number;
  readonly cameraY: number;
  readonly cameraZ: number;
  readonly trackingState?: number;
}

export interface Frame {
  readonly floorClipPlane?: { readonly x: number; readonly y: number; readonly z: number; readonly w: number };
  readonly bodies: readonly { readonly tracked: boolean; readonly trackingId: string; readonly joints: Joint[] }[];
}

export type Recording = readonly Frame[] | { readonly bodyFrame: Frame[] } | { readonly frames: readonly Frame[] };

export interface SensedBody {
  readonly id: string;
  /** By the sensor's joint: metres from the floor under the sensor, +Y up, facing +Z. */
  readonly at: readonly Vector[];
  /** By the sensor's joint: tracked, not inferred. */
  readonly seen: readonly boolean[];
}

export function framesOf(recording: Recording): readonly Frame[] {
  return "bodyFrame" in recording ? recording.bodyFrame : "frames" in recording ? recording.frames : recording;
}

export const cameraPosition = (joint: Joint): Vector => [joint.cameraX, joint.cameraY, joint.cameraZ];

/** The first person of each frame, levelled by the floor plane, or null for nobody. */
export function readSource(recording: Recording): (SensedBody & { level: Vector; joints: Joint[] } | null)[] {
  return framesOf(recording).map(({ floorClipPlane: floor, bodies }) => {
    if (!(floor && floor.y > 0.5 && floor.w > 0)) throw new Error("Scoring needs a floor plane in every frame.");
    const body = bodies.find(({ tracked }) => tracked);
    if (!body) return null;
    const level = mul([0, 1, 0, 0], arc(unit([floor.x, floor.y, floor.z]), [0, 1, 0])), { joints } = body;
    return {
      id: body.trackingId,
      level,
      joints,
      at: joints.map((joint) => add(rotate(level, cameraPosition(joint)), [0, floor.w, 0])),
      seen: joints.map((joint) => (joint.trackingState ?? 2) === 2),
    };
  });
}
