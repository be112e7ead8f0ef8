// A glTF file's animations as channels on its own nodes, for humanoid clips and for items.
import * as z from "zod";
import { quote } from "../../errors.ts";
import { AccessorReader } from "../../gltf/accessors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import type { GltfSampler } from "../../gltf/schema.ts";
import type { RigNode } from "../../rig/rig.ts";
import { freeName } from "../../text/free-name.ts";
import type { Channel, Keys } from "./channel.ts";

/** By convention, exporters name a mesh's morph targets here. Anything else in `extras` is ignored. */
const namedTargetsSchema = z.object({ extras: z.object({ targetNames: z.array(z.string()) }) });

interface GltfAnimation {
  /** Unique in the file. */
  readonly name: string;
  readonly channels: readonly Channel[];
  /** The weights of named morph targets. */
  readonly weights: ReadonlyMap<string, Keys>;
}

/** Scalar keys that hold component `at` of each value. */
export function component(keys: Keys, at: number): Keys {
  const values = new Float32Array(keys.values.length / keys.size);
  for (let i = 0; i < values.length; i++) values[i] = keys.values[i * keys.size + at];
  return { ...keys, size: 1, values };
}

/** `targets` is the number of morph targets, whose weights glTF stores as scalars, and otherwise 1. */
function readKeys(accessors: AccessorReader, sampler: GltfSampler, size: number, targets: number, path: string): Keys {
  const { input, output, interpolation = "LINEAR" } = sampler;
  const times = accessors.times(input, `${path}.input`), values = accessors.floats(output, size, `${path}.output`);
  const found = values.length / size, expected = times.length * targets * (interpolation === "CUBICSPLINE" ? 3 : 1);
  if (found === expected) return { times, values, size: size * targets, interpolation };
  throw accessors.damaged(`${path}.output`, `has ${found} values where its keys need ${expected}`);
}

/**
 * Channels index into `nodes`, and those for the file's other nodes are skipped. An animation without a name is called
 * `defaultName`, with its index if the file has several.
 */
export function readAnimations(file: GltfFile, nodes: readonly RigNode[], defaultName: string): GltfAnimation[] {
  const { nodes: fileNodes, meshes = [], animations = [] } = file.part("animations", "invalid-clip");
  const accessors = new AccessorReader(file, "invalid-clip");
  const targetNames = meshes.map((mesh) => z.validate(namedTargetsSchema, mesh) ? mesh.extras.targetNames : []);
  const indices = new Map(nodes.map(({ node }, index) => [node, index])), names = new Set<string>();

  return animations.map((animation, a) => {
    const channels = new Map<string, Channel>(), weights = new Map<string, Keys>();
    animation.channels.forEach(({ sampler, target: { node, path } }, c) => {
      if (node === undefined) return;
      const at = `animations.${a}.channels.${c}`, { mesh } = accessors.entry(fileNodes, node, `${at}.target.node`);
      const keys = (size: number, targets = 1): Keys => {
        const entry = accessors.entry(animation.samplers, sampler, `${at}.sampler`);
        return readKeys(accessors, entry, size, targets, `animations.${a}.samplers.${sampler}`);
      };
      if (path === "translation" || path === "rotation" || path === "scale") {
        if (!indices.has(node)) return;
        const { times, values, size, interpolation } = keys(path === "rotation" ? 4 : 3);
        channels.set(`${node} ${path}`, { times, values, size, interpolation, node: indices.get(node)!, path });
      } else if (path === "weights") {
        const targets = targetNames[mesh ?? -1] ?? [];
        if (targets.every((name) => weights.has(name))) return;
        const all = keys(1, targets.length);
        targets.forEach((name, i) => weights.set(name, component(all, i)));
      } else if (path !== "pointer") {
        throw accessors.damaged(`${at}.target.path`, `is ${quote(path)}, not translation, rotation, scale or weights`);
      }
    });
    const given = animation.name || (animations.length > 1 ? `${defaultName}-${a}` : defaultName);
    const name = freeName(given, (taken) => names.has(taken), "-");
    names.add(name);
    return { name, channels: [...channels.values()], weights };
  });
}
