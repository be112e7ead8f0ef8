// Runs `normalizePoses` on either backend. In WASM its buffers are the shared scratch memory, so one job at a time.
import { ALL_GROUPS, KEY_GROUPS, QUATS_STRIDE } from "./blend-layout.ts";
import * as N from "./normalize-layout.ts";
import { type NormalizeBuffers, normalizePoses } from "./twins/normalize.ts";
import { asIntegers, plainArrays, wasmMachine } from "./wasm.ts";

export interface NormalizeJob extends NormalizeBuffers {
  /** Turns the first `count` frames of the tracks into keys and footings. Returns whether the keys are all finite. */
  run(count: number): boolean;
}

/** The caller fills in `nodes`, `bones` and `tracks`, which is `trackLength` floats. The rest start as zeros. */
export function startNormalizing(
  backend: "wasm" | "js",
  nodeCount: number,
  trackLength: number,
  groups: number,
): NormalizeJob {
  const machine = backend === "wasm" ? wasmMachine() : null;
  const lengths = {
    nodes: nodeCount * N.NODE_STRIDE,
    bones: 4 * ALL_GROUPS * N.SOURCE_STRIDE,
    // A translation is read four floats at a time.
    tracks: trackLength + 1,
    model: 4 * nodeCount * N.MODEL_STRIDE,
    keys: (1 + N.NORMALIZE_FRAMES) * (KEY_GROUPS + groups * QUATS_STRIDE),
    footings: N.NORMALIZE_FRAMES * N.FOOTING_STRIDE,
  };
  const arrays = machine?.layOut(lengths) ?? plainArrays(lengths),
    { nodes, bones, tracks, model, keys, footings } = arrays;
  const buffers = { ...arrays, nodes: asIntegers(nodes), bones: asIntegers(bones), boneFloats: bones };
  keys.fill(0);
  footings.fill(0);
  const run = (count: number): number =>
    machine?.kernels.normalizePoses(
      nodes.byteOffset,
      nodeCount,
      bones.byteOffset,
      groups,
      tracks.byteOffset,
      model.byteOffset,
      keys.byteOffset,
      footings.byteOffset,
      count,
    ) ?? normalizePoses(buffers, groups, count);
  return { ...buffers, run: (count) => Number.isFinite(run(count)) };
}
