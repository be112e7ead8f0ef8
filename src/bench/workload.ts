// What the body cases share: simulated input, rigs, and a way to compare quaternions.
import type { FrameChunk } from "../capture/chunk.ts";
import { chunkFromFrames } from "../capture/read.ts";
import { simulateFrames } from "../capture/simulator/simulator.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import { TRANSFORM_STRIDE } from "../kernels/layout.ts";
import { RootCalibration } from "../solve/root-calibration.ts";
import { Stature } from "../solve/stature.ts";
import { builtInRig } from "../rig/built-in.ts";
import { BODY_BONES } from "../pose/humanoid.ts";
import type { Rig } from "../rig/rig.ts";

export const RATE = 30;
const FRAMES = 1024;

let take: FrameChunk | undefined;

/** 34 s of a simulated performer, through a tilted sensor with a real one's noise. */
export function simulatedTake(): FrameChunk {
  return take ??= chunkFromFrames([...simulateFrames({ duration: FRAMES / RATE, noise: 1, pitch: 8, roll: 2 })]);
}

export const floorOf = (chunk: FrameChunk): Float64Array => Float64Array.from(chunk.floors.subarray(0, 4));

/** The take's first bodies, with their places. */
export function placedBodies(count: number): { bodies: Float32Array; transforms: Float32Array } {
  const chunk = simulatedTake(), bodies = chunk.bodies.slice(0, count * BODY_STRIDE), plane = floorOf(chunk);
  const transforms = new Float32Array(count * TRANSFORM_STRIDE), calibration = new RootCalibration(new Stature(), {});
  for (let row = 0; row < count; row++) {
    calibration.writeTransform(bodies, row * BODY_STRIDE, row / RATE, plane, true, transforms, row * TRANSFORM_STRIDE);
  }
  return { bodies, transforms };
}

/** A built-in rig without its fingers, which the sensor has no joints for and the peers would not be driving. */
export function fingerless(name: string): Rig {
  const rig = builtInRig(name)!;
  return {
    ...rig,
    bones: Object.fromEntries(BODY_BONES.flatMap((bone) => bone in rig.bones ? [[bone, rig.bones[bone]]] : [])),
  };
}

/** A copy in which, of each four numbers q and −q, the same one is always chosen. */
export function withoutSigns(values: Float32Array): Float32Array {
  const copy = values.slice();
  for (let at = 0; at < copy.length; at += 4) {
    const side = 0.13 * copy[at] + 0.29 * copy[at + 1] + 0.47 * copy[at + 2] + copy[at + 3];
    if (side < 0) { for (let i = at; i < at + 4; i++) copy[i] = -copy[i]; }
  }
  return copy;
}
