// Files that the service keeps under a name, and the question that is asked before one replaces another.
import { confirmLoss } from "../confirm.ts";
import { getJson, listRigs, request } from "../service.ts";

export const UPLOAD_KINDS = ["rigs", "clips", "items"] as const;
type UploadKind = typeof UPLOAD_KINDS[number];

export interface Upload {
  readonly kind: UploadKind;
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly boneMap?: unknown;
}

const pathOf = (kind: UploadKind, name: string): string => `/v1/${kind}/${encodeURIComponent(name)}`;

/** The file's own name, ending included, so that it never takes a built-in rig's. */
export function uploadName(file: File): string {
  const name = file.name.replace(/[/\\\p{Cc}]/gu, "_");
  return (name.length > 64 ? `${name.slice(0, 53)}…${name.slice(-10)}` : name).toWellFormed();
}

/** Where to get the file that the service has under this name, if it has one. */
async function storedPath(kind: UploadKind, name: string): Promise<string | undefined> {
  if (kind === "rigs") return (await listRigs()).find((rig) => rig.name === name)?.model?.url;
  const { files } = await getJson<{ files: { name: string }[] }>(`/v1/${kind}`);
  return files.some((file) => file.name === name) ? pathOf(kind, name) : undefined;
}

/** Whether the service has a different file of that name. */
export async function wouldReplace({ kind, name, bytes }: Upload): Promise<boolean> {
  const path = await storedPath(kind, name);
  if (path === undefined) return false;
  const stored = await (await request(path)).bytes();
  return stored.length !== bytes.length || stored.some((byte, i) => byte !== bytes[i]);
}

export function putUpload({ kind, name, bytes, boneMap }: Upload): Promise<Response> {
  const query = boneMap ? `?${new URLSearchParams({ boneMap: JSON.stringify(boneMap) })}` : "";
  return request(pathOf(kind, name) + query, { method: "PUT", body: bytes });
}

/** Asks before it replaces other files of the same names, and resolves with whether it went ahead. */
export async function uploadAll(uploads: readonly Upload[]): Promise<boolean> {
  const replaced = new Set<string>();
  for (const upload of uploads) if (await wouldReplace(upload)) replaced.add(`“${upload.name}”`);
  const detail = `The service has another ${[...replaced].join(", ")}. Every scene that uses it will get this one.`;
  if (replaced.size > 0 && !await confirmLoss({ title: "Replace the upload?", detail, action: "Replace" })) {
    return false;
  }
  for (const upload of uploads) await putUpload(upload);
  return true;
}
