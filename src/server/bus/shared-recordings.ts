import type { FrameChunk } from "../../capture/chunk.ts";
import { PosewireError, quote } from "../../errors.ts";
import type { Problem, RecordingInfo } from "../../stage/protocol.ts";
import { containFault } from "../faults.ts";
import { HttpRefusal, problemResponse, type ProblemStatus } from "../http/problem.ts";
import type { RecordingStore } from "../store/recording-store.ts";
import { newestFirst, type OpenRecording, type Recordings, unknownRecording } from "../store/recordings.ts";
import { reasonOf } from "../system-errors.ts";
import { forwardCall } from "./calls.ts";
import { busRefusal, type Connection } from "./connection.ts";
import { otherInstances } from "./members.ts";

/** A file crosses the bus in pieces, each asked for as the last is used, so that none is ever held whole. */
const PIECE_BYTES = 256 * 1024;
const TIMEOUT_MS = 5000;

/** What one instance asks of another's recordings. */
export type RecordingCall =
  | { readonly recordings: "list" }
  | { readonly recordings: "size" | "info" | "delete"; readonly name: string }
  | { readonly recordings: "title"; readonly name: string; readonly title: string | null }
  | { readonly recordings: "read"; readonly name: string; readonly start: number; readonly end: number };

const isUnknown = (error: unknown): boolean => error instanceof PosewireError && error.code === "unknown-recording";

/** The recordings of every instance on the bus. Each stays on the disk of the instance that wrote it. */
export class SharedRecordings implements Recordings {
  readonly #connection: Connection;
  readonly #own: RecordingStore;

  constructor(connection: Connection, own: RecordingStore) {
    this.#connection = connection;
    this.#own = own;
    own.nameSuffix = `-${connection.instance}`;
  }

  async list(): Promise<RecordingInfo[]> {
    const listOf = (instance: string): Promise<RecordingInfo[]> =>
      this.#ask(instance, { recordings: "list" }).then((answer) => answer?.json() ?? []).catch((error) => {
        this.#connection.log(`Some recordings are not listed. ${reasonOf(error)}.`, { event: "bus-read-failed" });
        return [];
      });
    const lists = await Promise.all([this.#own.list(), ...(await this.#others()).map(listOf)]);
    // Where a file has been copied to several, the one that is listed is the one that its name finds.
    return [...Map.groupBy(lists.flat(), ({ name }) => name).values()].map(([first]) => first).sort(newestFirst);
  }

  add(chunks: readonly FrameChunk[], simulated: boolean): Promise<RecordingInfo> {
    return this.#own.add(chunks, simulated);
  }

  open(name: string): Promise<OpenRecording> {
    return this.#own.open(name).catch(async (error) => {
      if (!isUnknown(error)) throw error;
      const { holder, bytes } = await this.#find(name);
      return { bytes, read: () => this.#read(holder, name, bytes) };
    });
  }

  info(name: string): Promise<RecordingInfo> {
    return this.#atHolder({ recordings: "info", name }).then((answer) => answer.json());
  }

  async setTitle(name: string, title: string | null): Promise<void> {
    await this.#atHolder({ recordings: "title", name, title });
  }

  async delete(name: string): Promise<void> {
    await this.#atHolder({ recordings: "delete", name });
  }

  close(): Promise<void> {
    return this.#own.close();
  }

  /** Answers another instance. */
  answer(call: RecordingCall): Promise<Response> {
    return this.#carryOut(call).catch((error) => {
      if (!(error instanceof PosewireError)) containFault(error, this.#connection.log);
      return problemResponse(error);
    });
  }

  async #carryOut(call: RecordingCall): Promise<Response> {
    const own = this.#own;
    switch (call.recordings) {
      case "list":
        return Response.json(await own.list());
      case "size":
        return Response.json((await own.open(call.name)).bytes);
      case "info":
        return Response.json(await own.info(call.name));
      case "read":
        return new Response(await own.readRange(call.name, call.start, call.end) as BodyInit);
      case "title":
        return own.setTitle(call.name, call.title).then(() => new Response());
      case "delete":
        return own.delete(call.name).then(() => new Response());
    }
  }

  #atHolder(call: RecordingCall & { name: string }): Promise<Response> {
    return this.#carryOut(call).catch(async (error) => {
      if (!isUnknown(error)) throw error;
      return this.#require((await this.#find(call.name)).holder, call);
    });
  }

  async *#read(holder: string, name: string, bytes: number): AsyncGenerator<Uint8Array> {
    for (let start = 0; start < bytes; start += PIECE_BYTES) {
      const end = Math.min(start + PIECE_BYTES, bytes);
      yield (await this.#require(holder, { recordings: "read", name, start, end })).bytes();
    }
  }

  /** A name that nobody has is a 404 only if everybody has said so. */
  async #find(name: string): Promise<{ holder: string; bytes: number }> {
    if (!this.#connection.session) {
      throw busRefusal(`This instance has no recording named ${quote(name)}, and the bus is down: check NATS.`);
    }
    const asked = (await this.#others()).map((holder) => ({
      holder,
      outcome: Promise.allSettled([this.#ask(holder, { recordings: "size", name })]),
    }));
    let failure: unknown;
    for (const { holder, outcome } of asked) {
      const [answer] = await outcome;
      if (answer.status === "fulfilled" && answer.value) return { holder, bytes: await answer.value.json() };
      if (answer.status === "rejected" && !isUnknown(answer.reason)) failure = answer.reason;
    }
    throw failure ?? unknownRecording(name);
  }

  /** None while the bus is down. */
  async #others(): Promise<string[]> {
    const { session, instance } = this.#connection;
    return await (session && otherInstances(session, instance).catch((error) => {
      if (session.isOpen) throw busRefusal(`Cannot list the instances (${reasonOf(error)}): check NATS.`);
    })) ?? [];
  }

  async #require(holder: string, call: RecordingCall & { name: string }): Promise<Response> {
    const answer = await this.#ask(holder, call);
    if (answer) return answer;
    throw busRefusal(`The instance that has ${quote(call.name)} has stopped: start it again.`, "instance-lost");
  }

  /** Undefined if the instance has gone. Its refusals are thrown here. */
  async #ask(instance: string, call: RecordingCall): Promise<Response | undefined> {
    const answer = await forwardCall(this.#connection.require(), instance, call, { timeout: TIMEOUT_MS })
      .catch((error) => {
        const detail = `The instance ${instance} did not answer for its recordings (${reasonOf(error)}): try again.`;
        throw busRefusal(detail, "instance-lost");
      });
    if (!answer || answer.ok) return answer;
    const { status, code, detail }: Problem = await answer.json();
    throw new HttpRefusal(status as ProblemStatus, code, detail);
  }
}
