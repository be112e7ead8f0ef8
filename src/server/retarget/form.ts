// The files of a multipart form, which become the clips of one model.
import { PosewireError, quote } from "../../errors.ts";
import type { PackInput } from "../../export/pack.ts";
import { openRecording } from "../../library/input.ts";

const REMEDY = "send each recording or clip as a file, as curl's -F clip=@FILE does, and the options in the query";

export async function filesOfForm(body: AsyncIterable<Uint8Array>, contentType: string): Promise<PackInput[]> {
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  for await (const piece of body) pieces.push(piece.slice());
  const form = await new Response(new Blob(pieces), { headers: { "content-type": contentType } }).formData()
    .catch(() => undefined);
  const parts = [...form ?? []], text = parts.find(([, value]) => typeof value === "string");
  if (parts.length === 0 || text) {
    const fault = text ? `The form's field ${quote(text[0])} is not a file` : "No file can be read in the form";
    throw new PosewireError("not-a-recording", `${fault}: ${REMEDY}.`);
  }
  return parts.map(([field, file]) => ({ file: (file as File).name || field, open: () => openRecording(file) }));
}
