// The files that a drop or a file picker gives, with those inside dropped folders.

export interface GivenFile {
  readonly file: File;
  /** From where it was dropped, with `/` between folders. */
  readonly path: string;
  readonly inFolder: boolean;
}

const MAX_ENTRIES = 5000;

export const filesPicked = (files: FileList | null): GivenFile[] =>
  [...files ?? []].map((file) => ({ file, path: file.name, inFolder: false }));

async function* entriesOf(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = folder.createReader();
  // A reader gives a folder's entries in batches, and then an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    yield* batch.filter(({ name }) => !name.startsWith("."));
  }
}

async function filesIn(top: FileSystemDirectoryEntry): Promise<GivenFile[]> {
  const folders = [top], found: GivenFile[] = [];
  for (const folder of folders) {
    for await (const entry of entriesOf(folder)) {
      if (found.length + folders.length > MAX_ENTRIES) {
        throw new Error(`The folder “${top.name}” has over ${MAX_ENTRIES} files: drop only the model's own.`);
      }
      if (entry.isDirectory) {
        folders.push(entry as FileSystemDirectoryEntry);
        continue;
      }
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      found.push({ file, path: entry.fullPath.slice(1), inFolder: true });
    }
  }
  if (found.length === 0) throw new Error(`The folder “${top.name}” is empty: drop a model's folder, or a file.`);
  return found;
}

/** Call it while the drop is being handled: afterwards the browser empties `dataTransfer`. */
export async function filesDropped(dataTransfer: DataTransfer): Promise<GivenFile[]> {
  const lists = [...dataTransfer.items].map((item): GivenFile[] | Promise<GivenFile[]> => {
    const entry = item.webkitGetAsEntry(), file = item.getAsFile();
    if (entry?.isDirectory) return filesIn(entry as FileSystemDirectoryEntry);
    return file ? [{ file, path: file.name, inFolder: false }] : [];
  });
  return (await Promise.all(lists)).flat();
}
