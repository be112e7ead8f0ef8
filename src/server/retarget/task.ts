// The work of POST /v1/retarget, from the body's bytes to the answer's. It runs on the main thread or in a worker.
import type { Tally } from "../../export/export.ts";
import { MEDIA_TYPES } from "../../export/formats.ts";
import type { ExportSettings } from "../../export/formats.ts";
import { readModelFile } from "../../fbx/open.ts";
import { oneRigOnly } from "../../retarget/job.ts";
import type { Rig } from "../../rig/rig.ts";
import { exportInput, type ExportInputOptions } from "../../export/convert.ts";
import { exportPack } from "../../export/pack.ts";
import { limitedStash, wholeExport } from "./whole-export.ts";
import { filesOfForm } from "./form.ts";
import { LIMITS } from "../limits.ts";

export interface RigWithFile {
  readonly rig: Rig;
  /** The rig's file, for a format that holds the model. */
  readonly model?: Uint8Array;
}

/** Plain data, so it can go to a worker. */
export interface RetargetTask extends RigWithFile {
  /** The other rigs, each with the ids of the people who wear it. */
  readonly others?: readonly (RigWithFile & { readonly people: readonly string[] })[];
  /** The `Content-Type` of a body that is a form of files. */
  readonly formType?: string;
  /** Whether `Accept` names a zip. */
  readonly takesZip?: boolean;
  readonly options: ExportInputOptions & ExportSettings;
}

/** An answer is its headers, then the pieces of its body, then a tally. Until the headers, a fault can be its status. */
export type AnswerPart = { readonly headers: Record<string, string> } | Uint8Array | { readonly tally: Tally };

/** Proxies must pass the lines on as they come. */
const STREAMED = { "content-type": MEDIA_TYPES.jsonl, "x-accel-buffering": "no" };

export async function* runRetarget(task: RetargetTask, body: AsyncIterable<Uint8Array>): AsyncGenerator<AnswerPart> {
  const { rig, options, others = [] } = task, model = task.model && readModelFile(task.model);
  if (task.formType && others.length > 0) throw oneRigOnly("a form");
  const byPerson = others.flatMap(({ rig, model, people }) => {
    const character = { rig, model: model && readModelFile(model) };
    return people.map((id) => [id, character] as const);
  });
  const limited = { ...options, maxBytes: LIMITS.frameBytes };
  const exported = task.formType
    ? await exportPack(await filesOfForm(body, task.formType), { rig, model }, limited, limitedStash())
    : await exportInput(body, { rig, model }, limited, limitedStash(), new Map(byPerson));
  if (options.format === "jsonl") {
    let hasBegun = false;
    for await (const piece of exported.files[0].bytes) {
      if (!hasBegun) yield { headers: STREAMED };
      hasBegun = true;
      yield piece;
    }
  } else {
    const { headers, pieces } = await wholeExport(exported, options.format, rig.name, task.takesZip);
    yield { headers };
    yield* pieces;
  }
  yield { tally: exported.tally };
}
