// A model's materials, down to what formats older than glTF can say.
import { quote, type Warn } from "../../errors.ts";
import type { AccessorReader } from "../../gltf/accessors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import { imageType } from "../../gltf/model.ts";
import { extensionsOf, type GltfPart, type GltfTextureInfo } from "../../gltf/schema.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { DAMAGED } from "./animated-model.ts";

const EXTENSIONS = new Map([["image/png", "png"], ["image/jpeg", "jpg"], ["image/webp", "webp"]]);
const CLAMP_TO_EDGE = 33071;

export interface Image {
  readonly name: string;
  /** Of a file's name, without the dot. */
  readonly extension: string;
  readonly bytes: Uint8Array;
}

export interface Texture {
  readonly image: Image;
  /** In U and in V. Otherwise it repeats. */
  readonly clamps: readonly boolean[];
}

export interface Material {
  readonly name: string;
  /** Linear, as is `emissive`. */
  readonly color: Vec3;
  readonly opacity: number;
  /** Whether the colour texture's alpha counts. */
  readonly usesAlpha: boolean;
  readonly emissive: Vec3;
  readonly metallic: number;
  readonly roughness: number;
  readonly textures: Partial<Record<"color" | "normal" | "emissive", Texture>>;
  /** The set of coordinates that its first texture uses, and its KHR_texture_transform. */
  readonly mapping: {
    readonly set: number;
    readonly offset: number[];
    readonly scale: number[];
    readonly rotation: number;
  };
}

export class Materials {
  readonly #json: GltfPart<"looks">;
  readonly #materials = new Map<number | undefined, Material>();
  readonly #images = new Map<number, Image | undefined>();

  /** `warn` hears of images that are left out, or that few programs read. */
  constructor(
    file: GltfFile,
    private readonly accessors: AccessorReader,
    private readonly format: string,
    private readonly warn: Warn,
  ) {
    this.#json = file.part("looks", DAMAGED);
  }

  /** One object for each index. A primitive without a material gets a plain one. */
  at(index: number | undefined): Material {
    if (!this.#materials.has(index)) this.#materials.set(index, this.#read(index));
    return this.#materials.get(index)!;
  }

  #read(index: number | undefined): Material {
    const given = this.#json.materials?.[index ?? -1] ?? { pbrMetallicRoughness: { metallicFactor: 0 } };
    const { pbrMetallicRoughness: pbr = {}, normalTexture, emissiveTexture, alphaMode = "OPAQUE" } = given;
    const glossy = given.extensions?.KHR_materials_pbrSpecularGlossiness;
    const color = glossy?.diffuseFactor ?? pbr.baseColorFactor ?? [1, 1, 1, 1];
    const colorTexture = glossy?.diffuseTexture ?? pbr.baseColorTexture;
    const first = colorTexture ?? normalTexture ?? emissiveTexture;
    const { texCoord, offset = [0, 0], scale = [1, 1], rotation = 0 } = first?.extensions?.KHR_texture_transform ?? {};
    // The factors only scale such a texture, which is left out.
    const isMapped = glossy !== undefined || pbr.metallicRoughnessTexture !== undefined;
    return {
      name: given.name || `material_${index ?? "default"}`,
      color: vec3.read(color),
      opacity: alphaMode === "BLEND" ? color[3] : 1,
      usesAlpha: alphaMode !== "OPAQUE",
      emissive: vec3.read(given.emissiveFactor ?? vec3.ZERO),
      metallic: isMapped ? 0 : pbr.metallicFactor ?? 1,
      roughness: pbr.roughnessFactor ?? 1,
      textures: {
        color: this.#texture(colorTexture),
        normal: this.#texture(normalTexture),
        emissive: this.#texture(emissiveTexture),
      },
      mapping: { set: texCoord ?? first?.texCoord ?? 0, offset, scale, rotation },
    };
  }

  #texture(info: GltfTextureInfo): Texture | undefined {
    const texture = info && this.#json.textures?.[info.index];
    if (!texture) return undefined;
    // Its own source is the PNG or JPEG, if it has one beside a newer kind.
    const source = [texture, ...extensionsOf(texture)].map(({ source }) => source).find(Number.isInteger) as number;
    if (!this.#images.has(source)) this.#images.set(source, this.#image(source));
    const image = this.#images.get(source), { wrapS, wrapT } = this.#json.samplers?.[texture.sampler ?? -1] ?? {};
    return image && { image, clamps: [wrapS === CLAMP_TO_EDGE, wrapT === CLAMP_TO_EDGE] };
  }

  #image(index: number): Image | undefined {
    const { name, uri, bufferView } = this.#json.images?.[index] ?? {}, { format } = this;
    const bytes = bufferView === undefined ? undefined : this.accessors.bytes(bufferView, `images.${index}.bufferView`);
    const extension = bytes && EXTENSIONS.get(imageType(bytes)!);
    if (!extension) {
      const fault = bytes ? "is not PNG, JPEG or WebP" : "is missing";
      const remedy = "embed it in the model as PNG or JPEG";
      this.warn(
        "texture-left-out",
        `The ${format} leaves out the image ${quote(name || uri || index)}, which ${fault}: ${remedy}.`,
      );
      return undefined;
    }
    if (extension === "webp") {
      this.warn(
        "webp-texture",
        `The model's textures are WebP, which many readers of ${format} cannot show: give it PNG or JPEG ones.`,
      );
    }
    return { name: name?.replace(/\.(png|jpe?g|webp|tga|bmp)$/i, "") || `image_${index}`, extension, bytes };
  }
}
