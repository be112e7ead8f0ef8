// FBX's Lambert and Phong materials, and the textures of Maya's and 3ds Max's own, as glTF's metal-roughness.
import { quote, type Warning } from "../errors.ts";
import type { GltfBuilder } from "../gltf/builder.ts";
import { clamp } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { FbxDocument, FbxObject } from "./document.ts";
import type { Properties } from "./properties.ts";
import type { FbxTexture, TextureConverter } from "./textures.ts";
import { ONE } from "./transform.ts";

/** The properties that a texture may be connected to, by what it is for. */
const SLOTS = {
  color: /^(DiffuseColor|Maya\|(TEX_color_map|baseColor)|3dsMax\|.*\|(base_color_map|texmapDiffuse))$/,
  normal: /^(NormalMap|Maya\|(TEX_normal_map|normalCamera)|3dsMax\|.*\|norm_map)$/,
  bump: /^(Bump|3dsMax\|.*\|bump_map)$/,
  emissive: /^(EmissiveColor|Maya\|(TEX_emissive_map|emissionColor)|3dsMax\|.*\|emit_color_map)$/,
  opacity: /^(TransparentColor|TransparencyFactor|Maya\|opacity|3dsMax\|.*\|(opacity|cutout)_map)$/,
};
/** Low enough to keep the tips of hair and lashes. Blending would draw a body's parts out of order. */
const ALPHA_CUTOFF = 0.3;
/** Editors' default highlights would make skin and cloth look wet. */
const MIN_ROUGHNESS = 0.5;
const GREY: Vec3 = [0.8, 0.8, 0.8];

/** Which of a mesh's sets of coordinates a texture uses, and how it is placed on them. */
export interface UvMapping {
  readonly set: string;
  readonly scale: Vec3;
  readonly offset: Vec3;
}

interface AddedMaterial {
  readonly index: number;
  /** If it has a texture. */
  readonly mapping?: UvMapping;
}

const clamped = (color: Vec3): number[] => color.map((part) => clamp(part, 0, 1));

/** Writers disagree on what the three properties mean, and none of them means a mesh that cannot be seen. */
function opacityOf(properties: Properties): number {
  const [r, g, b] = properties.vector("TransparentColor", vec3.ZERO);
  const opacity = properties.number("Opacity", 1 - properties.number("TransparencyFactor", 0) * (r + g + b) / 3);
  return opacity > 0 && opacity < 1 ? opacity : 1;
}

export class MaterialConverter {
  readonly #gltf: GltfBuilder;
  readonly #document: FbxDocument;
  readonly #textures: TextureConverter | undefined;
  readonly #warnings: Warning[];
  readonly #added = new Map<FbxObject | undefined, AddedMaterial>();

  /** Without `textures`, materials have only their colours. */
  constructor(gltf: GltfBuilder, document: FbxDocument, textures: TextureConverter | undefined, warnings: Warning[]) {
    this.#gltf = gltf;
    this.#document = document;
    this.#textures = textures;
    this.#warnings = warnings;
  }

  /** A mesh without a material gets a plain one, since glTF's default is metal. */
  add(material: FbxObject | undefined): AddedMaterial {
    const added = this.#added.get(material) ?? (material ? this.#convert(material) : {
      index: this.#gltf.add("materials", {
        pbrMetallicRoughness: { baseColorFactor: [...GREY, 1], metallicFactor: 0 },
        doubleSided: true,
      }),
    });
    this.#added.set(material, added);
    return added;
  }

  #convert(material: FbxObject): AddedMaterial {
    const properties = this.#document.properties(material), connections = this.#document.connections(material);
    const sourceOf = (slot: RegExp): FbxObject | undefined =>
      connections.find(({ source, property }) => source.type.endsWith("Texture") && slot.test(property))?.source;
    const textureOf = (source: FbxObject | undefined): FbxTexture | undefined => source && this.#textures?.add(source);
    const color = textureOf(sourceOf(SLOTS.color)), emissive = textureOf(sourceOf(SLOTS.emissive));
    // The bump slot takes heights too, and only the file's name tells them from normals.
    const bump = sourceOf(SLOTS.bump);
    const isNormals = bump && /norm|nrm|_n\.\w+$/i.test(this.#textures?.nameOf(bump) ?? "");
    const normal = textureOf(sourceOf(SLOTS.normal) ?? (isNormals ? bump : undefined));

    const cutOut = sourceOf(SLOTS.opacity), opacity = cutOut ? 1 : opacityOf(properties);
    if (cutOut && color && !color.hasAlpha && this.#textures!.nameOf(cutOut) !== color.name) {
      const message = `The material ${quote(material.name)} has its opacity in a texture of its own, and is drawn ` +
        `opaque: put the opacity in the alpha channel of ${quote(color.name)}.`;
      this.#warnings.push({ code: "texture-left-out", message });
    }
    const shininess = Math.max(properties.number("ShininessExponent", properties.number("Shininess", 0)), 0);
    // The colour under a texture is never seen in the editor, and is often black.
    const paint = sourceOf(SLOTS.color) ? GREY : properties.vector("DiffuseColor", GREY);
    const glow = vec3.scale(properties.vector("EmissiveColor", vec3.ZERO), properties.number("EmissiveFactor", 1));
    const index = this.#gltf.add("materials", {
      name: material.name,
      pbrMetallicRoughness: {
        baseColorFactor: [...clamped(color ? ONE : paint), opacity],
        baseColorTexture: color && { index: color.index },
        metallicFactor: 0,
        roughnessFactor: Math.max((2 / (shininess + 2)) ** 0.25, MIN_ROUGHNESS),
      },
      normalTexture: normal && { index: normal.index },
      emissiveTexture: emissive && { index: emissive.index },
      emissiveFactor: clamped(emissive ? ONE : sourceOf(SLOTS.emissive) ? vec3.ZERO : glow),
      ...opacity < 1 && { alphaMode: "BLEND" },
      ...cutOut && color?.hasAlpha && { alphaMode: "MASK", alphaCutoff: ALPHA_CUTOFF },
      doubleSided: true,
    });
    return { index, mapping: (color ?? normal ?? emissive)?.mapping };
  }
}
