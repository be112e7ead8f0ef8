// Where an export goes: stdout, a pipe, or files that appear whole or not at all, and never over an input.
import { dirname, extname, join, parse } from "node:path";
import { labelOf, PosewireError, quote, warningsOf } from "../errors.ts";
import { type Export, personLabels } from "../export/export.ts";
import {
  type ExportOptions,
  type ExportSettings,
  extensionOf,
  type Format,
  FORMATS,
  holdsClips,
  resolveExportOptions,
  splitExportOptions,
} from "../export/formats.ts";
import { isSystemError, reasonOf } from "../server/system-errors.ts";
import { isNullDevice, isStream, writeTo } from "./destination.ts";
import { identities, type InputPaths, refuseInput } from "./file-identity.ts";
import { print, STDOUT, tell, UsageError } from "./terminal.ts";

export interface OutputFlags extends ExportOptions {
  readonly output?: string;
}

/** Any .csv may hold joint positions, if that format is `asked` for. */
function formatNamedBy(output: string, asked: Format | undefined): Format | undefined {
  if (output.toLowerCase().endsWith(`.${extensionOf("joints")}`)) return asked === "csv" ? asked : "joints";
  const named = FORMATS.find((name) => `.${name}` === extname(output).toLowerCase());
  return named === "csv" && asked === "joints" ? asked : named;
}

/** The settings for one output, whose extension gives the format. Refuses what it can before any work is done. */
export function outputSettings(flags: OutputFlags, inputs: InputPaths, space?: string): ExportSettings {
  const { output = STDOUT, format } = flags;
  const named = formatNamedBy(output, format);
  const settings = resolveExportOptions({ ...splitExportOptions(flags)[0], format: format ?? named }, space);
  if (output === STDOUT) {
    if (Deno.stdout.isTerminal() && format && (holdsClips(format) || format === "vrma" || format === "pwp")) {
      throw new UsageError(`${format.toUpperCase()} is binary and stdout is a terminal: add -o OUT.${format}.`);
    }
    return settings;
  }
  if (!named && !format && !isStream(output)) {
    const endings = FORMATS.map((name) => `.${extensionOf(name)}`).join(", ");
    throw new UsageError(`Cannot tell the format of "${output}": end the name in ${endings}, or add --format.`);
  }
  if (named && named !== settings.format) {
    throw new UsageError(`The output "${output}" does not go with --format ${format}: change one of them.`);
  }
  refuseInput(output, identities(inputs));
  return settings;
}

/** Where each file goes: to `output`, or for several people to names such as dance.ID.bvh beside it. */
export function pathsOf({ files }: Export, output: string): string[] {
  const { name, ext } = parse(output);
  const beside = (label: string): string => join(dirname(output), `${name}.${label}${ext}`);
  return personLabels(files).map((label) => label && !isNullDevice(output) ? beside(label) : output);
}

/** Turns the system's refusal to write `path` into ours. */
export async function writing<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe || !isSystemError(error)) throw error;
    const remedy = "Check that it is not read-only, and that its folder exists, has room and can be written to";
    throw new PosewireError("unwritable-file", `Cannot write "${path}": ${reasonOf(error)}. ${remedy}.`);
  }
}

/** Writes what belongs beside `output`, and returns the paths. */
export async function writeCompanions({ files }: Export, output: string, drafts?: string): Promise<string[]> {
  const paths: string[] = [];
  for (const { name, bytes } of files.flatMap(({ companions = [] }) => companions)) {
    const path = join(dirname(output), name);
    await writing(path, () => writeTo(path, [bytes], drafts));
    paths.push(path);
  }
  return paths;
}

function refuseSeveral({ files }: Export, place: string, remedy: string): void {
  if (files.length < 2) return;
  const people = files.slice(0, 6).map(({ person }) => quote(person)).join(", ");
  throw new UsageError(
    `There is a file for each of ${files.length} people (${people}), and ${place} takes one: ${remedy}, or --follow ID.`,
  );
}

async function printExport(exported: Export): Promise<void> {
  refuseSeveral(exported, "stdout", "add -o");
  for await (const bytes of exported.files[0].bytes) await print(bytes);
}

/** Writes the files, then prints the warnings. */
export async function writeExport(exported: Export, output = STDOUT, inputs: InputPaths = []): Promise<void> {
  if (output === STDOUT) await printExport(exported);
  else {
    if (isStream(output) && !isNullDevice(output)) refuseSeveral(exported, `"${output}"`, "name a file with -o");
    const paths = pathsOf(exported, output), kept = identities(inputs);
    for (const path of paths) refuseInput(path, kept);
    for (const [i, path] of paths.entries()) {
      await writing(path, () => writeTo(path, exported.files[i].bytes));
      if (path !== output) tell(`wrote ${path}`);
    }
  }
  const hasFolder = output !== STDOUT && !isStream(output);
  if (hasFolder) { for (const path of await writeCompanions(exported, output)) tell(`wrote ${path}`); }
  else if (exported.files[0].companions && !isNullDevice(output)) {
    tell("warning: The model's images are files of their own, and are left out: name a file with -o.");
  }
  for (const { code, message } of warningsOf(exported)) tell(`${labelOf(code)}: ${message}`);
}
