// Files that are dropped on the page or chosen with a button.
import type { SceneController } from "../scene-controller.ts";
import type { ClipLibrary } from "./clip-library.ts";
import { chooser, isVideo, onDrop } from "./file-inputs.ts";
import type { RecordingPlayer } from "./player.ts";
import { uploadAndUseRig } from "./rig.ts";
import { holdsScene, isZip, openScene } from "./scene-files.ts";

interface Openers {
  readonly player: RecordingPlayer;
  readonly controller: SceneController;
  readonly clips: ClipLibrary;
}

async function open(file: File, { player, controller, clips }: Openers): Promise<void> {
  if (isVideo(file)) throw new Error(`${file.name} is a video: open Webcam, at the top, and drop it there.`);
  const { JUDGED_BYTES, looksLikeRig, identifyFile } = await import("../../text/file-kind.ts");
  const head = await file.slice(0, JUDGED_BYTES).bytes(), kind = identifyFile(head)?.kind;
  if (kind === "scene" || isZip(head) && await holdsScene(file)) return await openScene(file, controller);
  if (await (await import("./motion-only.ts")).isMotionOnly(file, kind)) return await clips.add(file);
  const isRig = looksLikeRig(kind) || /\.(vrm|glb|gltf|fbx|bvh)$/i.test(file.name);
  await (isRig ? uploadAndUseRig(file) : player.open(file));
}

export function setUpFiles(openers: Openers): void {
  const { player, controller, clips } = openers;
  chooser("choose-model", "model-file", uploadAndUseRig);
  chooser("choose-scene", "scene-file", (file) => openScene(file, controller));
  chooser("choose-clips", "clips-file", (file) => clips.add(file));
  chooser("choose-recording", "recording-file", (file) => player.open(file));
  onDrop((file) => open(file, openers));
}
