// Files that are dropped on the page or chosen with a button.
import { byId } from "../dom.ts";
import { filesDropped, filesPicked, type Given } from "./given-files.ts";
import type { RecordingPlayer } from "./player.ts";
import { uploadAndUseRig } from "./rig.ts";
import { openScene } from "./scenes.ts";
import { attempt } from "./toast.ts";

async function open(file: File, player: RecordingPlayer): Promise<void> {
  const { JUDGED_BYTES, looksLikeRig, identifyFile } = await import("../../text/file-kind.ts");
  const kind = identifyFile(new Uint8Array(await file.slice(0, JUDGED_BYTES).arrayBuffer()))?.kind;
  if (kind === "scene") return await openScene(file);
  const isRig = looksLikeRig(kind) || /\.(vrm|glb|gltf|fbx|bvh)$/i.test(file.name);
  await (isRig ? uploadAndUseRig(file) : player.open(file));
}

/** Opens each file in turn, a model with the files that it names, and stops at the first that fails. */
async function openAll(given: () => Given[] | Promise<Given[]>, use: (file: File) => Promise<void>): Promise<void> {
  let files: File[] = [];
  const gather = async (): Promise<void> => {
    const all = await given();
    const isOneFile = all.length === 1 && !all[0].inFolder;
    files = isOneFile ? [all[0].file] : await (await import("./pack-models.ts")).packModels(all);
  };
  if (!await attempt(gather, "Reading…")) return;
  for (const file of files) {
    if (!await attempt(() => use(file), `Opening ${file.name}…`)) break;
  }
}

function chooser(buttonId: string, inputId: string, use: (file: File) => Promise<void>): void {
  const input = byId<HTMLInputElement>(inputId);
  byId(buttonId).onclick = () => input.click();
  input.onchange = () => {
    const picked = filesPicked(input.files);
    // Emptied, so that choosing the same file again counts as a change.
    input.value = "";
    if (picked.length > 0) openAll(() => picked, use);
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
  addEventListener("drop", (event) => {
    event.preventDefault();
    byId("drop").hidden = true;
    const { dataTransfer } = event;
    if (dataTransfer?.types.includes("Files")) openAll(() => filesDropped(dataTransfer), (file) => open(file, player));
  });
}
