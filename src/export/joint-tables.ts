// A recording to the positions of its people's joints. No rig is posed on the way.
import { splitInputOptions } from "../capture/options.ts";
import { option, type Warning, type WarningLists, WarningSet, warningsOf, withWarnings } from "../errors.ts";
import { rangeOf } from "../retarget/edit/options.ts";
import type { Input } from "../retarget/input.ts";
import type { JobOptions } from "../retarget/job.ts";
import { resolveOptions, resolveTakeOptions } from "../retarget/options.ts";
import { openRoomJob } from "../retarget/room-job.ts";
import { trimmed } from "../retarget/trim.ts";
import { makeExport, type TalliedExport } from "./export.ts";
import { type ExportOptions, resolveExportOptions } from "./formats.ts";
import { writeJointsCsv } from "./joints-csv.ts";
import { inMemory, type Stash } from "./key-buffer.ts";
import { noMotion } from "./refusals.ts";
import { writeTrc } from "./trc.ts";

/** Whatever else is given would pose, name or edit a character. */
function unusedOptions(given: object): Warning[] {
  const defaults: Record<string, unknown> = { ...resolveTakeOptions({}), mesh: true };
  const names = Object.entries(given).filter(([name, value]) => value !== undefined && value !== defaults[name]);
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
): Promise<TalliedExport> {
  const [reading, { raw, live, smoothing, body, follow, zone, fps, backend, ...unused }] = splitInputOptions(given);
  const settings = resolveOptions({ raw, live, smoothing, body, follow, zone, fps, backend });
  const exportSettings = resolveExportOptions(exporting), { format, name, mesh } = exportSettings;
  // Each frame has the raw joints beside the cleaned ones, so `raw` only chooses between them for TRC.
  const job = await openRoomJob(input, { ...settings, raw: false }, { ...reading, maxBytes });
  const own = new WarningSet(unusedOptions({ ...unused, name, mesh })), tally = { backend: "js", frames: 0 };
  const batches = trimmed(job.batches, rangeOf(exportSettings), own.warn, tally);
  const warningsSoFar = (): WarningLists => withWarnings(job.summary, own.all);
  const files = format === "trc" ? await writeTrc(batches, settings.raw, stash) : writeJointsCsv(batches);
  if (files.length === 0) {
    throw noMotion("TRC", warningsOf(warningsSoFar()).findLast(({ code }) => code !== "unused-option")?.message);
  }
  return makeExport(files, tally, warningsSoFar);
}
