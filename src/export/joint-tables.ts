// A recording to the positions of its people's joints. No rig is posed on the way.
import { splitInputOptions } from "../capture/options.ts";
import { listWarnings, option, PosewireError, type Warning, warningsOf } from "../errors.ts";
import { rangeOf } from "../retarget/edit/options.ts";
import type { Input } from "../retarget/input.ts";
import type { JobOptions } from "../retarget/job.ts";
import { resolveOptions, resolveTakeOptions } from "../retarget/options.ts";
import { openRoomJob } from "../retarget/room-job.ts";
import { trimmed } from "../retarget/trim.ts";
import { type Export, type Tally } from "./export.ts";
import { type ExportOptions, resolveExportOptions } from "./formats.ts";
import { writeJointsCsv } from "./joints-csv.ts";
import { inMemory, type Stash } from "./key-buffer.ts";
import { writeTrc } from "./trc.ts";

/** Whatever else is given would pose, name or edit a character. */
function unusedOptions(given: object): Warning[] {
  const usual: Record<string, unknown> = { ...resolveTakeOptions({}), mesh: true };
  const names = Object.entries(given).filter(([name, value]) => value !== undefined && value !== usual[name]);
  return names.map(([name]) => ({
    code: "unused-option",
    message: `The option ${option(name)} does nothing, since joint positions are the sensor's own.`,
  }));
}

export async function exportJoints(
  input: Input,
  exporting: ExportOptions,
  { maxBytes, resolve: _, ...given }: JobOptions,
  stash: Stash = inMemory,
): Promise<Export & { readonly tally: Tally }> {
  const [reading, { raw, live, smoothing, body, follow, zone, fps, backend, ...unused }] = splitInputOptions(given);
  const settings = resolveOptions({ raw, live, smoothing, body, follow, zone, fps, backend });
  const exportSettings = resolveExportOptions(exporting), { format, name, mesh } = exportSettings;
  const job = await openRoomJob(input, { ...settings, raw: false }, { ...reading, maxBytes });
  const own = unusedOptions({ ...unused, name, mesh }), tally = { backend: "js", frames: 0 };
  const batches = trimmed(
    job.batches,
    rangeOf(exportSettings),
    (code, message) => void own.push({ code, message }),
    tally,
  );
  const all = (): Warning[] => [...warningsOf(job.summary), ...own];
  const files = format === "trc" ? await writeTrc(batches, settings.raw, stash) : writeJointsCsv(batches);
  if (files.length === 0) {
    const reason = all().findLast(({ code }) => code !== "unused-option")?.message ?? "No frame has a person in it.";
    throw new PosewireError("no-poses", `There is no motion to write as TRC. ${reason}`);
  }
  return {
    tally,
    files,
    get warnings(): readonly string[] {
      return listWarnings(all()).warnings;
    },
    get warningCodes(): readonly string[] {
      return listWarnings(all()).warningCodes;
    },
  };
}
