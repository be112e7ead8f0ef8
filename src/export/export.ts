// The one way out for poses: any source of solved frames, to the files of any format.
import { option, PosewireError, quote, type Warn, type WarningLists, WarningSet, withWarnings } from "../errors.ts";
import { rangeOf } from "../retarget/edit/options.ts";
import { trimmed } from "../retarget/trim.ts";
import { freeName } from "../text/free-name.ts";
import { writeAnglesCsv } from "./angles-csv.ts";
import { writeBvh } from "./bvh.ts";
import { writeFbx } from "./fbx/fbx.ts";
import {
  DEFAULT_REDUCTION,
  type ExportOptions,
  type ExportSettings,
  type Format,
  holdsClips,
  holdsJoints,
  KEYED_FORMATS,
  resolveExportOptions,
} from "./formats.ts";
import { writeGlb } from "./glb.ts";
import { writeMd3 } from "./md3/md3.ts";
import { writeBinaryPoses } from "./pose-binary.ts";
import { writePoseJson, writePoseLines } from "./pose-json.ts";
import { inMemory, type Stash } from "./key-buffer.ts";
import { writeVrma } from "./vrma.ts";
import type { Character, ExportedFile, NamedBatches, PoseSource, Writer } from "./writer.ts";

const WRITERS: Readonly<Record<Exclude<Format, "joints" | "trc">, Writer>> = {
  json: ({ source, batches }) => [{ bytes: writePoseJson(source, batches) }],
  jsonl: ({ source, batches }) => [{ bytes: writePoseLines(source, batches) }],
  pwp: ({ source, batches }) => [{ bytes: writeBinaryPoses(source, batches) }],
  glb: writeGlb,
  fbx: writeFbx,
  md3: writeMd3,
  vrma: writeVrma,
  bvh: writeBvh,
  csv: writeAnglesCsv,
};

interface ExportRequest extends ExportOptions {
  /** The rigs that the poses name. The pose document and CSV need none. */
  readonly characters?: ReadonlyMap<string, Character>;
  /** Where keys wait until the last frame is in. By default in memory, at up to 90 MB per person and hour. */
  readonly stash?: Stash;
}

/** Its warnings are the source's and the format's, and are complete once the files have been read. */
export interface Export extends WarningLists {
  /** One, or one per person. */
  readonly files: readonly ExportedFile[];
}

/** How many frames were solved, and by which kernels. */
export interface Tally {
  readonly backend: string;
  frames: number;
}

export interface TalliedExport extends Export {
  readonly tally: Tally;
}

/** `warningsSoFar` is asked anew at each reading. */
export const makeExport = (
  files: readonly ExportedFile[],
  tally: Tally,
  warningsSoFar: () => WarningLists,
): TalliedExport => ({
  files,
  tally,
  get warnings(): readonly string[] {
    return warningsSoFar().warnings;
  },
  get warningCodes(): readonly string[] {
    return warningsSoFar().warningCodes;
  },
});

function checkName({ name, format }: ExportSettings, clips: number, warn: Warn): void {
  if (name === undefined) return;
  if (clips > 1) {
    const fault = `The option ${option("name")} is ${quote(name)}, but there are ${clips} clips`;
    throw new PosewireError("invalid-option", `${fault}: leave it out, and each has its own name or its file's.`);
  }
  if (KEYED_FORMATS.includes(format) || holdsClips(format)) return;
  warn("unused-option", `The option ${option("name")} does nothing, since ${format.toUpperCase()} names no clip.`);
}

/** The pose document and CSV take frames as their bytes are read. The other formats have taken them all when this resolves. */
export async function exportPoses(
  source: PoseSource,
  animations: readonly NamedBatches[],
  request: ExportRequest = {},
): Promise<TalliedExport> {
  const { characters = new Map(), stash = inMemory, ...options } = request;
  const settings = resolveExportOptions(options, source.header.space);
  if (holdsJoints(settings.format)) {
    const fault = "Joint positions are those that a sensor measured, and these poses carry none";
    throw new PosewireError("no-source-skeleton", `${fault}: give a sensor's recording, or choose another format.`);
  }
  const own = new WarningSet(), { warn } = own;
  const warned: PoseSource = {
    get header() {
      return source.header;
    },
    get summary() {
      return withWarnings(source.summary, own.all);
    },
  };
  const tally = { backend: source.header.backend, frames: 0 };
  checkName(settings, animations.length, warn);
  const [first, ...more] = animations.map(({ name, batches }) => ({
    name: settings.name ?? name,
    batches: trimmed(batches, rangeOf(settings), warn, tally),
  }));
  const reduce = settings.reduce === true ? DEFAULT_REDUCTION : settings.reduce || undefined;
  const job = { source: warned, ...first, more, characters, stash, reduce, hasMesh: settings.mesh, warn };
  return makeExport(await WRITERS[settings.format](job), tally, () => warned.summary);
}

/** What tells each person's file from the others: their id, made safe and distinct on any file system. No dots. */
export function personLabels(files: readonly ExportedFile[]): (string | undefined)[] {
  const taken = new Set<string>();
  return files.map(({ person }) => {
    if (person === undefined) return undefined;
    const plain = person.replace(/[^\w-]/g, "_").slice(0, 40) || "_";
    const label = freeName(plain, (name) => taken.has(name.toLowerCase()), "-");
    taken.add(label.toLowerCase());
    return label;
  });
}
