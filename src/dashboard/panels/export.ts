// Saving the player's recording in another format.
import { extensionOf, type Format } from "../../export/formats.ts";
import { download } from "../dom.ts";
import { request } from "../service.ts";

/** Has the service convert `file` with the options in `query`, saves the answer, and resolves with its warnings. */
export async function saveExport(file: File, query: string, format: string): Promise<string[]> {
  const headers = { accept: "application/zip, */*" };
  const response = await request(`/v1/retarget?${query}&format=${format}`, { method: "POST", headers, body: file });
  const zip = response.headers.get("content-type") === "application/zip" ? ".zip" : "";
  const extension = format === "json" ? "poses.json" : extensionOf(format as Format);
  download(await response.blob(), `${file.name.replace(/\.[^.]*$/, "")}.${extension}${zip}`);
  return JSON.parse(response.headers.get("posewire-warnings") ?? "[]");
}
