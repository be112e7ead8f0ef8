import * as z from "zod";
import { inputOptionsSchema } from "../../capture/options.ts";
import { parseOrRefuse, PosewireError } from "../../errors.ts";
import {
  DOCUMENT_FORMATS,
  exportOptionsSchema,
  type Format,
  FORMATS,
  holdsClips,
  MEDIA_TYPES,
} from "../../export/formats.ts";
import { hasModel } from "../../rig/rig.ts";
import { clipOptionsSchema, takeOptionsSchema } from "../../retarget/options.ts";
import { stageSettingsSchema } from "../../stage/protocol.ts";
import type { Api } from "../http/api.ts";
import { discardBody, formTypeOf } from "../http/body.ts";
import { jsonOption } from "../http/json-option.ts";
import type { Context } from "../context.ts";
import { acceptsZip, EXPORT_CONTENTS } from "../retarget/whole-export.ts";
import { containFault } from "../faults.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import { joinPieces } from "../pieces.ts";
import { RetargetDispatch } from "../retarget/dispatch.ts";
import type { RigWithFile } from "../retarget/task.ts";
import { FRAMES_BODY, poseDocumentSchema } from "../schemas.ts";
import { inSlices } from "../time.ts";

const PATH = "/v1/retarget";

const wearersSchema = stageSettingsSchema.pick({ rigByPerson: true });

const querySchema = z.strictObject({
  rig: stageSettingsSchema.shape.rig,
  rigByPerson: z.string().optional().describe(
    'For a recording, as on a stage: JSON with a rig for each person who should not wear `rig`, such as {"7":"unity-chan"}.',
  ),
  ...takeOptionsSchema.shape,
  // One parameter with commas, where OpenAPI's default for a list is to repeat the parameter.
  zone: takeOptionsSchema.shape.zone.meta({ param: { explode: false } }),
  ...clipOptionsSchema.shape,
  ...inputOptionsSchema.shape,
  ...exportOptionsSchema.shape,
  format: z.enum(FORMATS).optional().describe(
    `${exportOptionsSchema.shape.format.description} Without it, \`Accept\` chooses among the first three.`,
  ),
});

/** The ids of the people who wear each rig, by its name. */
function wearersIn(text = "{}"): Map<string, string[]> {
  const given = jsonOption(text, "rigByPerson", '{"7":"unity-chan"}', "invalid-option");
  const { rigByPerson } = parseOrRefuse(wearersSchema, { rigByPerson: given }, "invalid-option", "query option");
  return Map.groupBy(Object.keys(rigByPerson), (id) => rigByPerson[id]);
}

/** The form of the pose document that `Accept` names with the most weight, or else JSON. */
function acceptedFormat({ headers }: Request): Format {
  let best: Format = "json", bestWeight = 0;
  for (const range of headers.get("accept")?.toLowerCase().split(",") ?? []) {
    const type = range.split(";")[0].trim(), weight = Number(/;\s*q=([\d.]+)/.exec(range)?.[1] ?? 1);
    const format = type === "application/jsonl" ? "jsonl" : DOCUMENT_FORMATS.find((name) => MEDIA_TYPES[name] === type);
    if (format && weight > bestWeight) [best, bestWeight] = [format, weight];
  }
  return best;
}

export function retargetRoutes(api: Api, { rigs, pool, metrics, log }: Context): void {
  const dispatch = new RetargetDispatch(pool);
  api.route({
    id: "retarget",
    method: "post",
    path: PATH,
    tag: "Retargeting",
    summary: "Turn frames or a clip into a pose document, an animation or joint angles",
    description: `Keeps no state. The body may be up to ${LIMITS.frameBytes / MEGABYTE} MB. ` +
      "For animations and tables, the headers Posewire-Warnings and Posewire-Warning-Codes have the warnings, as JSON arrays.",
    query: querySchema,
    body: {
      ...FRAMES_BODY,
      description: `${FRAMES_BODY.description} Or a BVH, VRMA, FBX, GLB or self-contained glTF file. ` +
        "For GLB, FBX and MD3, also a multipart form of such files, which become a clip each.",
    },
    answers: {
      200: ["The pose document, or a file in the chosen format.", poseDocumentSchema, ...EXPORT_CONTENTS],
    },
  }, async ({ request, query: { rig: name, rigByPerson, format = acceptedFormat(request), ...options } }) => {
    const withFile = async (name: string): Promise<RigWithFile> => {
      const { rig } = rigs.find(name), isNeeded = holdsClips(format) && hasModel(rig);
      return { rig, model: isNeeded ? await inSlices(joinPieces(await rigs.read(name))) : undefined };
    };
    const { rig, model } = await withFile(name), others = [];
    for (const [other, people] of wearersIn(rigByPerson)) {
      if (other !== name) others.push({ ...await withFile(other), people });
    }
    const formType = holdsClips(format) ? formTypeOf(request) : undefined;
    const takesZip = acceptsZip(request);
    const job = { rig, model, others, formType, takesZip, options: { ...options, format } };
    return await dispatch.answer(request, job, {
      onTally: ({ backend, frames }) => metrics.retargeted.inc({ backend }, frames),
      onLateFault(error): Promise<void> {
        if (!(error instanceof PosewireError)) containFault(error, log, { route: PATH });
        return discardBody(request);
      },
    });
  });
}
