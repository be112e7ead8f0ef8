// Recordings as the routes see them, whether they are in this instance's folder or, with a bus, in any.
import * as z from "zod";
import type { FrameChunk } from "../../capture/chunk.ts";
import { quote } from "../../errors.ts";
import type { RecordingInfo } from "../../stage/protocol.ts";
import { HttpRefusal } from "../http/problem.ts";

/** Nothing that passes can lead out of the folder. */
export const recordingNameSchema = z.string().refine(
  (name) => /^[\p{L}\p{N}][\p{L}\p{N} _.()-]{0,127}$/u.test(name),
  "expected a name from GET /v1/recordings",
);

/** A recording as far as it had been written when it was opened. */
export interface OpenRecording {
  readonly bytes: number;
  /** Starts from the beginning at each call. */
  read(): AsyncIterable<Uint8Array>;
}

export interface Recordings {
  /** Newest first. */
  list(): Promise<RecordingInfo[]>;
  /** Keeps all of the frames as a new recording, or else none. */
  add(chunks: readonly FrameChunk[], simulated: boolean): Promise<RecordingInfo>;
  open(name: string): Promise<OpenRecording>;
  info(name: string): Promise<RecordingInfo>;
  setTitle(name: string, title: string | null): Promise<void>;
  /** Refuses one that is being written. */
  delete(name: string): Promise<void>;
  /** Stops any reading in the background. */
  close(): Promise<void>;
}

export const newestFirst = (a: RecordingInfo, b: RecordingInfo): number => b.modifiedAt.localeCompare(a.modifiedAt);

export const unknownRecording = (name: string): HttpRefusal =>
  new HttpRefusal(
    404,
    "unknown-recording",
    `There is no recording named ${quote(name)}: GET /v1/recordings lists them.`,
  );
