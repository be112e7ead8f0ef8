// A file's textures: those that it embeds, and those that lie beside it.
import { byPlace, quote, type Warning } from "../errors.ts";
import type { GltfBuilder } from "../gltf/builder.ts";
import { decodeBase64, type UriResolver } from "../gltf/uri.ts";
import { groupBy } from "../math/group.ts";
import * as vec3 from "../math/vec3.ts";
import { joinBytes } from "../text/bytes.ts";
import type { FbxDocument, FbxObject } from "./document.ts";
import { ImageConverter } from "./images.ts";
import type { UvMapping } from "./materials.ts";
import type { FbxFields } from "./record.ts";
import { ONE } from "./transform.ts";

const REPEAT = 10497, CLAMP = 33071;
const MAX_PATH_LENGTH = 1024, LISTED_NAMES = 4;
/** High, since finding one may take several looks at the disk. */
const IMAGE_COST = 50_000;

export interface FbxTexture {
  readonly index: number;
  /** Its file's, without folders. */
  readonly name: string;
  readonly hasAlpha: boolean;
  readonly mapping: UvMapping;
}

type AddedImage = Pick<FbxTexture, "index" | "hasAlpha">;

/** With forward slashes. */
const pathIn = (fields: FbxFields): string =>
  (fields.text("RelativeFilename") || fields.text("FileName") || fields.text("Filename"))
    .slice(-MAX_PATH_LENGTH).replaceAll("\\", "/");

const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** ASCII has it in base64, in pieces that are each complete. */
function contentIn(fields: FbxFields): Uint8Array | undefined {
  const pieces = (fields.first("Content")?.values ?? []).flatMap((value) => {
    const piece = typeof value === "string" ? decodeBase64(value) : value;
    return piece instanceof Uint8Array && piece.length > 0 ? [piece] : [];
  });
  return pieces.length > 1 ? joinBytes(pieces) : pieces[0];
}

/** Where to look, as URIs. The path is from the author's machine, so only its end counts, and none leads upward. */
function placesFor(path: string): string[] {
  const parts = path.toWellFormed().split("/").filter((part) => !/^(\.*|.*:.*)$/.test(part)).map(encodeURIComponent);
  const ends = [4, 3, 2, 1].map((count) => parts.slice(-count).join("/"));
  return parts.length === 0 ? [] : [...new Set([...ends, `textures/${parts.at(-1)}`, `Textures/${parts.at(-1)}`])];
}

export class TextureConverter {
  readonly #gltf: GltfBuilder;
  readonly #document: FbxDocument;
  readonly #resolve: UriResolver | undefined;
  readonly #converter = new ImageConverter();
  /** Of several objects for one file, only one has its content. */
  readonly #videosByPath: ReadonlyMap<string, FbxObject[]>;
  readonly #images = new Map<FbxObject | string, AddedImage | undefined>();
  readonly #missing = new Set<string>();
  readonly #unreadable = new Set<string>();

  constructor(gltf: GltfBuilder, document: FbxDocument, resolve: UriResolver | undefined) {
    this.#gltf = gltf;
    this.#document = document;
    this.#resolve = resolve;
    this.#videosByPath = groupBy(document.objects("Video"), (video) => pathIn(document.fields(video)));
  }

  get warnings(): Warning[] {
    const beside = byPlace({ commandLine: ", or put them in its folder", elsewhere: "" });
    const faults = [
      [this.#missing, `are not in the FBX file, and are left out: export it with its media embedded${beside}`],
      [this.#unreadable, "are too large, damaged or in a format that is not read, and are left out: use PNG or JPEG"],
    ] as const;
    return faults.filter(([names]) => names.size > 0).map(([names, fault]) => {
      const more = names.size > LISTED_NAMES ? ` and ${names.size - LISTED_NAMES} more` : "";
      const list = [...names].slice(0, LISTED_NAMES).map(quote).join(", ") + more;
      return { code: "texture-left-out", message: `Some textures (${list}) ${fault}.` };
    });
  }

  nameOf(source: FbxObject): string {
    return baseName(this.#fileOf(this.#bottomLayer(source)).path);
  }

  /** Undefined if its image cannot be had. */
  add(source: FbxObject): FbxTexture | undefined {
    const texture = this.#bottomLayer(source), { video, path } = this.#fileOf(texture), key = path || video;
    if (!key) return undefined;
    if (!this.#images.has(key)) this.#images.set(key, this.#addImage(path, video));
    const image = this.#images.get(key), properties = this.#document.properties(texture);
    if (!image) return undefined;
    const [wrapS, wrapT] = ["WrapModeU", "WrapModeV"].map((name) => properties.number(name, 0) === 0 ? REPEAT : CLAMP);
    const sampler = wrapS === REPEAT && wrapT === REPEAT ? undefined : this.#gltf.add("samplers", { wrapS, wrapT });
    return {
      index: this.#gltf.add("textures", { source: image.index, sampler }),
      name: baseName(path),
      hasAlpha: image.hasAlpha,
      mapping: {
        set: properties.text("UVSet"),
        scale: properties.vector("Scaling", ONE),
        offset: properties.vector("Translation", vec3.ZERO),
      },
    };
  }

  /** A layered texture, or a shader's node such as 3ds Max's Normal Bump, holds the one with the file. */
  #bottomLayer(source: FbxObject): FbxObject {
    return this.#document.inputs(source, "Texture")[0] ?? source;
  }

  #fileOf(texture: FbxObject): { video: FbxObject | undefined; path: string } {
    const video = this.#document.inputs(texture, "Video").at(0);
    return { video, path: video && pathIn(this.#document.fields(video)) || pathIn(this.#document.fields(texture)) };
  }

  #addImage(path: string, video: FbxObject | undefined): AddedImage | undefined {
    this.#document.budget.spend(IMAGE_COST, "its textures");
    const name = baseName(path);
    let content: Uint8Array | undefined;
    for (const holder of path ? this.#videosByPath.get(path) ?? [] : [video!]) {
      content ??= contentIn(this.#document.fields(holder));
    }
    if (video) content ??= contentIn(this.#document.fields(video));
    this.#document.budget.spend(content?.length ?? 0, `the texture ${quote(name)}`);
    for (const uri of placesFor(path)) content ??= this.#resolve?.(uri);
    const image = content && this.#converter.convert(content, name);
    if (!image) return void (content ? this.#unreadable : this.#missing).add(name);
    const { bytes, mimeType, hasAlpha } = image;
    return { index: this.#gltf.add("images", { name, mimeType, bufferView: this.#gltf.addView(bytes) }), hasAlpha };
  }
}
