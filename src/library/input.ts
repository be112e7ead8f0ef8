// The many shapes in which a program may hold a recording, brought down to two: a stream of bytes, or parsed JSON.
import { inFile, PosewireError, quote } from "../errors.ts";
import type { Input } from "../retarget/input.ts";
import { bytesOf } from "../text/bytes.ts";

/**
 * A recording's content in any layout that Posewire reads: text, bytes, a Blob or File, or a stream of text or bytes.
 * Or parsed frames: one, an array, or any iterable of them. Or the content of a BVH, VRMA, FBX, GLB or glTF file.
 */
export type Recording = string | Uint8Array | ArrayBuffer | Blob | AsyncIterable<unknown> | Iterable<unknown> | object;

const encoder = new TextEncoder();

/** Undefined for anything but text and bytes. */
export function contentBytes(value: unknown): Uint8Array | undefined {
  if (typeof value === "string") return encoder.encode(value);
  if (ArrayBuffer.isView(value)) return bytesOf(value);
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

function refusal(fault: string): PosewireError {
  return new PosewireError("not-a-recording", `${fault}: give a recording's text, bytes, stream or parsed frames.`);
}

/** Through a reader, since not every browser can iterate over a stream. */
async function* piecesOfStream(stream: ReadableStream<unknown>): AsyncGenerator<unknown> {
  const reader = stream.getReader();
  try {
    for (let next; !(next = await reader.read()).done;) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

async function* piecesOf(input: Recording): AsyncGenerator<unknown> {
  if (input instanceof Blob) yield* piecesOfStream(input.stream());
  else if (input instanceof ReadableStream) yield* piecesOfStream(input);
  else if (typeof input === "string" || contentBytes(input)) yield input;
  else yield* input as AsyncIterable<unknown>;
}

function isParsedWhole(input: object): boolean {
  if (Array.isArray(input)) return !contentBytes(input[0]);
  return !(input instanceof Blob || input instanceof ReadableStream || input instanceof ArrayBuffer ||
    Symbol.iterator in input || Symbol.asyncIterator in input);
}

/** Gives back the first piece, which was taken to see what they are. However it ends, the source is closed. */
async function* bytesFrom(first: Uint8Array, rest: AsyncGenerator<unknown>): AsyncGenerator<Uint8Array> {
  try {
    yield first;
    for await (const piece of rest) {
      const bytes = contentBytes(piece);
      if (!bytes) throw refusal("The input starts as text or bytes and goes on as something else");
      yield bytes;
    }
  } finally {
    await rest.return(undefined);
  }
}

/** Has refusals begin with the input's name, if it is a `File`. */
export async function withFileName<T>(input: Recording, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw input instanceof File ? inFile(input.name, error) : error;
  }
}

export async function openRecording(input: Recording): Promise<Input> {
  if (typeof input !== "string") {
    if (typeof input !== "object" || input === null) throw refusal(`The input is ${quote(input)}`);
    if (input instanceof Promise) throw refusal("The input is a promise that has not been awaited");
    if (isParsedWhole(input)) return { parsed: input };
  }
  const pieces = piecesOf(input), { done, value: first } = await pieces.next();
  const bytes = done ? new Uint8Array() : contentBytes(first);
  if (bytes) return bytesFrom(bytes, pieces);
  const parsed = [first];
  for await (const frame of pieces) parsed.push(frame);
  return { parsed };
}
