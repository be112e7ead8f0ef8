// A stage's scene, compiled. All that it can reach is rigs and uploads by name, and never a path or a URL of its own.
import { quote } from "../../errors.ts";
import { BUILT_IN_CLIP_NAMES, builtInClip } from "../../motion/clips/built-in.ts";
import type { Rig } from "../../rig/rig.ts";
import { invalidScene, type SceneFiles } from "../../stage/scene/assets.ts";
import { type CompiledScene, compileScene, parseScene } from "../../stage/scene/compile.ts";
import { joinBytes } from "../../text/bytes.ts";
import { digest } from "../digest.ts";
import type { Pieces } from "../pieces.ts";
import { fromPlainError, type PlainError } from "../plain-error.ts";
import { lostUpload, type UploadKind } from "../store/upload-store.ts";
import { unlessRefused } from "../system-errors.ts";
import { openClipFile } from "./clip-files.ts";

/** What a name stands for, or the refusal to give if the scene turns out to need it. */
export type LookedUp<Value> = ReadonlyMap<string, { readonly value: Value } | { readonly fault: PlainError }>;

/** An upload: where it is stored, or its bytes while it is being tried. */
export type UploadSource = { readonly revision: string } & ({ readonly path: string } | { readonly file: Pieces });

export interface SceneJob extends Readonly<Record<UploadKind, LookedUp<UploadSource>>> {
  readonly json: Pieces;
  /** The stage's own rig, by name. */
  readonly stageRig: string;
  readonly rig: LookedUp<Rig>;
  readonly backend: "wasm" | "js";
}

function found<Value>(all: LookedUp<Value>, name: string): Value {
  const entry = all.get(name)!;
  if ("fault" in entry) throw fromPlainError(entry.fault);
  return entry.value;
}

function filesOf(job: SceneJob): SceneFiles {
  const read = (kind: UploadKind, name: string): Uint8Array => {
    const upload = found(job[kind], name);
    if ("file" in upload) return joinBytes(upload.file);
    const bytes = unlessRefused(() => Deno.readFileSync(upload.path));
    if (bytes && digest(bytes) === upload.revision) return bytes;
    throw lostUpload(kind, name);
  };
  return {
    rig: (name) => found(job.rig, name),
    clipFile: (name) => openClipFile(name, found(job.clip, name).revision, () => read("clip", name)),
    read(kind, file) {
      if (kind === "item") return { bytes: read(kind, file) };
      throw invalidScene(
        `A stage reads no files, so not ${quote(file)}: put the ${kind} in the scene, as "csv" or "rows".`,
      );
    },
  };
}

/** Its rigs come back by name, since the sender has them. */
export function compileStageScene(job: SceneJob): Omit<CompiledScene, "rigs"> & { readonly rigs: string[] } {
  const rig = found(job.rig, job.stageRig),
    spec = parseScene(JSON.parse(new TextDecoder().decode(joinBytes(job.json))));
  const compiled = compileScene(spec, { files: filesOf(job), rig, backend: job.backend });
  const clips = new Map(compiled.clips);
  // A built-in clip is made on first use, which must not be on the main thread.
  for (const name of BUILT_IN_CLIP_NAMES) if (!clips.has(name)) clips.set(name, builtInClip(name)!);
  return { ...compiled, clips, rigs: [...compiled.rigs.keys()] };
}
