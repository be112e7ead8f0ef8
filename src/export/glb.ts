// The characters' own models in one GLB, with an animation added, or a pack of them.
import { quote } from "../errors.ts";
import { AnimationBuilder, freeAnimationName } from "./gltf/animation.ts";
import { GltfBuilder } from "../gltf/builder.ts";
import type { Gltf } from "../gltf/schema.ts";
import { addAssets, addNodes } from "../gltf/merge.ts";
import { type RigModel, rigModelOf } from "./gltf/rig-model.ts";
import { onRootBone } from "./root-motion.ts";
import { reduceKeys } from "./reduce.ts";
import { gather, type GatheredTakes, hipsEntry, type Take, warnOfValues } from "./take.ts";
import type { KeyBuffer } from "./key-buffer.ts";
import type { ExportedFile, WriterJob } from "./writer.ts";

/** The model's top nodes: those of its scene, or all of them if it has none, and those of its skeleton in any case. */
function rootsOf({ model: { json }, nodes }: RigModel, { description: { skeleton } }: Take): number[] {
  const tops = nodes.filter((_, entry) => skeleton[entry].parent < 0);
  const holds = (scene?: { nodes?: number[] }): boolean => scene?.nodes?.includes(tops[0]) ?? false;
  const shown = json.scenes?.[json.scene ?? 0], scene = holds(shown) ? shown : json.scenes?.find(holds) ?? shown;
  const children = new Set(json.nodes?.flatMap(({ children = [] }) => children));
  const roots = scene ? scene.nodes ?? [] : [...json.nodes!.keys()].filter((node) => !children.has(node));
  return [...new Set([...roots, ...tops])].filter((node) => json.nodes?.[node]);
}

/** Puts a character under one new node, which can move and hide it, and returns that node. */
function addWrapper(gltf: GltfBuilder, name: string, roots: readonly number[]): number {
  // A skinned mesh follows its joints wherever it hangs, and glTF prefers it at the root.
  const children = roots.filter((root) => {
    const { skin, children } = gltf.json.nodes![root];
    return skin === undefined || children !== undefined;
  });
  const wrapper = gltf.add("nodes", { name, children });
  for (const scene of gltf.json.scenes!) {
    scene.nodes &&= [...new Set(scene.nodes.map((node) => children.includes(node) ? wrapper : node))];
  }
  return wrapper;
}

function animate(gltf: GltfBuilder, animation: AnimationBuilder, take: Take, nodes: readonly number[]): void {
  const { skeleton, animated } = take.description;
  const key = (entry: number, path: "translation" | "rotation" | "scale", track: KeyBuffer): void => {
    const node = gltf.json.nodes![nodes[entry]], { translation, rotation, scale } = skeleton[entry];
    // An animated node must not have a matrix.
    if (node.matrix) Object.assign(node, { matrix: undefined, translation, rotation, scale });
    animation.add(nodes[entry], path, take.keysOf(track));
  };
  const hips = hipsEntry(take.description);
  key(hips, "translation", take.hips);
  take.rotations.forEach((track, bone) => key(animated[bone], "rotation", track));
  for (const [entry, track] of take.translations) if (entry !== hips) key(entry, "translation", track);
  for (const [entry, track] of take.scales) key(entry, "scale", track);
}

function warnOfLosses(
  job: WriterJob,
  format: string,
  takes: readonly Take[],
  rigModels: ReadonlyMap<string, RigModel>,
): void {
  for (const { model } of rigModels.values()) for (const { code, message } of model.warnings) job.warn(code, message);
  warnOfValues(job, format, takes);
  for (const { rig } of takes.slice(1)) {
    const { extensions = {}, animations } = rigModels.get(rig)!.model.json;
    if (Object.keys(extensions).length === 0 && !animations?.length) continue;
    job.warn(
      "extensions-left-out",
      `Only the first character, ${quote(takes[0].id)}, keeps its model's own clips and extensions such as VRM's. ` +
        "The others are meshes and skeletons.",
    );
  }
}

interface Clip extends GatheredTakes {
  readonly name?: string;
}

/** A model with several clips has one character, so each of several people then gets a clip. */
async function gatherClips(job: WriterJob, format: string): Promise<Clip[]> {
  if (job.more.length === 0) return [{ name: job.name, ...await gather(job, format) }];
  const clips: Clip[] = [];
  for (const { name, batches } of [job, ...job.more]) {
    const { takes, times } = await gather({ ...job, name, batches }, format), isAlone = takes.length === 1;
    clips.push(...takes.map((take) => ({ name: isAlone ? name : `${name} (${take.id})`, takes: [take], times })));
    if (!isAlone) job.warn("clip-per-person", `${quote(name)} has ${takes.length} people, who get a clip each.`);
  }
  return clips;
}

/** The clips that are retargeted keep their names, so the model's own clips of those names give way. */
function renameClashingClips(gltf: GltfBuilder, job: WriterJob, clips: readonly Clip[]): void {
  const wanted = new Set(clips.flatMap(({ name }) => name ?? []));
  const clashing = gltf.json.animations?.filter(({ name }) => wanted.has(name as string)) ?? [],
    example = clashing[0]?.name;
  for (const animation of clashing) animation.name = freeAnimationName(gltf, `${animation.name} (original)`);
  if (clashing.length === 0) return;
  const others = clashing.length > 1 ? `, and likewise ${clashing.length - 1} more` : "";
  job.warn(
    "clip-renamed",
    `The model has a clip ${quote(example)} of its own, which is now ${quote(clashing[0].name)}${others}.`,
  );
}

export interface AnimatedDocument {
  readonly gltf: GltfBuilder;
  /** For each new animation: its frames' times, whatever keys were dropped. */
  readonly frameTimes: readonly (readonly number[])[];
}

/** The finished document, for every format that holds models. `format` names that format in messages. */
export async function animatedDocument(given: WriterJob, format: string): Promise<AnimatedDocument> {
  const job = onRootBone(given);
  const [gathered, ...more] = await gatherClips(job, format), rigModels = new Map<string, RigModel>();
  // The document is the first take's model, so a user's file goes before what we made, and a humanoid before an item.
  const rank = ({ rig }: Take): number => job.characters.get(rig)?.model && job.characters.get(rig)?.rig ? 0 : 1;
  const takes = gathered.takes.toSorted((a, b) => rank(a) - rank(b));
  for (const take of takes) {
    if (!rigModels.has(take.rig)) {
      rigModels.set(take.rig, rigModelOf(take.description, job.characters.get(take.rig), job.hasMesh));
    }
  }
  warnOfLosses(job, format, takes, rigModels);

  const base = rigModels.get(takes[0].rig)!.model, gltf = new GltfBuilder(base);
  renameClashingClips(gltf, job, [gathered, ...more]);
  const animation = new AnimationBuilder(gltf, gathered.times.at(-1)!, gathered.name);
  const originals = new Map<string, Gltf>([[takes[0].rig, base.json]]);
  takes.forEach((take, i) => {
    const rigModel = rigModels.get(take.rig)!;
    if (!originals.has(take.rig)) originals.set(take.rig, addAssets(gltf, rigModel.model));
    const first = i === 0 ? 0 : addNodes(gltf, originals.get(take.rig)!, `_${i + 1}`);
    const roots = rootsOf(rigModel, take).map((node) => first + node);
    gltf.scene.nodes = [...new Set([...gltf.scene.nodes ?? [], ...roots])];
    reduceKeys(take, take.description, job);
    animate(gltf, animation, take, rigModel.nodes.map((node) => first + node));
    if (takes.length === 1 && !take.root) return;

    const wrapper = addWrapper(gltf, `Person ${take.id}`, roots), { root, presence } = take;
    if (root) animation.add(wrapper, "translation", take.keysOf(root.position));
    if (root) animation.add(wrapper, "rotation", take.keysOf(root.rotation));
    if (takes.length > 1 && !take.isAlwaysPresent) animation.addPresence(wrapper, presence);
  });
  for (const { name, takes: [take], times } of more) {
    warnOfLosses(job, format, [take], rigModels);
    reduceKeys(take, take.description, job);
    animate(gltf, new AnimationBuilder(gltf, times.at(-1)!, name), take, rigModels.get(take.rig)!.nodes);
  }
  return { gltf, frameTimes: [gathered, ...more].map(({ times }) => times) };
}

export async function writeGlb(job: WriterJob): Promise<ExportedFile[]> {
  return [{ bytes: (await animatedDocument(job, "GLB")).gltf.toGlb() }];
}
