import { readFile } from "../store/files.ts";

export interface Download {
  readonly path: string;
  /** How much of it to send: a recording goes on growing meanwhile. */
  readonly bytes: number;
  readonly type: string;
  readonly fileName: string;
}

/** Its content is a user's, so no browser may take it for a page. */
export function downloadHeaders({ bytes, type, fileName }: Omit<Download, "path">): Record<string, string> {
  const encoded = encodeURIComponent(fileName).replace(/['()*]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
  const plain = fileName.replace(/[^\w.-]/g, "_");
  return {
    "content-type": type,
    "content-length": String(bytes),
    "content-disposition": `attachment; filename="${plain}"; filename*=UTF-8''${encoded}`,
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
  };
}

export function downloadResponse(file: Download): Response {
  return new Response(ReadableStream.from(readFile(file.path, { end: file.bytes })), {
    headers: downloadHeaders(file),
  });
}
