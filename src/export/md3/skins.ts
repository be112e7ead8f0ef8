// MD3 holds no images and no colours, only the name of an image file for each surface.
import { encode as encodePng } from "fast-png";
import { clamp } from "../../math/scalar.ts";
import type { Image, Material } from "../model/materials.ts";
import type { Companion } from "../writer.ts";

const SWATCH_PIXELS = 8;

const toSrgb = (linear: number): number => linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;

/** A material without a texture gets an image of its colour. */
function swatchOf({ name, color, emissive, textures }: Material): Image {
  const glow = textures.emissive ? 0 : 1;
  const pixel = color.map((part, i) => Math.round(255 * toSrgb(clamp(part + glow * emissive[i], 0, 1))));
  const data = new Uint8Array(3 * SWATCH_PIXELS ** 2).map((_, i) => pixel[i % 3]);
  return {
    name,
    extension: "png",
    bytes: encodePng({ width: SWATCH_PIXELS, height: SWATCH_PIXELS, channels: 3, data }),
  };
}

/** FNV-1a. */
function checksum(bytes: Uint8Array): string {
  const sum = bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5);
  return (sum >>> 0).toString(16).padStart(8, "0");
}

/** Its name has a checksum of its bytes, so that models can share a folder, and it replaces nobody's own image. */
export function skinOf(material: Material): Companion {
  const { name, extension, bytes } = material.textures.color?.image ?? swatchOf(material);
  return { name: `${name.replace(/\W+/g, "_").slice(0, 40).toLowerCase()}_${checksum(bytes)}.${extension}`, bytes };
}
