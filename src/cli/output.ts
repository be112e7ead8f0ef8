// Where an export goes: stdout, or files that appear whole or not at all, and never over an input.
import { fstatSync, rmSync } from "node:fs";
import { basename, dirname, extname, join, parse } from "node:path";
import { PosewireError, quote } from "../errors.ts";
import { type Export, personLabels } from "../export/export.ts";
import { type ExportOptions, type ExportSettings, FORMATS, resolveExportOptions } from "../export/formats.ts";
import { isSystemError, reasonOf, temporaryPath, writeAtomically } from "../server/store/files.ts";
import { NOT_A_RECORDING } from "./frame-folder.ts";
import { STDIN } from "./inputs.ts";
import { onInterrupt, print, tell, UsageError } from "./terminal.ts";

export const STDOUT = "-";
const INTERRUPTED = 130;

export interface OutputFlags extends ExportOptions {
  readonly output?: string;
}

/** The same for every name and link that one file has; undefined if there is no such file. */
export function identity(path: string): string | undefined {
  try {
    const { dev, ino } = Deno.statSync(path);
    return ino ? `${dev} ${ino}` : Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}

/** By its descriptor, since only a Deno with every permission may look into /dev. */
function stdinIdentity(): string | undefined {
  try {
    const { dev, ino } = fstatSync(0);
    return ino ? `${dev} ${ino}` : undefined;
  } catch {
    return undefined;
  }
}

type Paths = readonly (string | undefined)[];

export function identities(inputs: Paths): Set<string> {
  return new Set(inputs.flatMap((input) => input && (input === STDIN ? stdinIdentity() : identity(input)) || []));
}

export function refuseInput(output: string, inputs: ReadonlySet<string>): void {
  const file = identity(output);
  // A folder among the inputs is a recording with a file for each frame.
  const isFrame = inputs.has(identity(dirname(output))!) && !NOT_A_RECORDING.test(basename(output));
  if (!file || !(isFrame || inputs.has(file))) return;
  throw new UsageError(`The output "${output}" is also an input: choose another name.`);
}

/** The settings for one output, whose extension gives the format. Refuses what it can before any work is done. */
export function outputSettings(flags: OutputFlags, inputs: Paths, space?: string): ExportSettings {
  const { output = STDOUT, format, from, to } = flags;
  const named = FORMATS.find((name) => `.${name}` === extname(output).toLowerCase());
  const settings = resolveExportOptions({ format: format ?? named, from, to }, space);
  if (output === STDOUT) {
    if (Deno.stdout.isTerminal() && (format === "glb" || format === "vrma" || format === "pwp")) {
      throw new UsageError(`${format.toUpperCase()} is binary and stdout is a terminal: add -o OUT.${format}.`);
    }
    return settings;
  }
  if (!named && !format) {
    const endings = FORMATS.map((name) => `.${name}`).join(", ");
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
  return personLabels(files).map((label) => label ? join(dirname(output), `${name}.${label}${ext}`) : output);
}

/** Turns the system's refusal to write `path` into ours. */
export async function writing(path: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!isSystemError(error)) throw error;
    const remedy = "Check that its folder exists, has room and can be written to";
    throw new PosewireError("unwritable-file", `Cannot write "${path}": ${reasonOf(error)}. ${remedy}.`);
  }
}

/** On Ctrl-C, removes these files or folders and exits. */
export function removeOnInterrupt(paths: readonly string[]): void {
  onInterrupt(() => {
    for (const path of paths) rmSync(path, { force: true, recursive: true, maxRetries: 5 });
    Deno.exit(INTERRUPTED);
  });
}

async function printExport({ files }: Export): Promise<void> {
  if (files.length > 1) {
    const people = files.slice(0, 6).map(({ person }) => quote(person)).join(", ");
    throw new UsageError(
      `There is a file for each of ${files.length} people (${people}), and stdout takes one: add -o, or --follow ID.`,
    );
  }
  for await (const bytes of files[0].bytes) await print(bytes);
}

/** Writes the files, then prints the warnings. */
export async function writeExport(exported: Export, output = STDOUT, inputs: Paths = []): Promise<void> {
  if (output === STDOUT) await printExport(exported);
  else {
    const paths = pathsOf(exported, output), drafts = paths.map(temporaryPath), kept = identities(inputs);
    for (const path of paths) refuseInput(path, kept);
    removeOnInterrupt(drafts);
    for (const [i, path] of paths.entries()) {
      await writing(path, () => writeAtomically(path, exported.files[i].bytes, drafts[i]));
      if (path !== output) tell(`wrote ${path}`);
    }
  }
  for (const warning of exported.warnings) tell(`warning: ${warning}`);
}
