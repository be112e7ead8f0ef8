import { readFile } from "../store/files.ts";

async function* firstBytes(path: string, count: number): AsyncGenerator<Uint8Array> {
  for await (const bytes of readFile(path)) {
    yield bytes.subarray(0, count);
    if ((count -= bytes.length) <= 0) return;
  }
}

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
  return new Response(ReadableStream.from(firstBytes(file.path, file.bytes)), { headers: downloadHeaders(file) });
}
