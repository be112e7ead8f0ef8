import { curveRequestSchema, sampleCurve } from "../../motion/paths/path.ts";
import type { CurveRequest } from "../../motion/paths/path.ts";
import type { Api } from "../http/api.ts";
import { jsonBody } from "../http/body.ts";
import { pathSamplesSchema } from "../schemas.ts";

export function pathRoutes(api: Api): void {
  api.route({
    id: "samplePath",
    method: "post",
    path: "/v1/paths/sample",
    tag: "Paths",
    summary: "Sample a curve through points",
    body: curveRequestSchema,
    answers: {
      200: [
        "Samples at equal distances, or at equal times on a curve with its own timing. Both ends are included.",
        pathSamplesSchema,
      ],
    },
    // sampleCurve checks its request itself.
  }, async ({ request }) => Response.json(sampleCurve(await jsonBody(request) as CurveRequest)));
}
