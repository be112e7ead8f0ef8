// Phong materials, and their textures with the images embedded.
import type { Image, Material, Texture } from "../model/materials.ts";
import { int, raw } from "./binary.ts";
import { type FbxObjects, properties, UniqueNames, version } from "./objects.ts";

export const UV_SET = "UVMap";
const SLOTS = { color: "DiffuseColor", normal: "NormalMap", emissive: "EmissiveColor" } as const;

export class MaterialWriter {
  readonly #names = new UniqueNames();
  readonly #materials = new Map<Material, bigint>();
  readonly #videos = new Map<Image, { readonly id: bigint; readonly file: string }>();

  constructor(private readonly objects: FbxObjects) {}

  idOf(material: Material): bigint {
    if (!this.#materials.has(material)) this.#materials.set(material, this.#add(material));
    return this.#materials.get(material)!;
  }

  #add({ name, color, opacity, usesAlpha, emissive, metallic, roughness, textures }: Material): bigint {
    // The curve that Blender takes back to the same roughness.
    const shininess = (10 * (1 - roughness)) ** 2;
    const id = this.objects.add("Material", this.#names.take(name), "", [
      version(102),
      ["ShadingModel", ["phong"]],
      ["MultiLayer", [int(0)]],
      properties(
        ["DiffuseColor", "color", ...color],
        ["DiffuseFactor", "number", 1],
        ["AmbientColor", "color", 0, 0, 0],
        ["EmissiveColor", "color", ...emissive],
        ["EmissiveFactor", "number", 1],
        ["SpecularColor", "color", 0.2, 0.2, 0.2],
        ["SpecularFactor", "number", 0.25],
        ["Shininess", "double", shininess],
        ["ShininessExponent", "number", shininess],
        ["ReflectionFactor", "number", metallic],
        ["TransparentColor", "color", ...color.map(() => +(opacity < 1))],
        ["TransparencyFactor", "number", 1 - opacity],
        ["Opacity", "double", opacity],
      ),
    ]);
    for (const slot of ["color", "normal", "emissive"] as const) {
      if (!textures[slot]) continue;
      const texture = this.#addTexture(textures[slot]);
      this.objects.connect(texture, id, SLOTS[slot]);
      if (slot === "color" && usesAlpha) this.objects.connect(texture, id, "TransparentColor");
    }
    return id;
  }

  #addTexture({ image, clamps }: Texture): bigint {
    if (!this.#videos.has(image)) this.#videos.set(image, this.#addVideo(image));
    const { id: video, file } = this.#videos.get(image)!, name = this.#names.take(file.replace(/\.\w+$/, ""));
    const id = this.objects.add("Texture", name, "", [
      ["Type", ["TextureVideoClip"]],
      version(202),
      ["TextureName", [`${name}\0\x01Texture`]],
      properties(
        ["UVSet", "text", UV_SET],
        ["WrapModeU", "enum", +clamps[0]],
        ["WrapModeV", "enum", +clamps[1]],
        ["UseMaterial", "bool", 1],
      ),
      ["Media", [`${file}\0\x01Video`]],
      ["FileName", [file]],
      ["RelativeFilename", [file]],
    ]);
    this.objects.connect(video, id);
    return id;
  }

  /** Importers unpack an image to a file of this name, so it must be safe and distinct on any file system. */
  #addVideo({ name, extension, bytes }: Image): { id: bigint; file: string } {
    const file = `${name.replace(/[^\w-]+/g, "_").slice(0, 40)}_${this.#videos.size + 1}.${extension}`;
    const id = this.objects.add("Video", file, "Clip", [
      ["Type", ["Clip"]],
      properties(["Path", "path", file]),
      ["UseMipMap", [int(0)]],
      ["Filename", [file]],
      ["RelativeFilename", [file]],
      ["Content", [raw(bytes)]],
    ]);
    return { id, file };
  }
}
