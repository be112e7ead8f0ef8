// The characters' models and their clips, as one binary FBX file.
//
// @comfyorg/fbx-exporter-three 1.0.2 is not used. Of nine real rigs that it wrote, Blender 3.4 put the vertices of five
// 1.2 m or more from the GLB's. It also needs three.js, holds the whole file in memory, and keys Euler angles as lines.
import { quote } from "../../errors.ts";
import { DEGREE } from "../../math/scalar.ts";
import { usualRate } from "../even-rate.ts";
import { animatedModel, type FrameGuard } from "../model/animated-model.ts";
import { tooManyPeople } from "../refusals.ts";
import type { ExportedFile, WriterJob } from "../writer.ts";
import { binaryFbx } from "./binary.ts";
import { header } from "./header.ts";
import { FbxObjects } from "./objects.ts";
import { FbxScene } from "./scene.ts";
import { AnimationStacks } from "./stacks.ts";

/** Each has a copy of the meshes, since a skin belongs to its geometry. */
const MAX_CHARACTERS = 64;
/** Of the error that `reduce` allows, the share that is kept for how readers blend between keys. */
const BLENDING_SHARE = 0.1;
/** Millimetres that a fingertip moves for each radian that every joint above it strays by: its distances to them, summed. */
const LEVER_ARM = 5000;
/** Radians by which a rotation may stray between two frames, when no keys are dropped. */
const BETWEEN_FRAMES = 0.25 * DEGREE;

function characterLimit({ more }: WriterJob): FrameGuard {
  // Several clips share one character, whoever is in them.
  if (more.length > 0) return () => {};
  const seen = new Set<string>();
  return ({ time, poses }) => {
    for (const { id, rig } of poses) {
      if (seen.add(JSON.stringify([id, rig])).size <= MAX_CHARACTERS) continue;
      throw tooManyPeople(`${quote(id)}, at ${+time.toFixed(3)} s,`, MAX_CHARACTERS, "FBX", "GLB");
    }
  };
}

/** Frames a second. One that is nearly whole is rounded. */
function rateOf(times: readonly number[]): number {
  const rate = 1 / usualRate(times).frameSeconds;
  return Math.abs(rate / Math.round(rate) - 1) < 5e-4 ? Math.round(rate) : rate;
}

export async function writeFbx(job: WriterJob): Promise<ExportedFile[]> {
  const { reduce, stash, warn } = job;
  const model = await animatedModel(
    { ...job, reduce: reduce && (1 - BLENDING_SHARE) * reduce },
    "FBX",
    characterLimit(job),
  );
  const objects = new FbxObjects(stash), { nodes } = new FbxScene(objects, model, warn);
  const rate = rateOf(model.clips[0].times), tolerance = reduce ? BLENDING_SHARE * reduce / LEVER_ARM : BETWEEN_FRAMES;
  const stacks = new AnimationStacks(objects, nodes, rate, tolerance);
  for (const clip of model.clips) stacks.add(clip);
  return [{ bytes: binaryFbx([...header(rate, stacks.all[0]), ...objects.records(), stacks.record()]) }];
}
