import { z } from "zod";
import { inputOptionsSchema } from "../../capture/options.ts";
import { exportOptionsSchema } from "../../export/formats.ts";
import { hasModel, readModel } from "../../export/gltf/model.ts";
import { retargetOptionsSchema } from "../../retarget/options.ts";
import { stageSettingsSchema } from "../../stage/protocol.ts";
import type { Api } from "../api.ts";
import { bodyBytes } from "../body.ts";
import type { Context } from "../context.ts";
import { convert } from "../../export/convert.ts";
import { EXPORT_CONTENTS, exportResponse, limitedStash, USE_THE_CLI } from "../export-response.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import { FRAMES_BODY, poseDocumentSchema } from "../schemas.ts";

const querySchema = z.strictObject({
  rig: stageSettingsSchema.shape.rig,
  ...retargetOptionsSchema.shape,
  // One parameter with commas, where OpenAPI's default for a list is to repeat the parameter.
  zone: retargetOptionsSchema.shape.zone.meta({ param: { explode: false } }),
  ...inputOptionsSchema.shape,
  ...exportOptionsSchema.shape,
});

export function retargetRoutes(api: Api, { rigs, metrics }: Context): void {
  api.route({
    id: "retarget",
    method: "post",
    path: "/v1/retarget",
    tag: "Retargeting",
    summary: "Turn frames into a pose document, an animation or joint angles",
    description: `Keeps no state. The body may be up to ${LIMITS.frameBytes / MEGABYTE} MB. ` +
      "For formats other than JSON, the header Posewire-Warnings has the warnings, as a JSON array.",
    query: querySchema,
    body: FRAMES_BODY,
    answers: { 200: ["The pose document, or a file in the chosen format.", poseDocumentSchema, ...EXPORT_CONTENTS] },
  }, async ({ request, query: { rig: name, ...options } }) => {
    const { rig } = rigs.find(name), needsModel = options.format === "glb" && hasModel(rig);
    const model = needsModel ? readModel(await rigs.modelBytes(name)) : undefined;
    const body = bodyBytes(request, LIMITS.frameBytes, USE_THE_CLI);
    const limited = { ...options, mostBytes: LIMITS.frameBytes };
    const { solve, exported } = await convert(body, { rig, model }, limited, limitedStash());
    const response = await exportResponse(exported, options.format, name);
    metrics.retargeted.inc({ backend: solve.header.backend }, solve.frames);
    return response;
  });
}
