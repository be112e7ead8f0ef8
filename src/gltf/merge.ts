// Merges further models into a document, offsetting the indices in what is copied.
import type { GltfBuilder } from "./builder.ts";
import type { Model } from "./model.ts";
import { extensionsOf, type Gltf, type GltfNode } from "./schema.ts";

const ASSETS = ["bufferViews", "accessors", "images", "samplers", "textures", "materials", "meshes"] as const;
/** Extensions that depend on a document's top-level `extensions`, which are not merged. */
const UNMERGED_EXTENSIONS = /^(VRM|VRMC_vrm|VRMC_springBone.*|KHR_lights_punctual|KHR_materials_variants)$/;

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

/**
 * Copies a model's meshes, materials, textures and binary data into `gltf`. Returns a copy of the model's JSON whose
 * nodes and skins refer to them, for `addNodes`.
 */
export function addAssets(gltf: GltfBuilder, model: Model): Gltf {
  const json = structuredClone(model.json), first = Object.fromEntries(ASSETS.map((list) => [list, gltf.count(list)]));
  const [start = 0] = model.binary.map((bytes) => gltf.append(bytes));
  gltf.json.buffers ??= [{ byteLength: 0 }];
  const buffers = (json.buffers ?? []).map((buffer, i) => i === 0 ? 0 : gltf.add("buffers", buffer));

  for (const referrer of (json.bufferViews ?? []).flatMap((view) => [view, ...extensionsOf(view)])) {
    if (referrer.buffer === 0) referrer.byteOffset = Number(referrer.byteOffset ?? 0) + start;
    else if (typeof referrer.buffer === "number") referrer.buffer = buffers[referrer.buffer];
  }
  for (const accessor of json.accessors ?? []) {
    const { sparse } = accessor;
    for (const referrer of [accessor, sparse?.indices, sparse?.values]) {
      shift(referrer, "bufferView", first.bufferViews);
    }
  }
  for (const image of json.images ?? []) shift(image, "bufferView", first.bufferViews);
  for (const texture of json.textures ?? []) {
    shift(texture, "sampler", first.samplers);
    for (const referrer of [texture, ...extensionsOf(texture)]) shift(referrer, "source", first.images);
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
    const names = new Set([
      ...gltf.json[list] ?? [],
      ...json[list]?.filter((name) => !UNMERGED_EXTENSIONS.test(name)) ?? [],
    ]);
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
