// Images as glTF can hold them. PNG and JPEG pass through, and TGA and BMP become PNG.
import { decode as decodeBmp } from "fast-bmp";
import { encode as encodePng } from "fast-png";
// @ts-ignore: the package has no types, which only the build of the declarations minds. `Tga` has those that are used.
import TgaLoader from "tga-js";
import { imageType } from "../gltf/model.ts";

/** Of one image that is converted, and of all those of one file. A few bytes of run lengths can claim any size. */
const MAX_PIXELS = 4096 ** 2, MAX_TOTAL_PIXELS = 6 * MAX_PIXELS;
const PNG_COLOR_TYPE_AT = 25, PNG_ALPHA_BIT = 4;
const TGA_HEADER = 18, TGA_RUN_LENGTH_BIT = 8, BMP_HEADER = 54;

interface FbxImage {
  readonly bytes: Uint8Array;
  readonly mimeType: string;
  readonly hasAlpha: boolean;
}

interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly data: Uint8Array;
}

interface Tga {
  load(bytes: Uint8Array): void;
  getImageData(into: Pixels): Pixels;
}

export class ImageConverter {
  #pixelsLeft = MAX_TOTAL_PIXELS;

  /** Undefined for any other format, and for an image that is damaged or too large. TGA is known only by its name. */
  convert(bytes: Uint8Array, name: string): FbxImage | undefined {
    const start = String.fromCharCode(...bytes.subarray(0, 2048)), mimeType = imageType(bytes);
    if (mimeType === "image/png") {
      const hasAlpha = (bytes[PNG_COLOR_TYPE_AT] & PNG_ALPHA_BIT) !== 0 || start.includes("tRNS");
      return { bytes, mimeType, hasAlpha };
    }
    if (mimeType === "image/jpeg") return { bytes, mimeType, hasAlpha: false };
    try {
      const pixels = start.startsWith("BM") ? this.#readBmp(bytes) : /\.tga$/i.test(name) && this.#readTga(bytes);
      if (!pixels) return undefined;
      const hasAlpha = pixels.channels === 4 && pixels.data.some((value, i) => i % 4 === 3 && value < 255);
      return { bytes: encodePng(pixels, { zlib: { level: 1 } }), mimeType: "image/png", hasAlpha };
    } catch {
      // The decoders throw plain errors at what they cannot read.
      return undefined;
    }
  }

  #readTga(bytes: Uint8Array): Pixels | undefined {
    const width = bytes[12] + 256 * bytes[13], height = bytes[14] + 256 * bytes[15];
    const isCutOff = !(bytes[2] & TGA_RUN_LENGTH_BIT) && bytes.length < TGA_HEADER + width * height * bytes[16] / 8;
    if (isCutOff || !this.#allows(width * height)) return undefined;
    const tga = new TgaLoader() as Tga;
    tga.load(bytes);
    return tga.getImageData({ width, height, channels: 4, data: new Uint8Array(4 * width * height) });
  }

  /** Only uncompressed colour, of 24 or 32 bits. */
  #readBmp(bytes: Uint8Array): Pixels | undefined {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    const count = view.getUint32(18, true) * view.getUint32(22, true), bits = view.getUint16(28, true);
    if (bits < 24 || bytes.length < BMP_HEADER + count * bits / 8 || !this.#allows(count)) return undefined;
    const { width, height, channels, data } = decodeBmp(bytes);
    return { width, height, channels, data: data as Uint8Array };
  }

  #allows(pixels: number): boolean {
    if (!(pixels > 0 && pixels <= Math.min(MAX_PIXELS, this.#pixelsLeft))) return false;
    this.#pixelsLeft -= pixels;
    return true;
  }
}
