// Files that are dropped on the page or chosen with a button.
import { chooser, isVideo, onDrop } from "./file-inputs.ts";
import type { RecordingPlayer } from "./player.ts";
import { uploadAndUseRig } from "./rig.ts";
import { openScene } from "./scenes.ts";

async function open(file: File, player: RecordingPlayer): Promise<void> {
  if (isVideo(file)) throw new Error(`${file.name} is a video: open Webcam, at the top, and drop it there.`);
  const { JUDGED_BYTES, looksLikeRig, identifyFile } = await import("../../text/file-kind.ts");
  const kind = identifyFile(new Uint8Array(await file.slice(0, JUDGED_BYTES).arrayBuffer()))?.kind;
  if (kind === "scene") return await openScene(file);
  const isRig = looksLikeRig(kind) || /\.(vrm|glb|gltf|fbx|bvh)$/i.test(file.name);
  await (isRig ? uploadAndUseRig(file) : player.open(file));
}

export function setUpFiles(player: RecordingPlayer): void {
  chooser("choose-model", "model-file", uploadAndUseRig);
  chooser("choose-scene", "scene-file", openScene);
  chooser("choose-recording", "recording-file", (file) => player.open(file));
  onDrop((file) => open(file, player));
}
