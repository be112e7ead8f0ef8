// The feed's events as server-sent event bytes. Each is encoded at most once per variant, however many viewers ask.
import { framesToJson } from "../retarget/frame-json.ts";
import { type SolvedFrame, tidy } from "../retarget/solved.ts";
import type { RoomEvent } from "../solve/room/document.ts";
import { roundMetres } from "../solve/room/frame.ts";
import { joinBytes } from "../text/bytes.ts";
import { jsonPieces, type JsonText } from "../text/json-text.ts";
import type { SensedSkeleton, StageCamera, StageEvents, StageFrame } from "./protocol.ts";

const encoder = new TextEncoder();

/** An event that the next of its name replaces. */
export interface StateEvent {
  readonly name: Exclude<keyof StageEvents, "pose">;
  readonly bytes: Uint8Array;
}

/** Browsers wait 3 s or more before reconnecting unless told otherwise, which is long for a frozen avatar. */
const RETRY_MS = 1000;

export function stateEvent<Name extends StateEvent["name"]>(
  name: Name,
  data: StageEvents[Name] | JsonText,
  opensFeed = name === "cast",
): StateEvent {
  const retry = opensFeed ? `retry: ${RETRY_MS}\n` : "";
  const pieces = [encoder.encode(`event: ${name}\ndata: `), ...jsonPieces(data), encoder.encode(`\n${retry}\n`)];
  return { name, bytes: joinBytes(pieces) };
}

export interface PlayedFrame {
  readonly frame: SolvedFrame;
  readonly skeletons: readonly SensedSkeleton[];
  readonly camera: StageCamera | undefined;
  readonly scene?: StageFrame["scene"];
  /** Milliseconds since 1970. */
  readonly receivedAt: number;
  /** Of a large frame: what `frameMembersToJson` made of it. */
  readonly json?: readonly Uint8Array[];
}

const roundSkeleton = ({ id, joints }: SensedSkeleton): SensedSkeleton => ({ id, joints: joints.map(roundMetres) });

/** All that a feed and its viewers need to know of a pose event, besides its bytes. */
export interface PoseMetadata {
  readonly id: string;
  /** Stage time, in seconds. */
  readonly time: number;
  readonly people: number;
  /** It carries a scene's events. */
  readonly eventful: boolean;
}

export interface FeedPose extends PoseMetadata {
  readonly name: "pose";
  bytes(skeleton: boolean): Uint8Array;
}

const SKELETONS = ',"skeletons":';
const endOf = (id: string): string => `\nid: ${id}\n\n`;

export class PoseEvent implements FeedPose {
  readonly name = "pose";
  readonly time: number;
  readonly people: number;
  readonly eventful: boolean;
  #plain: Uint8Array | undefined;
  #withSkeletons: Uint8Array | undefined;

  constructor(readonly id: string, readonly played: PlayedFrame) {
    this.time = played.frame.time;
    this.people = played.frame.poses.length;
    this.eventful = Boolean(played.frame.events?.length);
  }

  bytes(skeleton: boolean): Uint8Array {
    if (!skeleton) return this.#plain ??= this.#encode("");
    return this.#withSkeletons ??= this.#encode(
      `${SKELETONS}${JSON.stringify(this.played.skeletons.map(roundSkeleton))}`,
    );
  }

  #encode(extra: string): Uint8Array {
    const { frame, camera, scene, json } = this.played;
    const receivedAt = Math.round(this.played.receivedAt * 100) / 100;
    const members = `,${JSON.stringify({ receivedAt, camera: camera ?? frame.camera, scene }).slice(1, -1)}${extra}`;
    const before = "event: pose\ndata: ", after = endOf(this.id);
    if (json) {
      return joinBytes([
        encoder.encode(`${before}{"time":${tidy(frame.time)}`),
        ...json,
        encoder.encode(`${members}}${after}`),
      ]);
    }
    return framesToJson([frame.camera ? { ...frame, camera: undefined } : frame], { before, members, after });
  }
}

/** A pose from the bytes of its variant with skeletons. They are its last member, so the other needs no parsing. */
export function relayedPose(metadata: PoseMetadata, withSkeletons: Uint8Array): FeedPose {
  let plain: Uint8Array | undefined;
  const withoutSkeletons = (): Uint8Array => {
    const marker = encoder.encode(SKELETONS), end = encoder.encode(`}${endOf(metadata.id)}`);
    const cut = withSkeletons.findLastIndex((_, at) => marker.every((byte, i) => withSkeletons[at + i] === byte));
    const bytes = new Uint8Array(cut + end.length);
    bytes.set(withSkeletons.subarray(0, cut));
    bytes.set(end, cut);
    return bytes;
  };
  return { ...metadata, name: "pose", bytes: (skeleton) => skeleton ? withSkeletons : plain ??= withoutSkeletons() };
}

/** A frame of the room. */
export interface FeedPeople extends PoseMetadata {
  readonly name: "people";
  readonly bytes: Uint8Array;
}

/** Something that happened in the room. Nothing replaces it. */
export interface RoomNotice {
  readonly name: "event";
  readonly bytes: Uint8Array;
}

export function peopleEvent(metadata: PoseMetadata, json: Uint8Array): FeedPeople {
  const bytes = joinBytes([encoder.encode("event: people\ndata: "), json, encoder.encode(endOf(metadata.id))]);
  return { ...metadata, name: "people", bytes };
}

export function roomNotice(event: RoomEvent, id: string): RoomNotice {
  return { name: "event", bytes: encoder.encode(`event: event\ndata: ${JSON.stringify(event)}${endOf(id)}`) };
}

export type FeedEvent = StateEvent | FeedPose | FeedPeople | RoomNotice;
