import type { Warn } from "../../errors.ts";
import { buildClips } from "./build.ts";
import type { Clip } from "./clip.ts";
import { chooseMotions, type LoadClipsOptions, namingClipFile, readMotions } from "./load.ts";
import type { Motion } from "./motion.ts";

/** What a step gave, and what it warned of. */
interface Kept<Result> {
  readonly result: Result;
  readonly warnings: readonly Parameters<Warn>[];
}

function keep<Result>(step: (warn: Warn) => Result): Kept<Result> {
  const warnings: Parameters<Warn>[] = [];
  return { result: step((...warning) => void warnings.push(warning)), warnings };
}

/** A file of clips that is parsed once, and resampled once, however often it is asked for them. */
export class ClipFile {
  readonly #bytes: Uint8Array;
  readonly #options: Omit<LoadClipsOptions, "only" | "onWarning">;
  #motions: Kept<readonly Motion[]> | undefined;
  readonly #clips = new Map<string | undefined, Kept<Clip[]>>();

  constructor(bytes: Uint8Array, options: Omit<LoadClipsOptions, "only" | "onWarning">) {
    this.#bytes = bytes;
    this.#options = options;
  }

  /** About how much memory it holds. */
  get byteLength(): number {
    return [...this.#clips.values()].flatMap(({ result }) => result)
      .reduce((sum, { keys }) => sum + keys.byteLength, this.#bytes.length);
  }

  /** As `loadClips` gives them. */
  clips(only?: string, warn: Warn = () => {}): Clip[] {
    return namingClipFile(this.#options.name, () => {
      const motions = this.#motions ??= keep((onWarning) => readMotions(this.#bytes, { ...this.#options, onWarning }));
      const clips = this.#clips.get(only) ?? keep((warn) => buildClips(chooseMotions(motions.result, only), warn));
      this.#clips.set(only, clips);
      for (const warning of [...motions.warnings, ...clips.warnings]) warn(...warning);
      return clips.result;
    });
  }
}
