import * as z from "zod";
import { listWarnings, parseOrRefuse } from "../../errors.ts";
import { cameraSchema } from "../../motion/orbit-camera.ts";
import { stageNameSchema, stageSettingsSchema } from "../../stage/protocol.ts";
import type { Context } from "../context.ts";
import { type Api, noContent } from "../http/api.ts";
import { bodyBytes, jsonBody, unparsedJson } from "../http/body.ts";
import { feedResponse } from "../http/feed-response.ts";
import { readAllFrames } from "../http/frames-body.ts";
import { jsonResponse } from "../http/json-response.ts";
import { LIMITS } from "../limits.ts";
import { backendSchema, FRAMES_BODY, peopleFeedSchema, stageSchema, WARNING_FIELDS } from "../schemas.ts";
import { patchedBy, replacedBy } from "../stages/kept-settings.ts";
import { now } from "../time.ts";

export const stageParams = z.object({ stage: stageNameSchema });
const STAGE = { tag: "Stages", params: stageParams } as const;
const feedRate = z.number().min(0.1).max(240).optional();

export function stageRoutes(api: Api, context: Context): void {
  settingsRoutes(api, context);
  liveRoutes(api, context);
  cameraRoutes(api, context);
}

function settingsRoutes(api: Api, { stages, settings, preparer }: Context): void {
  const path = "/v1/stages/{stage}", answers = { 200: ["The stage.", stageSchema] } as const;

  api.route({
    id: "listStages",
    method: "get",
    path: "/v1/stages",
    tag: "Stages",
    summary: "List the stages",
    answers: { 200: ["Every stage.", z.object({ stages: z.array(stageSchema) })] },
  }, () => jsonResponse({ stages: stages.all().map((stage) => stage.info(now())) }));

  api.route(
    {
      ...STAGE,
      id: "getStage",
      viewable: true,
      method: "get",
      path,
      summary: "Read a stage's settings and status",
      answers,
    },
    ({ params }) => jsonResponse(stages.find(params.stage).stage.info(now())),
  );

  api.route({
    ...STAGE,
    id: "putStage",
    method: "put",
    path,
    summary: "Replace a stage's settings",
    description: "What is left out returns to its default. `name` and `status` are ignored.",
    body: stageSettingsSchema,
    answers,
  }, async ({ request, params }) => {
    const stage = await settings.request(params.stage, replacedBy(await unparsedJson(request), preparer));
    return jsonResponse(stage.info(now()));
  });

  api.route({
    ...STAGE,
    id: "patchStage",
    method: "patch",
    path,
    summary: "Change some of a stage's settings",
    body: {
      type: "application/merge-patch+json",
      description:
        "Any of the settings. `null` restores a default, or takes a member out of `rigByPerson`, `sensor` or `zones`.",
    },
    answers,
  }, async ({ request, params }) => {
    const stage = await settings.request(params.stage, patchedBy(await unparsedJson(request), preparer));
    return jsonResponse(stage.info(now()));
  });
}

function liveRoutes(api: Api, { stages, metrics }: Context): void {
  api.route({
    ...STAGE,
    id: "postFrames",
    method: "post",
    path: "/v1/stages/{stage}/frames",
    summary: "Send live frames",
    description: "Makes the stage on first use. `[]` is a heartbeat. Of a refused body, no frame is played.",
    body: FRAMES_BODY,
    answers: {
      200: [
        "The frames have been played, but for any that were repeated, late, a second sender's or sent during a replay.",
        z.object({ accepted: z.int(), dropped: z.int(), backend: backendSchema, ...WARNING_FIELDS }),
      ],
    },
  }, async ({ request, params }) => {
    const receivedAt = now(), body = bodyBytes(request, LIMITS.frameBytes, "send the frames in several posts");
    const { chunks, warnings } = await readAllFrames(body, { keepClock: true });
    const host = stages.open(params.stage), counts = await host.post(chunks, receivedAt);
    if (chunks.length > 0) {
      host.stage.warn("frames", warnings[0]);
      metrics.postSeconds.observe((now() - receivedAt) / 1000);
    }
    const senderWarning = chunks.length > 0 && host.stage.senderWarning(now());
    if (senderWarning) warnings.push(senderWarning);
    return Response.json({ ...counts, backend: host.stage.status(now()).backend, ...listWarnings(warnings) });
  });

  api.route({
    ...STAGE,
    id: "watchStage",
    viewable: true,
    method: "get",
    path: "/v1/stages/{stage}/poses",
    summary: "Watch a stage",
    description: "May be opened before any frame. With `Last-Event-ID`, up to 90 missed poses are sent again.",
    query: z.strictObject({
      skeleton: z.boolean().default(false).describe("Add the sensor's own joints to each pose event."),
      fps: feedRate.describe("Send no more poses than this in a second."),
    }),
    answers: {
      200: ["The feed.", {
        type: "text/event-stream",
        description: "Events with JSON data: `cast` (the pose document's header, `settings` and `models`), `status` " +
          "(every second), `camera`, and `pose` (one frame of the pose document, with `receivedAt`).",
      }],
    },
  }, ({ request, params, query, role }) => feedResponse(stages.admit(params.stage, role).stage, request, query));

  api.route({
    ...STAGE,
    id: "watchPeople",
    viewable: true,
    method: "get",
    path: "/v1/stages/{stage}/people",
    summary: "Watch the people in a stage's room",
    description:
      "Everyone in view, in metres, whatever the rig, the mirror, `follow` or `zone`. May be opened before " +
      "any frame. With `Last-Event-ID`, up to 256 missed events are sent again.",
    query: z.strictObject({ fps: feedRate.describe("Send no more frames than this in a second, but every event.") }),
    answers: { 200: ["The feed.", { type: "text/event-stream", schema: peopleFeedSchema }] },
  }, ({ request, params, query, role }) => {
    return feedResponse(stages.admit(params.stage, role).stage, request, query, "people");
  });
}

function cameraRoutes(api: Api, { stages, cameras, preparer }: Context): void {
  const CAMERA = {
    ...STAGE,
    path: "/v1/stages/{stage}/camera",
    answers: { 204: ["Viewers have been told."] },
  } as const;

  api.route(
    { ...CAMERA, id: "publishCamera", method: "put", summary: "Publish the director's camera", body: cameraSchema },
    async ({ request, params }) => {
      const camera = parseOrRefuse(cameraSchema, await jsonBody(request, preparer), "invalid-camera", "camera setting");
      await cameras.publish(stages.open(params.stage).stage, camera);
      return noContent();
    },
  );

  api.route(
    { ...CAMERA, id: "withdrawCamera", method: "delete", summary: "Withdraw the camera" },
    async ({ params }) => {
      await cameras.publish(stages.find(params.stage).stage, undefined);
      return noContent();
    },
  );
}
