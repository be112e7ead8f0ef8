import * as z from "zod";
import { readFile } from "../store/files.ts";
import { HttpRefusal } from "./problem.ts";

export const OCTET_STREAM = "application/octet-stream";

export const revisionQuery = z.strictObject({
  revision: z.string().optional().describe("Answer 404 unless this is still the file."),
});

interface Download {
  readonly bytes: number;
  readonly type: string;
  readonly fileName: string;
}

/** Its content is a user's, so no browser may take it for a page. */
export function downloadHeaders({ bytes, type, fileName }: Download): Record<string, string> {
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

/** An uploaded file, byte for byte. If it is lost, or is not the revision that is `wanted`, a 404 that says `gone`. */
export async function uploadResponse(
  { name, revision, path }: { readonly name: string; readonly revision: string; readonly path: string },
  wanted: string | undefined,
  gone: string,
): Promise<Response> {
  const stat = await Deno.stat(path).catch(() => undefined);
  if (!stat || (wanted ?? revision) !== revision) throw new HttpRefusal(404, "unknown-revision", gone);
  const headers = downloadHeaders({ bytes: stat.size, type: OCTET_STREAM, fileName: name });
  return new Response(ReadableStream.from(readFile(path)), { headers });
}
