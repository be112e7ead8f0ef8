// The rigs, clips and items that a scene names. All reading goes through `SceneFiles`, so a scene can reach nothing
// that its host does not offer.
import { simulateFrames } from "../../capture/simulator/simulator.ts";
import { inFile, PosewireError, quote, WarningSet } from "../../errors.ts";
import type { UriResolver } from "../../gltf/uri.ts";
import { BUILT_IN_CLIP_NAMES, builtInClip } from "../../motion/clips/built-in.ts";
import { ClipFile } from "../../motion/clips/clip-file.ts";
import { clipFromKeyframes } from "../../motion/clips/keyframes.ts";
import { loadClips } from "../../motion/clips/load.ts";
import type { Clip } from "../../motion/clips/clip.ts";
import { BUILT_IN_ITEM_NAMES, builtInItem } from "../../motion/items/built-in.ts";
import { itemFromJson } from "../../motion/items/json.ts";
import { loadItem } from "../../motion/items/load.ts";
import type { Item } from "../../motion/items/item.ts";
import { BUILT_IN_RIG_NAMES, builtInRig } from "../../rig/built-in.ts";
import { readRig } from "../../rig/load.ts";
import type { Rig } from "../../rig/rig.ts";
import { GAIT, LIVE, SCENE_LIMITS, type SceneSpec } from "./schema.ts";

export interface SceneFile {
  readonly bytes: Uint8Array;
  /** For the buffers that a .gltf keeps in other files. */
  readonly resolve?: UriResolver;
}

/** What a scene's host offers it. Each refuses, with a `PosewireError`, what it does not have. */
export interface SceneFiles {
  read(kind: "rig" | "clip" | "item" | "route", file: string): SceneFile;
  /** Where the host has rigs of its own by name, they take the place of the scene's `rigs`. */
  rig?(name: string): Rig;
  /** Where the host keeps clip files that it has opened, they take the place of reading them. */
  clipFile?(file: string): ClipFile;
}

export const NO_FILES: SceneFiles = {
  read(kind, file): never {
    throw new PosewireError("unreadable-file", `The ${kind} file ${quote(file)} cannot be read here: give it inline.`);
  },
};

export const invalidScene = (message: string): PosewireError => new PosewireError("invalid-scene", message);

/** Runs `work`, and puts the place in the scene before any refusal. */
export function within<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof PosewireError) error.message = `At ${JSON.stringify(place)}: ${error.message}`;
    throw error;
  }
}

export function unknownName(kind: string, name: string, choices: Iterable<string>, remedy = ""): PosewireError {
  const listed = [...new Set(choices)].slice(0, 24).map(quote).join(", ") || "none so far";
  return new PosewireError(
    `unknown-${kind}`,
    `There is no ${kind} ${quote(name)}: the choices are ${listed}${remedy}.`,
  );
}

const simulated = new Map<string, Clip>();

function simulatedClip(action: NonNullable<SceneSpec["clips"][string]["simulate"]>): Clip {
  if (!simulated.has(action)) {
    const bytes = new TextEncoder().encode(JSON.stringify([...simulateFrames({ action })]));
    simulated.set(action, loadClips(bytes, { name: action })[0]);
  }
  return simulated.get(action)!;
}

/** The clips that a scene can play: those that it lists, and the built-in ones. */
export class SceneClips {
  constructor(readonly listed: ReadonlyMap<string, Clip>) {}

  get names(): string[] {
    return [...new Set([...this.listed.keys(), ...BUILT_IN_CLIP_NAMES])];
  }

  get(name: string): Clip {
    const clip = this.listed.get(name) ?? builtInClip(name);
    if (clip) return clip;
    throw unknownName("clip", name, this.names, ', or add it to the scene\'s "clips"');
  }
}

export class SceneAssets {
  readonly files: SceneFiles;
  readonly warnings = new WarningSet();
  readonly clips: SceneClips;
  readonly #spec: SceneSpec;
  readonly #clipFiles = new Map<string, ClipFile>();
  readonly #items = new Map<string, Item>();
  readonly #rigs = new Map<string, Rig>();

  /** Every listed clip is loaded now, since a command may play it at any moment. Rigs and items wait until used. */
  constructor(spec: SceneSpec, files: SceneFiles) {
    this.#spec = spec;
    this.files = files;
    let keys = 0;
    this.clips = new SceneClips(
      new Map(
        Object.keys(spec.clips).map((name) =>
          within(`clips.${name}`, () => {
            const clip = this.#loadClip(name);
            if ((keys += clip.keyCount) <= SCENE_LIMITS.keys) return [name, clip];
            throw invalidScene(`The clips so far have over ${SCENE_LIMITS.keys} keys: list fewer or shorter ones.`);
          })
        ),
      ),
    );
  }

  item(name: string): Item {
    const { items } = this.#spec;
    if (Object.hasOwn(items, name) && !this.#items.has(name)) {
      this.#items.set(name, within(`items.${name}`, () => this.#loadItem(name)));
    }
    const item = this.#items.get(name) ?? builtInItem(name);
    if (item) return item;
    throw unknownName(
      "item",
      name,
      [...Object.keys(items), ...BUILT_IN_ITEM_NAMES],
      ', or add it to the scene\'s "items"',
    );
  }

  rig(name: string): Rig {
    const { rigs } = this.#spec;
    if (this.files.rig) return this.files.rig(name);
    if (Object.hasOwn(rigs, name) && !this.#rigs.has(name)) {
      this.#rigs.set(name, within(`rigs.${name}`, () => this.#loadRig(name)));
    }
    const rig = this.#rigs.get(name) ?? builtInRig(name);
    if (rig) return rig;
    throw unknownName("rig", name, [...Object.keys(rigs), ...BUILT_IN_RIG_NAMES], ', or add it to the scene\'s "rigs"');
  }

  #loadRig(name: string): Rig {
    const { file, boneMap } = this.#spec.rigs[name], { bytes, resolve } = this.files.read("rig", file);
    try {
      return readRig(bytes, { name, boneMap, resolve });
    } catch (error) {
      throw inFile(file, error);
    }
  }

  #loadItem(name: string): Item {
    const { file, inline } = this.#spec.items[name];
    if (file === undefined) return itemFromJson(inline, name);
    const { bytes, resolve } = this.files.read("item", file);
    return loadItem(bytes, { name: file, resolve });
  }

  #loadClip(name: string): Clip {
    const { file, inline, simulate, animation, speed } = this.#spec.clips[name];
    if (name === LIVE || name === GAIT) throw invalidScene(`The name ${quote(name)} is reserved: choose another.`);
    const onWarning = (code: string, message: string): void =>
      this.warnings.add({ code, message: `Clip ${quote(name)}: ${message}` });
    let clip: Clip;
    if (simulate) clip = simulatedClip(simulate);
    else if (file === undefined) clip = clipFromKeyframes(inline, name, onWarning);
    else {
      const all = this.#clipFile(file).clips(animation, onWarning);
      const chosen = all.length === 1 ? all[0] : all.find((clip) => clip.name === name);
      if (!chosen) throw unknownName("clip", name, all.map((clip) => clip.name), '; name one as "animation"');
      clip = chosen;
    }
    return { ...clip, name, speed: speed ?? clip.speed };
  }

  #clipFile(name: string): ClipFile {
    const known = this.files.clipFile?.(name) ?? this.#clipFiles.get(name);
    if (known) return known;
    const { bytes, resolve } = this.files.read("clip", name), file = new ClipFile(bytes, { name, resolve });
    this.#clipFiles.set(name, file);
    return file;
  }
}
