// The fields of glTF's JSON that Posewire reads or writes. All others pass through unchecked. The JSON is validated in
// place and never copied, so schemas here have no defaults or transforms: readers apply glTF's defaults.
import * as z from "zod";

const MAX_ANIMATIONS = 1000;

const object = z.looseObject;
const list = <Entry extends z.ZodType>(entry: Entry): z.ZodOptional<z.ZodArray<Entry>> => z.array(entry).optional();
const floats = (count: number): z.ZodOptional<z.ZodArray<z.ZodNumber>> => z.array(z.number()).length(count).optional();
const index = z.int().min(0), optionalIndex = index.optional();
const extensions = z.record(z.string(), z.unknown()).optional();

const asset = object({ version: z.string().regex(/^2(\.|$)/, "export the model as glTF 2.0") }).optional();

const node = object({
  name: z.string().nullish(),
  children: list(index),
  translation: floats(3),
  rotation: floats(4),
  scale: floats(3),
  matrix: floats(16),
  mesh: optionalIndex,
  skin: optionalIndex,
  extensions,
});

const skin = object({ joints: z.array(index), skeleton: optionalIndex, inverseBindMatrices: optionalIndex });

const attributes = z.record(z.string(), index);
const primitive = object({
  attributes,
  indices: optionalIndex,
  material: optionalIndex,
  targets: list(attributes),
  extensions,
});

const buffer = object({ uri: z.string().optional(), byteLength: index, extensions });
const inBuffer = object({ buffer: index, byteOffset: optionalIndex, byteLength: index });
const bufferView = inBuffer.extend({ extensions });
const inView = object({ bufferView: index });

const meshoptView = inBuffer.extend({
  byteStride: z.int().min(1).max(256),
  count: index,
  mode: z.enum(["ATTRIBUTES", "TRIANGLES", "INDICES"]),
  filter: z.enum(["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]).optional(),
});
const named = object({ name: z.string().nullish() });

const textureInfo = object({
  index,
  texCoord: optionalIndex,
  extensions: object({
    KHR_texture_transform: object({
      offset: floats(2),
      rotation: z.number().optional(),
      scale: floats(2),
      texCoord: optionalIndex,
    }).optional(),
  }).optional(),
}).optional();

const material = named.extend({
  pbrMetallicRoughness: object({
    baseColorFactor: floats(4),
    baseColorTexture: textureInfo,
    metallicFactor: z.number().optional(),
    roughnessFactor: z.number().optional(),
  }).optional(),
  normalTexture: textureInfo,
  emissiveTexture: textureInfo,
  emissiveFactor: floats(3),
  alphaMode: z.string().optional(),
  extensions: object({
    KHR_materials_pbrSpecularGlossiness: object({ diffuseFactor: floats(4), diffuseTexture: textureInfo }).optional(),
  }).optional(),
});

const accessor = object({
  bufferView: optionalIndex,
  byteOffset: optionalIndex,
  componentType: z.int(),
  count: index,
  type: z.string(),
  sparse: object({
    count: index,
    indices: inView.extend({ byteOffset: optionalIndex, componentType: z.int() }),
    values: inView.extend({ byteOffset: optionalIndex }),
  }).optional(),
});

const animation = object({
  name: z.string().nullish(),
  channels: z.array(object({ sampler: index, target: object({ node: optionalIndex, path: z.string() }) })),
  samplers: z.array(
    object({ input: index, output: index, interpolation: z.enum(["LINEAR", "STEP", "CUBICSPLINE"]).optional() }),
  ),
});

/** What each kind of reader needs of a file. A fault outside a reader's part is no reason for it to refuse the file. */
export const GLTF_PARTS = {
  /** The node hierarchy, and which nodes are joints. */
  skeleton: object({
    asset,
    nodes: list(node.omit({ mesh: true, skin: true, extensions: true })),
    skins: list(skin.pick({ joints: true }).partial()),
    extensions,
  }),
  /** Where each accessor's bytes are. */
  accessors: object({
    buffers: list(buffer.pick({ uri: true })),
    bufferViews: list(bufferView.extend({ byteStride: optionalIndex })),
    accessors: list(accessor),
  }),
  /** Channels and samplers, and the meshes whose morph targets they may key. */
  animations: object({
    nodes: list(node.pick({ mesh: true })),
    meshes: list(object({})),
    animations: z.array(animation).max(MAX_ANIMATIONS).optional(),
  }),
  /** Triangles, their skins, and how they are compressed. */
  meshes: object({
    nodes: list(node.pick({ name: true, mesh: true, skin: true })),
    skins: list(skin),
    meshes: list(named.extend({
      primitives: list(
        primitive.omit({ targets: true }).extend({
          mode: optionalIndex,
          extensions: object({ KHR_draco_mesh_compression: inView.extend({ attributes }).optional() }).optional(),
        }),
      ),
    })),
    materials: list(named),
    bufferViews: list(object({
      extensions: object({
        EXT_meshopt_compression: meshoptView.optional(),
        KHR_meshopt_compression: meshoptView.optional(),
      }).optional(),
    })),
  }),
  /** What meshes look like: their materials and images, and their morph targets. */
  looks: object({
    nodes: list(object({ weights: list(z.number()) })),
    meshes: list(
      object({ weights: list(z.number()), primitives: list(primitive.pick({ material: true, targets: true })) }),
    ),
    materials: list(material),
    textures: list(object({ sampler: optionalIndex, source: optionalIndex, extensions })),
    samplers: list(object({ wrapS: optionalIndex, wrapT: optionalIndex })),
    images: list(named.extend({ uri: z.string().optional(), bufferView: optionalIndex })),
  }),
  /** The indices and URIs that change when a model is packed into a GLB or merged with another. */
  model: object({
    asset,
    scene: optionalIndex,
    scenes: list(object({ nodes: list(index) })),
    nodes: list(node),
    skins: list(skin),
    meshes: list(object({ primitives: list(primitive) })),
    materials: list(object({})),
    textures: list(object({ sampler: optionalIndex, source: optionalIndex, extensions })),
    samplers: list(object({})),
    images: list(object({ uri: z.string().optional(), mimeType: z.string().optional(), bufferView: optionalIndex })),
    accessors: list(
      object({ bufferView: optionalIndex, sparse: object({ indices: inView, values: inView }).optional() }),
    ),
    bufferViews: list(bufferView),
    buffers: list(buffer),
    animations: list(object({})),
    extensionsUsed: list(z.string()),
    extensionsRequired: list(z.string()),
    extensions,
  }),
};

export type GltfPartName = keyof typeof GLTF_PARTS;
export type GltfPart<Name extends GltfPartName> = z.input<typeof GLTF_PARTS[Name]>;

/** A whole document, as the writer sees it. */
export type Gltf = GltfPart<"model">;

// deno-fmt-ignore
export type GltfListName =
  | "scenes" | "nodes" | "skins" | "meshes" | "materials" | "textures" | "samplers" | "images" | "accessors"
  | "bufferViews" | "buffers" | "animations";

export type GltfEntry<Name extends GltfListName> = NonNullable<Gltf[Name]>[number];
export type GltfNode = GltfEntry<"nodes">;
export type GltfTextureInfo = z.input<typeof textureInfo>;
export type MeshoptView = z.input<typeof meshoptView>;
export type GltfSampler = z.input<typeof animation>["samplers"][number];

/** The number of components in an element, by accessor type. */
export const ELEMENT_SIZES = new Map(Object.entries({ SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 }));

/** The values of an accessor's `componentType`, by the typed array that holds such components. */
export const COMPONENT_TYPES = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
} as const;

/** The objects that an entry's extensions hold. */
export function extensionsOf({ extensions = {} }: { extensions?: object }): Record<string, unknown>[] {
  return Object.values(extensions).filter((value) => typeof value === "object" && value !== null);
}
