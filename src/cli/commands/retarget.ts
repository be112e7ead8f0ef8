import { extname } from "node:path";
import { type InputOptions, splitInputOptions } from "../../capture/options.ts";
import { exportInput } from "../../export/convert.ts";
import { FORMATS, PACK_FORMATS, resolveExportOptions, splitExportOptions } from "../../export/formats.ts";
import { exportPack } from "../../export/pack.ts";
import { type ClipOptions, resolveTakeOptions, splitClipOptions, type TakeSettings } from "../../retarget/options.ts";
import { planBatch } from "../batch/plan.ts";
import { runBatch } from "../batch/run.ts";
import { identities, identity, refuseInput } from "../file-identity.ts";
import { findInputs, isCollection, isFolder } from "../find-inputs.ts";
import { aboutFile, type BoneFlags, openCharacter, openInput } from "../inputs.ts";
import { filesBeside } from "../model-files.ts";
import { type OutputFlags, outputSettings, writeExport } from "../output.ts";
import { Spool } from "../spool.ts";
import { STDIN, STDOUT, UsageError } from "../terminal.ts";

/** Any other flag is a retarget option. */
interface RetargetFlags extends BoneFlags, OutputFlags, InputOptions, ClipOptions {
  readonly rig: string;
}

async function retargetOne(input: string, flags: RetargetFlags, options: TakeSettings): Promise<void> {
  const inputs = [input, flags.rig, flags.boneMap], settings = outputSettings(flags, inputs, options.space);
  const character = await openCharacter(flags.rig, flags, settings.format);
  using spool = new Spool();
  const resolve = input === STDIN ? undefined : filesBeside(input);
  await aboutFile(input, async () => {
    const exported = await exportInput(openInput(input), character, { ...options, ...settings, resolve }, spool.stash);
    await writeExport(exported, flags.output, inputs);
  });
}

/** Several inputs become the clips of one model. */
async function retargetPack(names: string[], flags: RetargetFlags, options: TakeSettings): Promise<void> {
  const files = findInputs(names, flags.output!).map(({ input }) => input);
  const inputs = [...files, flags.rig, flags.boneMap];
  const settings = outputSettings(flags, inputs, options.space);
  const character = await openCharacter(flags.rig, flags, settings.format);
  using spool = new Spool();
  const pack = files.map((file) => ({ file, open: () => openInput(file), resolve: filesBeside(file) }));
  await writeExport(await exportPack(pack, character, { ...options, ...settings }, spool.stash), flags.output, inputs);
}

/** Several inputs become a file each, in a folder. */
async function retargetBatch(names: string[], flags: RetargetFlags, options: TakeSettings): Promise<void> {
  const { output = STDOUT } = flags;
  const looksLikeFile = identity(output) || FORMATS.some((name) => extname(output).toLowerCase() === `.${name}`);
  if (output === STDOUT || (looksLikeFile && !isFolder(output))) {
    throw new UsageError(
      "Several recordings need a folder to go to: add -o FOLDER, and --format to choose a format. " +
        "Or add -o NAME.glb, for one model with a clip each.",
    );
  }
  const settings = resolveExportOptions(splitExportOptions(flags)[0], options.space);
  const jobs = planBatch(names, output, settings.format);
  const inputs = identities([...jobs.map(({ input }) => input), flags.rig, flags.boneMap]);
  for (const job of jobs) refuseInput(job.output, inputs);
  const character = await openCharacter(flags.rig, flags, settings.format);
  await runBatch(jobs, output, { character, options: { ...options, ...settings }, inputs });
}

export function retargetCommand(inputs: string[], flags: RetargetFlags): Promise<void> {
  const { rig: _rig, bone: _bone, boneMap: _map, output, ...given } = splitExportOptions(flags)[1];
  const [reading, rest] = splitInputOptions(given), [choice, solving] = splitClipOptions(rest);
  const options = { ...resolveTakeOptions(solving), ...reading, ...choice };
  const toFolder = output !== undefined && (/[/\\]$/.test(output) || isFolder(output));
  const isSeveral = inputs.length > 1 || toFolder || isCollection(inputs[0]);
  if (!isSeveral) return retargetOne(inputs[0], flags, options);
  const toModel = !toFolder && PACK_FORMATS.some((format) => output?.toLowerCase().endsWith(`.${format}`));
  return (toModel ? retargetPack : retargetBatch)(inputs, flags, options);
}
