import { z } from "zod";
import { writePoseJson } from "../../export/pose-json.ts";
import { retargetOptionsSchema } from "../../retarget/options.ts";
import { stageSettingsSchema } from "../../stage/protocol.ts";
import type { Api } from "../api.ts";
import { bodyBytes } from "../body.ts";
import type { Context } from "../context.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import { HttpRefusal } from "../problem.ts";
import { FRAMES_BODY, poseDocumentSchema } from "../schemas.ts";
import { Solve } from "../solve.ts";

const USE_THE_CLI = "split the recording, or use `posewire retarget`, which has no limit";

const querySchema = z.strictObject({
  rig: stageSettingsSchema.shape.rig,
  ...retargetOptionsSchema.shape,
  // One parameter with commas, where OpenAPI's default for a list is to repeat the parameter.
  zone: retargetOptionsSchema.shape.zone.meta({ param: { explode: false } }),
  format: z.enum(["json"]).default("json").describe("The format of the answer."),
});

export function retargetRoutes(api: Api, { rigs, metrics }: Context): void {
  api.route({
    id: "retarget",
    method: "post",
    path: "/v1/retarget",
    tag: "Retargeting",
    summary: "Turn frames into a pose document",
    description: `Keeps no state. The body may be up to ${LIMITS.frameBytes / MEGABYTE} MB.`,
    query: querySchema,
    body: FRAMES_BODY,
    answers: { 200: ["The pose document.", poseDocumentSchema] },
  }, async ({ request, query: { rig, format: _, ...options } }) => {
    const solve = new Solve(rigs.find(rig).rig, options), encoder = new TextEncoder();
    // The status goes out before the answer, and the last byte of the input can still change it. So the input is read
    // and solved as it comes, while the answer, about a tenth of its size, waits here.
    const pieces: Uint8Array[] = [];
    let length = 0;
    for await (const text of writePoseJson(solve, solve.batches(bodyBytes(request, LIMITS.frameBytes, USE_THE_CLI)))) {
      const piece = encoder.encode(text);
      pieces.push(piece);
      if ((length += piece.length) <= LIMITS.answerBytes) continue;
      const detail = `The answer would be over the limit of ${LIMITS.answerBytes / MEGABYTE} MB: ${USE_THE_CLI}.`;
      throw new HttpRefusal(413, "answer-too-large", detail);
    }
    metrics.retargeted.inc({ backend: solve.header.backend }, solve.frames);
    return new Response(ReadableStream.from(pieces), {
      headers: { "content-type": "application/json", "content-length": String(length) },
    });
  });
}
