// Files that are dropped on the page or chosen with a button.
import type { ClipLibrary } from "../editor/clip-library.ts";
import type { SceneController } from "../editor/scene-controller.ts";
import type { RigPanel } from "../panels/rig.ts";
import type { RecordingPlayer } from "../player/player.ts";
import { isVideo, onFilesChosen, onFilesDropped } from "./file-inputs.ts";
import { holdsScene, isZip, openScene } from "./scene-files.ts";

interface Openers {
  readonly player: RecordingPlayer;
  readonly controller: SceneController;
  readonly clips: ClipLibrary;
  readonly rigs: RigPanel;
}

async function open(file: File, { player, controller, clips, rigs }: Openers): Promise<void> {
  if (isVideo(file)) throw new Error(`${file.name} is a video: open Webcam, at the top, and drop it there.`);
  const { JUDGED_BYTES, looksLikeRig, identifyFile } = await import("../../text/file-kind.ts");
  const head = await file.slice(0, JUDGED_BYTES).bytes(), kind = identifyFile(head)?.kind;
  if (kind === "scene" || isZip(head) && await holdsScene(file)) return await openScene(file, controller);
  if (await (await import("./motion-only.ts")).isMotionOnly(file, kind)) return await clips.add(file);
  const isRig = looksLikeRig(kind) || /\.(vrm|glb|gltf|fbx|bvh)$/i.test(file.name);
  await (isRig ? rigs.wear(file) : player.open(file));
}

export function setUpFiles(openers: Openers): void {
  const { player, controller, clips, rigs } = openers;
  onFilesChosen("choose-model", "model-file", (file) => rigs.wear(file));
  onFilesChosen("choose-scene", "scene-file", (file) => openScene(file, controller));
  onFilesChosen("choose-clips", "clips-file", (file) => clips.add(file));
  onFilesChosen("choose-recording", "recording-file", (file) => player.open(file));
  onFilesDropped((file) => open(file, openers));
}
