// The parts of glTF's JSON that an export reads or writes. Everything else passes through unread.
import { z } from "zod";

const index = z.int().min(0);
const extensions = z.record(z.string(), z.unknown()).optional();
const list = <Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodOptional<z.ZodArray<z.ZodObject<Shape, z.core.$loose>>> => z.array(z.looseObject(shape)).optional();
const indices = z.record(z.string(), index);
const numbers = z.array(z.number()).optional();
const view = z.looseObject({ bufferView: index });

export const gltfSchema = z.looseObject({
  asset: z.looseObject({}).optional(),
  scene: index.optional(),
  scenes: list({ nodes: z.array(index).optional() }),
  nodes: list({
    name: z.string().nullish(),
    children: z.array(index).optional(),
    translation: numbers,
    rotation: numbers,
    scale: numbers,
    matrix: numbers,
    mesh: index.optional(),
    skin: index.optional(),
    extensions,
  }),
  skins: list({ joints: z.array(index), skeleton: index.optional(), inverseBindMatrices: index.optional() }),
  meshes: list({
    primitives: list({
      attributes: indices,
      indices: index.optional(),
      material: index.optional(),
      targets: z.array(indices).optional(),
      extensions,
    }),
  }),
  materials: list({}),
  textures: list({ sampler: index.optional(), source: index.optional(), extensions }),
  samplers: list({}),
  images: list({ uri: z.string().optional(), mimeType: z.string().optional(), bufferView: index.optional() }),
  accessors: list({ bufferView: index.optional(), sparse: z.looseObject({ indices: view, values: view }).optional() }),
  bufferViews: list({ buffer: index, byteOffset: index.optional(), byteLength: index, extensions }),
  buffers: list({ uri: z.string().optional(), byteLength: index, extensions }),
  animations: list({ name: z.unknown().optional() }),
  extensionsUsed: z.array(z.string()).optional(),
  extensionsRequired: z.array(z.string()).optional(),
  extensions,
});

export type Gltf = z.output<typeof gltfSchema>;

// deno-fmt-ignore
export type ListName =
  | "scenes" | "nodes" | "skins" | "meshes" | "materials" | "textures" | "samplers" | "images" | "accessors"
  | "bufferViews" | "buffers" | "animations";

export type GltfEntry<Name extends ListName> = NonNullable<Gltf[Name]>[number];
export type GltfNode = GltfEntry<"nodes">;

/** The objects that an entry's extensions hold. */
export function extensionsOf({ extensions = {} }: { extensions?: object }): Record<string, unknown>[] {
  return Object.values(extensions).filter((value) => typeof value === "object" && value !== null);
}
