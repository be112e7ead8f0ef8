// What every format's writer is given, and what it gives back.
import type { Warn } from "../errors.ts";
import type { PoseHeader, PoseSummary } from "../retarget/document.ts";
import type { SolvedFrame } from "../retarget/solved.ts";
import type { Rig } from "../rig/rig.ts";
import type { Model } from "../gltf/model.ts";
import type { Stash } from "./key-buffer.ts";

export type Batches = AsyncIterable<readonly SolvedFrame[]> | Iterable<readonly SolvedFrame[]>;

/** Whatever makes the frames. Its header is read once the first batch is in, and its summary after the last. */
export interface PoseSource {
  readonly header: PoseHeader;
  readonly summary: PoseSummary;
}

/** What stands behind a rig's name in a pose document. */
export interface Character {
  /** Absent for an item, which is no humanoid. */
  readonly rig?: Rig;
  /** The glTF file that the rig came from. Without it, a GLB has the skeleton alone. */
  readonly model?: Model;
}

export interface HumanoidCharacter extends Character {
  readonly rig: Rig;
}

/** A file that another refers to by this name, which is safe on any file system. `bytes` may be a view of the model's. */
export interface Companion {
  readonly name: string;
  readonly bytes: Uint8Array;
}

export interface ExportedFile {
  /** Whose it is, where the format holds one person and there are several. */
  readonly person?: string;
  /** Made as it is read, and readable once. */
  readonly bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** What belongs in its folder: an MD3's images. */
  readonly companions?: readonly Companion[];
}

/** The frames of one animation. */
export interface NamedBatches {
  readonly name?: string;
  readonly batches: Batches;
}

export interface WriterJob extends NamedBatches {
  readonly source: PoseSource;
  /** Only for a format that holds the model: further animations of the same character. */
  readonly more: readonly NamedBatches[];
  /** By rig name. */
  readonly characters: ReadonlyMap<string, Character>;
  readonly stash: Stash;
  /** Millimetres by which dropping keys may move a joint. Without it, none is dropped. */
  readonly reduce?: number;
  /** False leaves a model's meshes out, and all else but its skeleton. */
  readonly hasMesh: boolean;
  readonly warn: Warn;
}

export type Writer = (job: WriterJob) => ExportedFile[] | Promise<ExportedFile[]>;

const encoder = new TextEncoder();

export async function* utf8(texts: AsyncIterable<string> | Iterable<string>): AsyncGenerator<Uint8Array> {
  for await (const text of texts) yield encoder.encode(text);
}
