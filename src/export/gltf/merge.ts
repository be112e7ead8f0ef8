// More characters in a document than the one that it came with.
import type { GltfBuilder } from "./builder.ts";
import { extensionsOf, type Gltf, type GltfNode } from "./json.ts";
import type { Model } from "./model.ts";

const ASSETS = ["bufferViews", "accessors", "images", "samplers", "textures", "materials", "meshes"] as const;
/** These rest on lists in their document's own extensions, which stay behind. */
const LEFT_BEHIND = /^(VRM|VRMC_vrm|VRMC_springBone.*|KHR_lights_punctual|KHR_materials_variants)$/;

function shift(owner: object | undefined, key: string, by: number): void {
  const value = owner && Reflect.get(owner, key);
  if (typeof value === "number") Reflect.set(owner!, key, value + by);
}

/** In materials and their extensions alike, a texture is an `index` under a key that ends in "Texture". */
function shiftTextures(value: unknown, by: number): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    if (key.endsWith("Texture") && typeof child === "object") shift(child, "index", by);
    shiftTextures(child, by);
  }
}

/** Takes in another model's meshes and all that they use. Returns its document, with nodes and skins that name them. */
export function addAssets(gltf: GltfBuilder, model: Model): Gltf {
  const json = structuredClone(model.json), first = Object.fromEntries(ASSETS.map((list) => [list, gltf.count(list)]));
  const [start = 0] = model.binary.map((bytes) => gltf.append(bytes));
  gltf.json.buffers ??= [{ byteLength: 0 }];
  const buffers = (json.buffers ?? []).map((buffer, i) => i === 0 ? 0 : gltf.add("buffers", buffer));

  for (const user of (json.bufferViews ?? []).flatMap((view) => [view, ...extensionsOf(view)])) {
    if (user.buffer === 0) user.byteOffset = Number(user.byteOffset ?? 0) + start;
    else if (typeof user.buffer === "number") user.buffer = buffers[user.buffer];
  }
  for (const accessor of json.accessors ?? []) {
    const { sparse } = accessor;
    for (const user of [accessor, sparse?.indices, sparse?.values]) shift(user, "bufferView", first.bufferViews);
  }
  for (const image of json.images ?? []) shift(image, "bufferView", first.bufferViews);
  for (const texture of json.textures ?? []) {
    shift(texture, "sampler", first.samplers);
    for (const user of [texture, ...extensionsOf(texture)]) shift(user, "source", first.images);
  }
  shiftTextures(json.materials, first.textures);
  for (const primitive of (json.meshes ?? []).flatMap(({ primitives = [] }) => primitives)) {
    for (const set of [primitive.attributes, ...primitive.targets ?? []]) {
      for (const name of Object.keys(set)) shift(set, name, first.accessors);
    }
    shift(primitive, "indices", first.accessors);
    shift(primitive, "material", first.materials);
    delete primitive.extensions?.KHR_materials_variants;
    for (const extension of extensionsOf(primitive)) shift(extension, "bufferView", first.bufferViews);
  }
  for (const node of json.nodes ?? []) shift(node, "mesh", first.meshes);
  for (const skin of json.skins ?? []) shift(skin, "inverseBindMatrices", first.accessors);

  for (const list of ASSETS) for (const entry of json[list] ?? []) gltf.add(list, entry);
  for (const list of ["extensionsUsed", "extensionsRequired"] as const) {
    const names = new Set([...gltf.json[list] ?? [], ...json[list]?.filter((name) => !LEFT_BEHIND.test(name)) ?? []]);
    if (names.size > 0) gltf.json[list] = [...names];
  }
  return json;
}

/**
 * Adds a copy of all the nodes and skins of `from`, on the same meshes, and returns the index of its first node. Cameras
 * and extensions, such as lights and constraints, are not copied.
 */
export function addNodes(gltf: GltfBuilder, from: Gltf, suffix: string): number {
  const first = gltf.count("nodes"), firstSkin = gltf.count("skins");
  for (const { camera: _camera, extensions: _extensions, ...original } of from.nodes ?? []) {
    const node: GltfNode = structuredClone(original);
    node.name &&= node.name + suffix;
    node.children &&= node.children.map((child) => first + child);
    shift(node, "skin", firstSkin);
    gltf.add("nodes", node);
  }
  for (const original of from.skins ?? []) {
    const skin = { ...original, joints: original.joints.map((joint) => first + joint) };
    shift(skin, "skeleton", first);
    gltf.add("skins", skin);
  }
  return first;
}
