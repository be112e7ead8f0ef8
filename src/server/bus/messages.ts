// What instances say to each other. A message is a line of JSON and then, for some, bytes.
import { Buffer } from "node:buffer";
import { headers, type Subscription } from "@nats-io/transport-node";
import type { PoseMetadata } from "../../stage/events.ts";
import type { StageCamera, StageStatus } from "../../stage/protocol.ts";
import type { RoomUpdate } from "../../stage/room-feed.ts";
import type { Session } from "./session.ts";

/** The subjects' prefix. It has a version, so that incompatible instances never get each other's messages. */
const ROOT = "posewire.v1";
const PART = "Posewire-Part";

/** Marks a message as from a stage's owner. A later owner has a higher `term`, so stale messages can be dropped. */
export interface FencingToken {
  readonly owner: string;
  readonly term: number;
}

interface Topics {
  /** From the owner to every instance, each second and on any change. Without `status`, it has given the stage up. */
  readonly state: FencingToken & {
    readonly stage: string;
    readonly status?: StageStatus;
    readonly camera?: StageCamera;
    /** That of the latest pose. */
    readonly time?: number;
    /** Frames have been posted to the stage, as far as the sender knows, which ends `--demo-until-live`. */
    readonly hasBeenLive?: boolean;
  };
  /** From the owner to the instances with viewers: a pose, or without `pose` a cast. `cast` is its digest. */
  readonly feed: FencingToken & { readonly cast: string; readonly pose?: PoseMetadata };
  /** From the owner to the instances that have listeners to the room: a frame of it. */
  readonly room: FencingToken & { readonly update: RoomUpdate };
  /** From each instance that has viewers or `StageTasks`, each second and on any change. */
  readonly audience: {
    readonly stage: string;
    readonly instance: string;
    readonly viewers: number;
    /** Of the room. Earlier versions have none. */
    readonly listeners?: number;
    readonly droppedPoses: number;
    /** It was started with `--demo`, `--replay`, `--vmc` or `--osc`, which work only on the owner. */
    readonly eager: boolean;
    /**
     * The digest of its viewers' cast and their stage time, so that the owner can make up for a lost cast, and carry on
     * from their time.
     */
    readonly cast: string;
    readonly time?: number;
    readonly hasBeenLive?: boolean;
  };
}

export type Message<Topic extends keyof Topics> = Topics[Topic];

/** A name as one token of a subject or key, in which dots, spaces, `*` and `>` all mean something. */
export const subjectToken = (name: string): string => Buffer.from(name).toString("base64url");

export const callSubject = (instance: string): string => `${ROOT}.call.${instance}`;

export function pack(head: object, body?: Uint8Array): Uint8Array {
  const line = Buffer.from(`${JSON.stringify(head)}\n`);
  return body ? Buffer.concat([line, body]) : line;
}

export function unpack<Head>(bytes: Uint8Array): [head: Head, body: Uint8Array] {
  const end = bytes.indexOf(0x0a);
  return [JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes.subarray(end + 1)];
}

/** A crowd's pose or a large scene's cast can pass the server's limit, and then goes in parts. */
export function publish<Topic extends keyof Topics>(
  session: Session,
  topic: Topic,
  stage: string,
  head: Message<Topic>,
  body?: Uint8Array,
): void {
  const subject = `${ROOT}.${topic}.${subjectToken(stage)}`, bytes = pack(head, body), size = session.maxBytes;
  if (bytes.length <= size) return session.nats.publish(subject, bytes);
  const id = crypto.randomUUID(), count = Math.ceil(bytes.length / size);
  for (let index = 0; index < count; index++) {
    const part = headers();
    part.set(PART, `${id} ${index} ${count}`);
    session.nats.publish(subject, bytes.subarray(index * size, (index + 1) * size), { headers: part });
  }
}

/** Without `stage`, subscribes to every stage. A message that lost a part is dropped whole. */
export function subscribe<Topic extends keyof Topics>(
  session: Session,
  { topic, stage, onError }: { topic: Topic; stage?: string; onError: (error: unknown) => void },
  onMessage: (head: Message<Topic>, body: Uint8Array) => void,
): Subscription {
  const unfinished = new Map<string, { id: string; parts: Uint8Array[] }>();
  const join = (subject: string, part: string, data: Uint8Array): Uint8Array | undefined => {
    const [id, index, count] = part.split(" ");
    if (index === "0") unfinished.set(subject, { id, parts: [] });
    const message = unfinished.get(subject);
    if (message?.id !== id || message.parts.length !== Number(index)) return undefined;
    if (message.parts.push(data) < Number(count)) return undefined;
    unfinished.delete(subject);
    return Buffer.concat(message.parts);
  };
  return session.nats.subscribe(`${ROOT}.${topic}.${stage === undefined ? "*" : subjectToken(stage)}`, {
    callback(error, message): void {
      if (error) return onError(error);
      try {
        const part = message.headers?.get(PART);
        const bytes = part ? join(message.subject, part, message.data) : message.data;
        if (bytes) onMessage(...unpack<Message<Topic>>(bytes));
      } catch (error) {
        onError(error);
      }
    },
  });
}
