// Where the output of each input in a batch goes.
import { basename, dirname, join, resolve } from "node:path";
import { extensionOf, type Format } from "../../export/formats.ts";
import { linkTarget } from "../destination.ts";
import { identity } from "../file-identity.ts";
import { findInputs, type FoundInput, isFolder, sizeOf } from "../find-inputs.ts";
import { UsageError } from "../terminal.ts";

export interface BatchJob {
  readonly input: string;
  readonly output: string;
  /** The input's size, for the progress bar. */
  readonly bytes: number;
}

/** Equal for paths that some file system takes for the same. */
export const outputKey = (path: string): string => resolve(path).normalize("NFC").toLowerCase();

/** dance.json or dance.json.gz becomes dance.glb. Inputs that would then share an output keep their endings in it. */
function withOutputs(found: readonly FoundInput[], folder: string, format: Format): BatchJob[] {
  const short = ({ input, name }: FoundInput): string =>
    isFolder(input) ? name : join(dirname(name), basename(name).replace(/(?<=.)(\.[^.]*)?\.gz$|(?<=.)\.[^.]*$/i, ""));
  const rivals = Map.groupBy(found, (entry) => outputKey(short(entry)));
  return found.map((entry) => {
    const stem = rivals.get(outputKey(short(entry)))!.length > 1 ? entry.name : short(entry);
    return { input: entry.input, output: join(folder, `${stem}.${extensionOf(format)}`), bytes: sizeOf(entry.input) };
  });
}

function refuseSharedOutput(jobs: readonly BatchJob[]): void {
  for (const [first, second] of Map.groupBy(jobs, ({ output }) => outputKey(output)).values()) {
    if (!second) continue;
    throw new UsageError(
      `"${first.input}" and "${second.input}" would both be written to "${first.output}": ` +
        "rename one, or name a folder that holds them both.",
    );
  }
  const fileOf = ({ output }: BatchJob): string => identity(output) ?? outputKey(linkTarget(output));
  for (const [first, second] of Map.groupBy(jobs, fileOf).values()) {
    if (!second) continue;
    throw new UsageError(`The outputs "${first.output}" and "${second.output}" are one file: remove the link.`);
  }
}

/** The shape of the folders among the inputs is kept under `folder`. */
export function planBatch(inputs: readonly string[], folder: string, format: Format): BatchJob[] {
  const jobs = withOutputs(findInputs(inputs, folder), folder, format);
  refuseSharedOutput(jobs);
  return jobs;
}
