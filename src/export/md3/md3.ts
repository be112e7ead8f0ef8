// Quake III's vertex animation: no skeleton, and every vertex in every frame.
import { option, PosewireError, quote } from "../../errors.ts";
import { joinBytes } from "../../text/bytes.ts";
import { evenRate } from "../even-rate.ts";
import { animatedModel, type FrameGuard } from "../model/animated-model.ts";
import { meshesOf } from "../model/meshes.ts";
import type { ExportedFile, WriterJob } from "../writer.ts";
import { BakedFrames } from "./frames.ts";
import { skinOf } from "./skins.ts";
import { type Md3Surface, md3Surfaces } from "./surfaces.ts";

const SIGNATURE = "IDP3", VERSION = 15, MAX_FRAMES = 1024;
/** Bytes. */
const HEADER = 108, FRAME = 56, SURFACE_HEADER = 108, SHADER = 68, PATH = 64, FRAME_NAME = 16, VERTEX = 8;

const ints = (values: ArrayLike<number>): Uint8Array => new Uint8Array(Int32Array.from(values).buffer);
const floats = (values: ArrayLike<number>): Uint8Array => new Uint8Array(Float32Array.from(values).buffer);
const ascii = (text: string, length = text.length): Uint8Array =>
  new Uint8Array(length).map((_, i) => text.charCodeAt(i));
/** Cut to leave room for the zero that ends it. */
const field = (text: string, length: number): Uint8Array =>
  ascii(text.replace(/[^\w.-]/g, "_").slice(0, length - 1), length);

function tooManyFrames(where: string): PosewireError {
  return new PosewireError(
    "md3-too-large",
    `MD3 holds ${MAX_FRAMES} frames, and there are more ${where}: keep fewer with the options ${option("from")} and ` +
      `${option("to")}, or lower ${option("fps")}.`,
  );
}

function frameLimit(): FrameGuard {
  let count = 0, last: number | undefined;
  return ({ time }) => {
    if (time !== last && ++count > MAX_FRAMES) throw tooManyFrames(`from ${+time.toFixed(3)} s on`);
    last = time;
  };
}

/** All of a surface but its frames' vertices. */
function surfaceHead(surface: Md3Surface, name: string, skin: string, baked: BakedFrames): Uint8Array {
  const { patches, vertexCount, triangleCount } = surface, frames = baked.frames.length;
  const triangles = ints(patches.flatMap((patch) => baked.trianglesOf(patch)));
  const coordinates = floats(
    patches.flatMap(({ surface: { uvs }, vertices }) =>
      vertices.flatMap((vertex) => uvs ? [uvs[2 * vertex], uvs[2 * vertex + 1]] : [0.5, 0.5])
    ),
  );
  const trianglesAt = SURFACE_HEADER + SHADER, coordinatesAt = trianglesAt + triangles.length;
  const verticesAt = coordinatesAt + coordinates.length, end = verticesAt + VERTEX * frames * vertexCount;
  return joinBytes([
    ascii(SIGNATURE),
    field(name, PATH),
    ints([0, frames, 1, vertexCount, triangleCount]),
    ints([trianglesAt, SURFACE_HEADER, coordinatesAt, verticesAt, end]),
    field(skin, PATH),
    ints([0]),
    triangles,
    coordinates,
  ]);
}

function* md3Bytes(
  name: string,
  surfaces: readonly Md3Surface[],
  heads: readonly Uint8Array[],
  { frames, vertices }: BakedFrames,
): Generator<Uint8Array> {
  const surfacesAt = HEADER + FRAME * frames.length;
  const sizes = surfaces.map(({ vertexCount }, i) => heads[i].length + VERTEX * frames.length * vertexCount);
  const end = sizes.reduce((at, size) => at + size, surfacesAt);
  yield joinBytes([
    ascii(SIGNATURE),
    ints([VERSION]),
    field(name, PATH),
    // No flags, tags or skins.
    ints([0, frames.length, 0, surfaces.length, 0, HEADER, surfacesAt, surfacesAt, end]),
    ...frames.flatMap(({ name, low, high, radius }) => [
      floats([...low, ...high, 0, 0, 0, radius]),
      field(name, FRAME_NAME),
    ]),
  ]);
  for (const [i, head] of heads.entries()) {
    yield head;
    for (const read of vertices[i]) yield new Uint8Array(read().buffer);
  }
}

export async function writeMd3(job: WriterJob): Promise<ExportedFile[]> {
  const model = await animatedModel(job, "MD3", frameLimit()), { rig } = job.source.header, { clips } = model;
  const surfaces = md3Surfaces(meshesOf(model, "MD3", job.warn), rig);
  const rates = clips.map(({ times }) => evenRate(times, "MD3", job.warn));
  const total = rates.reduce((sum, { frames }) => sum + frames, 0);
  if (total > MAX_FRAMES) throw tooManyFrames(`at an even rate, ${total} in all`);

  const baked = new BakedFrames(model, surfaces, job.stash);
  const ranges = clips.map((clip, i) => {
    const { frames, frameSeconds, resampled } = rates[i], first = baked.frames.length;
    baked.add(clip, resampled ? Array.from({ length: frames }, (_, frame) => frame * frameSeconds) : clip.times);
    return `${quote(clip.name)} is ${first} to ${first + frames - 1} at ${+(1 / frameSeconds).toFixed(2)} a second`;
  });
  if (clips.length > 1) job.warn("clips-joined", `MD3 has one run of frames, in which ${ranges.join(", ")}.`);

  const materials = new Set(surfaces.map(({ material }) => material));
  const skins = new Map([...materials].map((material) => [material, skinOf(material)]));
  const heads = surfaces.map((surface, i) => {
    // Quake finds surfaces by name, and takes `_` and one more character for a level of detail.
    const name = `${surface.material.name.slice(0, 56).toLowerCase()}_${String(i).padStart(2, "0")}`;
    return surfaceHead(surface, name, skins.get(surface.material)!.name, baked);
  });
  const companions = [...new Map([...skins.values()].map((skin) => [skin.name, skin])).values()];
  return [{ bytes: md3Bytes(rig, surfaces, heads, baked), companions }];
}
