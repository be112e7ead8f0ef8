// Files that are dropped on the page or chosen with a button.
import { byId } from "../dom.ts";
import type { RecordingPlayer } from "./player.ts";
import { uploadAndUseRig } from "./rig.ts";
import { openScene } from "./scenes.ts";
import { attempt } from "./toast.ts";

async function open(file: File, player: RecordingPlayer): Promise<void> {
  const { JUDGED_BYTES, looksLikeRig, identifyFile } = await import("../../text/file-kind.ts");
  const kind = identifyFile(new Uint8Array(await file.slice(0, JUDGED_BYTES).arrayBuffer()))?.kind;
  if (kind === "scene") return await openScene(file);
  const isRig = looksLikeRig(kind) || /\.(vrm|glb|gltf|bvh)$/i.test(file.name);
  await (isRig ? uploadAndUseRig(file) : player.open(file));
}

function chooser(buttonId: string, inputId: string, use: (file: File) => Promise<void>): void {
  const input = byId<HTMLInputElement>(inputId);
  byId(buttonId).onclick = () => input.click();
  input.onchange = () => {
    const file = input.files?.[0];
    // Emptied, so that choosing the same file again counts as a change.
    input.value = "";
    if (file) attempt(() => use(file), `Opening ${file.name}…`);
  };
}

export function setUpFiles(player: RecordingPlayer): void {
  chooser("choose-model", "model-file", uploadAndUseRig);
  chooser("choose-scene", "scene-file", openScene);
  chooser("choose-recording", "recording-file", (file) => player.open(file));

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = false;
  });
  addEventListener("dragleave", (event) => byId("drop").hidden ||= event.relatedTarget === null);
  addEventListener("drop", async (event) => {
    event.preventDefault();
    byId("drop").hidden = true;
    for (const file of [...event.dataTransfer?.files ?? []]) {
      if (!await attempt(() => open(file, player), `Opening ${file.name}…`)) break;
    }
  });
}
