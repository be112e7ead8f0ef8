// A glTF, GLB, VRM or VRMA file, parsed once and shared by its readers.
import * as z from "zod";
import { parseOrRefuse } from "../errors.ts";
import { decodeText } from "../text/decode.ts";
import { parseJsonText } from "../text/json.ts";
import { glbChunks, isGlb } from "./glb.ts";
import { GLTF_PARTS, type GltfPart, type GltfPartName } from "./schema.ts";
import type { UriResolver } from "./uri.ts";

/** Compiled on first use. On thousands of accessors and channels, that is several times quicker than parsing. */
const validators: Partial<Record<GltfPartName, z.ZodType>> = {};

/** Bytes that need not be in memory all at once. */
export interface ByteRanges {
  readonly length: number;
  subarray(from: number, to: number): Uint8Array;
}

export class GltfFile {
  readonly #validated = new Set<GltfPartName>();

  /** `json` is not validated yet. `binary` is a GLB's binary chunk. */
  constructor(readonly json: unknown, readonly binary?: ByteRanges, readonly resolve?: UriResolver) {}

  /** The file's JSON itself, with one part validated on first use. Refuses under `code`. */
  part<Name extends GltfPartName>(name: Name, code: string): GltfPart<Name> {
    if (!this.#validated.has(name)) {
      const schema: z.ZodType = GLTF_PARTS[name];
      // Compiling needs `eval`, which the dashboard's pages may not use.
      const validator = validators[name] ??= z.config().jitless ? schema : z.compile(schema);
      if (!z.validate(validator, this.json)) parseOrRefuse(schema, this.json, code, "glTF field");
      this.#validated.add(name);
    }
    return this.json as GltfPart<Name>;
  }
}

/** Opens a GLB or the text of a .gltf, and validates no part of it yet. Refuses damaged JSON under `code`. */
export function openGltf(bytes: Uint8Array, code: string, resolve?: UriResolver): GltfFile {
  const { json, binary } = isGlb(bytes) ? glbChunks(bytes) : { json: bytes, binary: undefined };
  return new GltfFile(parseJsonText(decodeText(json), code), binary, resolve);
}
