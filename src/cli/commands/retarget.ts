import { writePoseJson } from "../../export/pose-json.ts";
import { resolveOptions } from "../../retarget/options.ts";
import { Solve } from "../../server/solve.ts";
import { openInput, openRig } from "../inputs.ts";
import type { BoneFlags } from "../inputs.ts";
import { checkOutput, writeOutput } from "../output.ts";
import { print, tell } from "../terminal.ts";

const STDOUT = "-";

/** Any other flag is a retarget option. */
interface RetargetFlags extends BoneFlags {
  readonly rig: string;
  readonly output?: string;
}

export async function retarget(input: string, flags: RetargetFlags): Promise<void> {
  const { rig, output = STDOUT, bone, boneMap, ...given } = flags, options = resolveOptions(given);
  if (output !== STDOUT) await checkOutput(output, [input, rig, boneMap]);
  const solve = new Solve(await openRig(rig, { bone, boneMap }), options);
  const document = writePoseJson(solve, solve.batches(openInput(input)));
  if (output !== STDOUT) await writeOutput(output, document);
  else for await (const text of document) await print(text);
  for (const warning of solve.summary.warnings) tell(`warning: ${warning}`);
}
