// A glTF file's animations as channels on its own nodes, for humanoid clips and for items.
import { z } from "zod";
import { parseOrRefuse, quote } from "../../errors.ts";
import type { RigNode } from "../../rig/rig.ts";
import type { Channel, Keys } from "./channel.ts";
import { damagedGltf, entryOf, GltfData, gltfDataSchema, type Resolver } from "./gltf-data.ts";

const MAX_ANIMATIONS = 1000;
const index = z.int().min(0);

const animationSchema = z.object({
  name: z.string().nullish(),
  channels: z.array(z.object({ sampler: index, target: z.object({ node: index.optional(), path: z.string() }) })),
  samplers: z.array(z.object({
    input: index,
    output: index,
    interpolation: z.enum(["LINEAR", "STEP", "CUBICSPLINE"]).default("LINEAR"),
  })),
});

const gltfSchema = gltfDataSchema.extend({
  nodes: z.array(z.object({ mesh: index.optional() })).default([]),
  // Exporters keep the names of morph targets here by custom, so anything else in `extras` is no fault.
  meshes: z.array(z.object({ extras: z.object({ targetNames: z.array(z.string()) }).optional().catch(undefined) }))
    .default([]),
  animations: z.array(animationSchema).max(MAX_ANIMATIONS).default([]),
});

export interface GltfAnimation {
  /** Unique in the file. */
  readonly name: string;
  readonly channels: readonly Channel[];
  /** The weights of named morph targets. */
  readonly weights: ReadonlyMap<string, Keys>;
}

export interface GltfFile {
  readonly json: unknown;
  readonly binary?: Uint8Array;
  readonly resolve?: Resolver;
}

/** One number out of each of the keys' values. */
export function component(keys: Keys, at: number): Keys {
  const values = Float32Array.from(
    { length: keys.values.length / keys.size },
    (_, i) => keys.values[i * keys.size + at],
  );
  return { ...keys, size: 1, values };
}

/** `targets` is the number of morph targets, whose weights glTF stores as scalars. */
function readKeys(
  data: GltfData,
  { input, output, interpolation }: z.output<typeof animationSchema>["samplers"][number],
  size: number,
  targets: number,
  place: string,
): Keys {
  const times = data.floats(input, 1, `${place}.input`), values = data.floats(output, size, `${place}.output`);
  if (times.length === 0) throw damagedGltf(`${place}.input`, "has no keys");
  const early = times.findIndex((time, i) => time < (i > 0 ? times[i - 1] : 0));
  if (early >= 0) {
    throw damagedGltf(`${place}.input`, `goes back in time, to ${+times[early].toPrecision(6)} s at key ${early}`);
  }
  const expected = times.length * targets * (interpolation === "CUBICSPLINE" ? 3 : 1);
  if (values.length !== expected * size) {
    throw damagedGltf(`${place}.output`, `has ${values.length / size} values where its keys need ${expected}`);
  }
  return { times, values, size: size * targets, interpolation };
}

/** Channels point into `nodes`; those for the file's other nodes are skipped. `unnamed` names a lone nameless animation. */
export function readAnimations(file: GltfFile, nodes: readonly RigNode[], unnamed: string): GltfAnimation[] {
  const gltf = parseOrRefuse(gltfSchema, file.json, "invalid-clip", "glTF field");
  const data = new GltfData(gltf, file.binary, file.resolve);
  const places = new Map(nodes.map(({ node }, place) => [node, place])), names = new Set<string>();

  return gltf.animations.map((animation, a) => {
    const channels = new Map<string, Channel>(), weights = new Map<string, Keys>();
    animation.channels.forEach(({ sampler, target: { node, path } }, c) => {
      if (node === undefined) return;
      const place = `animations.${a}.channels.${c}`, { mesh } = entryOf(gltf.nodes, node, `${place}.target.node`);
      const keys = (size: number, targets = 1): Keys =>
        readKeys(
          data,
          entryOf(animation.samplers, sampler, `${place}.sampler`),
          size,
          targets,
          `animations.${a}.samplers.${sampler}`,
        );
      if (path === "translation" || path === "rotation" || path === "scale") {
        if (!places.has(node)) return;
        channels.set(`${node} ${path}`, { ...keys(path === "rotation" ? 4 : 3), node: places.get(node)!, path });
      } else if (path === "weights") {
        const targets = gltf.meshes[mesh ?? -1]?.extras?.targetNames ?? [];
        if (targets.every((name) => weights.has(name))) return;
        const all = keys(1, targets.length);
        targets.forEach((name, i) => weights.set(name, component(all, i)));
      } else if (path !== "pointer") {
        throw damagedGltf(`${place}.target.path`, `is ${quote(path)}, not translation, rotation, scale or weights`);
      }
    });
    const given = animation.name || (gltf.animations.length > 1 ? `${unnamed}-${a}` : unnamed);
    let name = given;
    for (let copy = 2; names.has(name); copy++) name = `${given}-${copy}`;
    names.add(name);
    return { name, channels: [...channels.values()], weights };
  });
}
