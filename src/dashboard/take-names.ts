// What a take is called, on the page and in the names of files.
import type { RecordingInfo } from "../stage/protocol.ts";

export const MAX_TITLE_LENGTH = 200;

/** The service names a take after its stage and its start, in UTC. */
const STAMP = /-(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)(?=-|$)/;
/** Characters. At four bytes each, a file system still has room for an ending. */
const MAX_STEM_LENGTH = 56;

function startOf(name: string): Date | undefined {
  const [, year, month, day, ...time] = STAMP.exec(name) ?? [];
  const date = new Date(`${year}-${month}-${day}T${time.join(":")}Z`);
  return year && !isNaN(+date) ? date : undefined;
}

/** The name of the stage that recorded it. Absent for a file that was copied in. */
export const stageOf = ({ name }: RecordingInfo): string | undefined =>
  STAMP.test(name) ? name.split(STAMP)[0] : undefined;

/** For a file that was copied in, its date. */
export const timeOf = ({ name, modifiedAt }: RecordingInfo): Date => startOf(name) ?? new Date(modifiedAt);

/** Until it is given one, a take is titled by its start in local time, and a file that was copied in by its name. */
export function titleOf({ name, title }: RecordingInfo): string {
  const start = startOf(name);
  if (title || !start) return title || name;
  const local = new Date(+start - 60_000 * start.getTimezoneOffset()).toISOString();
  return `Take ${local.slice(0, 10)} ${local.slice(11, 19).replaceAll(":", ".")}`;
}

/** A title as the start of a file's name, on any system. */
export function fileStemOf(title: string): string {
  const plain = [...title.replace(/[<>:"/\\|?*\p{Cc}\p{Bidi_Control}]+/gu, "_")].slice(0, MAX_STEM_LENGTH).join("");
  return plain.replace(/^[. ]+|[. ]+$/g, "") || "take";
}
