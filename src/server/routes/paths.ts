import { curveRequestSchema } from "../../motion/paths/path.ts";
import type { Context } from "../context.ts";
import type { Api } from "../http/api.ts";
import { unparsedJson } from "../http/body.ts";
import { pathSamplesSchema } from "../schemas.ts";

export function pathRoutes(api: Api, { preparer }: Context): void {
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
  }, async ({ request }) => {
    const samples = await preparer.run("samplePath", await unparsedJson(request));
    return new Response(samples, { headers: { "content-type": "application/json" } });
  });
}
