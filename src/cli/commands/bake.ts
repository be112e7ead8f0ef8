import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parseOrRefuse, PosewireError } from "../../errors.ts";
import { exportPoses } from "../../export/export.ts";
import { extrasFor, type Format, holdsClips } from "../../export/formats.ts";
import type { Character } from "../../export/writer.ts";
import type { SolvedFrame } from "../../retarget/solved.ts";
import { hasModel } from "../../rig/rig.ts";
import { reasonOf } from "../../server/system-errors.ts";
import { yieldToEventLoop } from "../../server/time.ts";
import type { SceneFiles } from "../../stage/scene/assets.ts";
import { bakeOptionsSchema, framesToBake } from "../../stage/scene/bake.ts";
import { ITEM_PREFIX } from "../../stage/scene/items.ts";
import { Scene } from "../../stage/scene/scene.ts";
import { joinBytes } from "../../text/bytes.ts";
import { decodeText } from "../../text/decode.ts";
import { readAs } from "../../text/file-kind.ts";
import { parseJsonText } from "../../text/json.ts";
import { aboutFile, type BoneFlags, openCharacter, openInput } from "../inputs.ts";
import { filesBeside, readModelFiles } from "../model-files.ts";
import { type OutputFlags, outputSettings, writeExport } from "../output.ts";
import { Spool } from "../spool.ts";
import { UsageError } from "../terminal.ts";

interface BakeFlags extends BoneFlags, OutputFlags {
  readonly rig: string;
  readonly fps?: number;
  readonly duration?: number;
  readonly space?: string;
  readonly backend?: string;
}

const POSES_PER_BATCH = 512;

function readBeside(path: string): Uint8Array {
  try {
    if (statSync(path).isFile()) return new Uint8Array(readFileSync(path));
    throw new Error("It is not a file");
  } catch (error) {
    const reason = (error as { code?: string }).code === "ENOENT" ? "There is no such file" : reasonOf(error);
    throw new PosewireError("unreadable-file", `Cannot read "${path}". ${reason}: paths start at the scene's folder.`);
  }
}

/** Each rig and item of the scene, with its model if the format shows one. `byDefault` is that of `--rig`. */
function charactersOf(scene: Scene, byDefault: Character, folder: string, format: Format): Map<string, Character> {
  const { rigs, items } = scene.compiled.files, characters = new Map<string, Character>();
  const modelIn = (file: string | undefined): Character["model"] =>
    holdsClips(format) && file ? readModelFiles(resolve(folder, file), readBeside(resolve(folder, file))) : undefined;
  for (const [name, { rig, source }] of scene.sceneRigs) {
    const model = source === byDefault.rig
      ? byDefault.model
      : hasModel(rig)
      ? modelIn(rigs.get(source.name))
      : undefined;
    characters.set(name, { rig, model });
  }
  for (const [name, { nodes }] of scene.items) {
    characters.set(name, {
      model: nodes[0].node === undefined ? undefined : modelIn(items.get(name.slice(ITEM_PREFIX.length))),
    });
  }
  return characters;
}

/** Gives signals a turn between batches, so that Ctrl-C is heard. */
async function* batched(frames: Iterable<SolvedFrame>): AsyncGenerator<SolvedFrame[]> {
  let batch: SolvedFrame[] = [], size = 0;
  for (const frame of frames) {
    batch.push(frame);
    if ((size += 1 + frame.poses.length) < POSES_PER_BATCH) continue;
    yield batch;
    [batch, size] = [[], 0];
    await yieldToEventLoop();
  }
  yield batch;
}

export async function bakeCommand(path: string, flags: BakeFlags): Promise<void> {
  const { contacts, fps, duration, space, backend } = parseOrRefuse(
    bakeOptionsSchema,
    flags,
    "invalid-option",
    "option",
  );
  const inputs = [path, flags.rig, flags.boneMap], settings = outputSettings(flags, inputs, space);
  const folder = dirname(path);
  if (settings.format === "csv") {
    throw new UsageError("CSV holds a performer's measured joint angles, and a scene has none: choose another format.");
  }
  const files: SceneFiles = {
    read(_kind, file) {
      const found = resolve(folder, file);
      inputs.push(found);
      return { bytes: readBeside(found), resolve: filesBeside(found) };
    },
  };
  const byDefault = await openCharacter(flags.rig, flags, settings.format);
  const bytes = joinBytes(await Array.fromAsync(openInput(path))),
    context = { files, rig: byDefault.rig, space, backend };
  const open = (): Scene => Scene.from(parseJsonText(decodeText(bytes), "invalid-scene"), context);
  const scene = await aboutFile(path, () => readAs("scene", bytes, open));
  const frames = framesToBake(
    scene,
    { contacts, fps, duration, to: settings.to },
    extrasFor(settings.format).normalization,
  );

  using spool = new Spool();
  const request = {
    ...settings,
    characters: charactersOf(scene, byDefault, folder, settings.format),
    stash: spool.stash,
  };
  await writeExport(await exportPoses(scene, [{ batches: batched(frames) }], request), flags.output, inputs);
}
