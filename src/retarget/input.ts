// Tells a clip file from a recording by its first bytes. A recording goes on streaming; a clip file is read whole.
import { binaryKindOf } from "../capture/binary/records.ts";
import type { FrameChunk } from "../capture/chunk.ts";
import type { InputOptions } from "../capture/options.ts";
import { chunkFromFrames, readFrames } from "../capture/read.ts";
import { PosewireError, type Warning } from "../errors.ts";
import { frameDecoder } from "../kernels/json-decoder.ts";
import { joinBytes } from "../text/bytes.ts";
import { ByteDecoder, type DecodeOptions } from "../text/decode.ts";
import { FBX_START } from "../text/file-kind.ts";

/** A stream of bytes, or a recording that is already JavaScript values. A piece may be overwritten by the next. */
export type Input = AsyncIterable<Uint8Array> | { readonly parsed: unknown };

/** Of a clip file, unpacked. */
const MAX_BYTES = 1 << 30;
/** Of JSON that starts as a glTF might. Beyond it, it can only be a recording. */
const MAX_DOUBTFUL_BYTES = 128 << 20;
/** The most that is looked at. Gzip may have a long file name first. */
const HEAD_BYTES = 2048;

const SIGNATURES = ["gltf", "hierarchy", "kaydara fbx", "fbxheaderextens"];
/** A .gltf's members come in any order. */
const GLTF_MEMBER =
  /^(asset|accessors|animations|buffers|bufferViews|cameras|extensions(Used|Required)?|extras|images|materials|meshes|nodes|samplers|scenes?|skins|textures)$/;

function textOf(head: Uint8Array): string {
  try {
    return new TextDecoder().decode(
      joinBytes([...new ByteDecoder().push(head.subarray(0, HEAD_BYTES))]).subarray(0, HEAD_BYTES),
    );
  } catch (error) {
    // The frame reader has the words for it.
    if (error instanceof PosewireError) return "\0";
    throw error;
  }
}

/** What a file that starts so is: a clip file, JSON that may be a glTF, a recording, or undefined if it is too soon. */
export function inputKindOf(head: Uint8Array): "clips" | "json" | "recording" | undefined {
  if (binaryKindOf(head)) return "recording";
  const text = textOf(head).trimStart(), start = text.slice(0, 16).toLowerCase();
  if (SIGNATURES.some((signature) => start.startsWith(signature)) || FBX_START.test(text)) return "clips";
  const member = /^\{\s*"(\w*)"/.exec(text)?.[1];
  if (member !== undefined) return GLTF_MEMBER.test(member) ? "json" : "recording";
  const isOpen = SIGNATURES.some((signature) => signature.startsWith(start)) || /^(\{\s*("\w*)?$|;)/.test(text);
  return isOpen && head.length < HEAD_BYTES ? undefined : "recording";
}

/** Gives back the pieces that were taken to see what they are. However it ends, the source is closed. */
export async function* rejoined(taken: Uint8Array[], rest: AsyncGenerator<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* taken.splice(0);
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}

function hasAsset(json: Uint8Array): boolean {
  const text = new TextDecoder().decode(json), asset = text.search(/"asset"\s*:\s*\{/);
  return asset >= 0 && text.includes('"version"', asset);
}

/** A clip file's bytes, unpacked and whole, or else the same input as a recording that has yet to be read. */
export async function sortInput(
  input: Input,
  maxBytes = MAX_BYTES,
): Promise<{ clips: Uint8Array } | { recording: Input }> {
  if ("parsed" in input) {
    const isGltf = typeof Object(input.parsed).asset?.version === "string";
    return isGltf ? { clips: new TextEncoder().encode(JSON.stringify(input.parsed)) } : { recording: input };
  }
  const rest = (async function* (): AsyncGenerator<Uint8Array> {
    yield* input;
  })();
  const taken: Uint8Array[] = [], recording = { recording: rejoined(taken, rest) };
  let kind: ReturnType<typeof inputKindOf>, length = 0;
  for (let next; !(next = await rest.next()).done;) {
    kind ??= inputKindOf(taken.length > 0 ? joinBytes([...taken, next.value]) : next.value);
    taken.push(kind === "recording" ? next.value : new Uint8Array(next.value));
    length += next.value.length;
    if (kind === "recording" || (kind === "json" && length > MAX_DOUBTFUL_BYTES)) return recording;
    if (length <= maxBytes) continue;
    await rest.return(undefined);
    throw new PosewireError(
      "invalid-clip",
      `The clip file is over ${maxBytes >> 20} MB: export it without its meshes.`,
    );
  }
  if (kind === undefined) return recording;
  const decoder = new ByteDecoder({ maxBytes: kind === "json" ? Math.min(maxBytes, MAX_DOUBTFUL_BYTES) : maxBytes });
  const clips = joinBytes(taken.flatMap((piece) => [...decoder.push(piece)]));
  if (kind === "json" && !hasAsset(clips)) return recording;
  decoder.refuseCutOff();
  return { clips };
}

/** A recording's frames, read as they are asked for. What is doubtful in them is added to `warnings`. */
export async function* chunksOf(
  recording: Input,
  reading: InputOptions & DecodeOptions,
  warnings: Warning[],
  gathers = false,
): AsyncGenerator<FrameChunk> {
  const onWarning = (code: string, message: string): unknown => warnings.push({ code, message });
  const options = { ...reading, offersOptions: true, onWarning };
  if ("parsed" in recording) yield chunkFromFrames(recording.parsed, options);
  else yield* readFrames(recording, { ...options, gathers, role: "input", decoder: frameDecoder() });
}
