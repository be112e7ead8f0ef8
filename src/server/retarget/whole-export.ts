// An export as an HTTP answer. The status goes out first, and the last byte of the input can still change it, so the
// answer waits here until it is whole.
import { listWarnings, type Warning, warningsOf } from "../../errors.ts";
import { type Export, personLabels } from "../../export/export.ts";
import { DOCUMENT_FORMATS, extensionOf, type Format, MEDIA_TYPES } from "../../export/formats.ts";
import type { Stash } from "../../export/key-buffer.ts";
import { zipped } from "../../export/zip.ts";
import { downloadHeaders } from "../http/file-response.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import { HttpRefusal } from "../http/problem.ts";
import { sliceTimer, yieldToEventLoop } from "../time.ts";

export const USE_THE_CLI = "split the recording, or use `posewire retarget`, which has no limit";

const ZIP = "application/zip";
/** Proxies refuse an answer whose headers pass 4 kB. */
const MAX_WARNING_CHARACTERS = 2500, MAX_WARNINGS = 30;

/** For the API description. */
export const EXPORT_CONTENTS = [
  { type: MEDIA_TYPES.jsonl, description: "The header, a frame on each line, then the summary or an `error`." },
  { type: MEDIA_TYPES.pwp, description: "The pose document in binary." },
  { type: MEDIA_TYPES.glb, description: "GLB or VRMA." },
  { type: MEDIA_TYPES.fbx, description: "FBX or MD3." },
  { type: MEDIA_TYPES.bvh, description: "BVH." },
  { type: MEDIA_TYPES.csv, description: "Joint angles, or joint positions." },
  { type: MEDIA_TYPES.trc, description: "Joint positions as TRC." },
  { type: ZIP, description: "A VRMA, BVH or TRC file for each of several people, or an MD3 with its images." },
];

function checkLength(length: number): void {
  if (length <= LIMITS.answerBytes) return;
  const detail = `The answer would be over the limit of ${LIMITS.answerBytes / MEGABYTE} MB: ${USE_THE_CLI}.`;
  throw new HttpRefusal(413, "answer-too-large", detail);
}

/** Keeps keys in memory, up to as many as an answer may hold. */
export function limitedStash(): Stash {
  let length = 0;
  return (block) => {
    checkLength(length += block.byteLength);
    return () => block;
  };
}

/** JSON arrays in ASCII. */
function warningHeaders(all: readonly Warning[]): Record<string, string> {
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  for (let count = Math.min(all.length, MAX_WARNINGS);; count--) {
    const rest = { code: "more-warnings", message: `${all.length - count} more do not fit in this answer's headers.` };
    const { warnings, warningCodes } = listWarnings(count < all.length ? [...all.slice(0, count), rest] : all);
    const text = JSON.stringify(warnings).replace(/[^ -~]/g, escape), codes = JSON.stringify(warningCodes);
    if (text.length <= MAX_WARNING_CHARACTERS) return { "posewire-warnings": text, "posewire-warning-codes": codes };
  }
}

const IMAGES_LEFT_OUT: Warning = {
  code: "images-left-out",
  message: `The model's images are files of their own, and are left out: send "Accept: ${ZIP}" to get them too.`,
};

export const acceptsZip = ({ headers }: Request): boolean =>
  headers.get("accept")?.toLowerCase().includes(ZIP) ?? false;

/** `name` is a user's text that the download is called after. A file's companions come only if the client `takesZip`. */
export async function wholeExport(
  exported: Export,
  format: Format,
  name: string,
  takesZip = false,
): Promise<{ headers: Record<string, string>; pieces: Uint8Array[] }> {
  const { files } = exported, labels = personLabels(files), { companions = [] } = files[0];
  const isZip = files.length > 1 || takesZip && companions.length > 0;
  const stem = name.replace(/[^\p{L}\p{N}_-]+/gu, "_");
  const bytes = isZip
    ? zipped([
      ...files.map((file, i) => ({ ...file, name: [stem, ...labels[i] ? [labels[i]] : [], format].join(".") })),
      ...companions.map(({ name, bytes }) => ({ name, bytes: [bytes] })),
    ])
    : files[0].bytes;

  const pieces: Uint8Array[] = [];
  const isDue = sliceTimer();
  let length = 0;
  for await (const piece of bytes) {
    pieces.push(piece);
    checkLength(length += piece.length);
    if (isDue()) await yieldToEventLoop();
  }
  const [type, fileName] = isZip
    ? [ZIP, `${stem}.${format}.zip`]
    : [MEDIA_TYPES[format], `${stem}.${extensionOf(format)}`];
  const headers: Record<string, string> = DOCUMENT_FORMATS.includes(format)
    ? { "content-type": type, "content-length": String(length) }
    : {
      ...downloadHeaders({ bytes: length, type, fileName }),
      ...warningHeaders([...warningsOf(exported), ...companions.length > 0 && !isZip ? [IMAGES_LEFT_OUT] : []]),
    };
  return { headers, pieces };
}
