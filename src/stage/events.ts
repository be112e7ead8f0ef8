// The feed's events as server-sent event bytes. Each is encoded at most once per variant, however many viewers ask.
import { framesToJson } from "../retarget/frame-json.ts";
import type { SolvedFrame } from "../retarget/solved.ts";
import type { SensedSkeleton, StageCamera, StageEvents, StageFrame } from "./protocol.ts";

const encoder = new TextEncoder();

/** An event that the next of its name replaces. */
export interface StateEvent {
  readonly name: Exclude<keyof StageEvents, "pose">;
  readonly bytes: Uint8Array;
}

/** Browsers wait 3 s or more before reconnecting unless told otherwise, which is long for a frozen avatar. */
const RETRY_MS = 1000;

export function stateEvent<Name extends StateEvent["name"]>(name: Name, data: StageEvents[Name]): StateEvent {
  const retry = name === "cast" ? `retry: ${RETRY_MS}\n` : "";
  return { name, bytes: encoder.encode(`event: ${name}\ndata: ${JSON.stringify(data)}\n${retry}\n`) };
}

export interface PlayedFrame {
  readonly frame: SolvedFrame;
  readonly skeletons: readonly SensedSkeleton[];
  readonly camera: StageCamera | undefined;
  readonly scene?: StageFrame["scene"];
  /** Milliseconds since 1970. */
  readonly receivedAt: number;
}

/** A tenth of a millimetre is far below the sensor's noise. */
const tidySkeleton = ({ id, joints }: SensedSkeleton): SensedSkeleton => ({
  id,
  joints: joints.map((value) => Math.round(value * 1e4) / 1e4),
});

export class PoseEvent {
  readonly name = "pose";
  #plain: Uint8Array | undefined;
  #withSkeletons: Uint8Array | undefined;

  constructor(readonly id: string, readonly played: PlayedFrame) {}

  bytes(skeleton: boolean): Uint8Array {
    if (!skeleton) return this.#plain ??= this.#encode("");
    return this.#withSkeletons ??= this.#encode(
      `,"skeletons":${JSON.stringify(this.played.skeletons.map(tidySkeleton))}`,
    );
  }

  #encode(extra: string): Uint8Array {
    const { frame, camera, scene } = this.played;
    const receivedAt = Math.round(this.played.receivedAt * 100) / 100;
    const members = `,${JSON.stringify({ receivedAt, camera: camera ?? frame.camera, scene }).slice(1, -1)}${extra}`;
    return framesToJson([frame.camera ? { ...frame, camera: undefined } : frame], {
      before: "event: pose\ndata: ",
      members,
      after: `\nid: ${this.id}\n\n`,
    });
  }
}

export type FeedEvent = StateEvent | PoseEvent;
