// The two ways to give a page files: a button, and a drop.
import { byId } from "../dom.ts";
import { attempt } from "../toast.ts";
import { filesDropped, filesPicked, type GivenFile } from "./given-files.ts";

export const isVideo = ({ type, name }: File): boolean =>
  type.startsWith("video/") || /\.(mp4|m4v|mov|webm|mkv)$/i.test(name);

/** Opens each file in turn, a model with the files that it names, and stops at the first that fails. */
async function openAll(
  given: () => GivenFile[] | Promise<GivenFile[]>,
  use: (file: File) => Promise<void>,
): Promise<void> {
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

/** Has a button open a hidden file input. */
export function onFilesChosen(buttonId: string, inputId: string, use: (file: File) => Promise<void>): void {
  const input = byId<HTMLInputElement>(inputId);
  byId(buttonId).onclick = () => input.click();
  input.onchange = () => {
    const picked = filesPicked(input.files);
    // Emptied, so that choosing the same file again counts as a change.
    input.value = "";
    if (picked.length > 0) openAll(() => picked, use);
  };
}

export function onFilesDropped(use: (file: File) => Promise<void>): void {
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
    if (dataTransfer?.types.includes("Files")) openAll(() => filesDropped(dataTransfer), use);
  });
}
