import { z } from "zod";
import { parseOrRefuse } from "../../errors.ts";
import { noContent } from "../http/api.ts";
import type { Api } from "../http/api.ts";
import { jsonBody } from "../http/body.ts";
import type { Context } from "../context.ts";
import { downloadResponse } from "../http/file-response.ts";
import { openReplay } from "../stages/playback.ts";
import { recordingNameSchema } from "../store/recording-store.ts";
import { recordingSchema, stageSchema } from "../schemas.ts";
import { now } from "../time.ts";
import { stageParams } from "./stages.ts";

const JSON_LINES = "application/x-ndjson";
const RECORDING = { tag: "Recordings", path: "/v1/stages/{stage}/recording", params: stageParams } as const;
const REPLAY = { ...RECORDING, path: "/v1/stages/{stage}/replay" } as const;

const replaySchema = z.strictObject({
  recording: recordingNameSchema.describe("A name from GET /v1/recordings."),
  loop: z.boolean().default(false).describe("Start again at the end."),
});

export function recordingRoutes(api: Api, { stages, recordings }: Context): void {
  api.route({
    ...RECORDING,
    id: "startRecording",
    method: "post",
    summary: "Start recording a stage's raw frames",
    answers: { 201: ["The new recording.", recordingSchema] },
  }, async ({ params }) => {
    const info = await recordings.info(await stages.open(params.stage).startRecording());
    return Response.json(info, { status: 201, headers: { location: info.url } });
  });

  api.route({
    ...RECORDING,
    id: "stopRecording",
    method: "delete",
    summary: "Stop recording, and keep the file",
    answers: { 200: ["The finished recording.", recordingSchema] },
  }, async ({ params }) => Response.json(await recordings.info(await stages.find(params.stage).stopRecording())));

  api.route({
    ...REPLAY,
    id: "startReplay",
    method: "put",
    summary: "Replay a recording on a stage",
    description: "It plays at its own pace. Posted frames are dropped until it ends or is stopped.",
    body: replaySchema,
    answers: { 200: ["The stage.", stageSchema] },
  }, async ({ request, params }) => {
    const { recording, loop } = parseOrRefuse(replaySchema, await jsonBody(request), "invalid-option", "replay option");
    const { name } = await recordings.info(recording);
    const source = await openReplay(recordings.path(name), name), host = stages.open(params.stage);
    await host.replay(source, loop);
    return Response.json(host.stage.info(now()));
  });

  api.route({
    ...REPLAY,
    id: "stopReplay",
    method: "delete",
    summary: "Stop replaying",
    answers: { 204: ["Nothing is being replayed."] },
  }, async ({ params }) => {
    await stages.find(params.stage).replay(undefined);
    return noContent();
  });

  api.route({
    id: "listRecordings",
    method: "get",
    path: "/v1/recordings",
    tag: "Recordings",
    summary: "List the recordings",
    answers: { 200: ["Newest first.", z.object({ recordings: z.array(recordingSchema) })] },
  }, async () => Response.json({ recordings: await recordings.list() }));

  api.route({
    id: "downloadRecording",
    method: "get",
    path: "/v1/recordings/{name}",
    tag: "Recordings",
    summary: "Download a recording",
    params: z.object({ name: recordingNameSchema }),
    answers: { 200: ["The file so far.", { type: JSON_LINES, description: "A header line, then a frame a line." }] },
  }, async ({ params: { name } }) => {
    const { bytes } = await recordings.info(name);
    return downloadResponse({ path: recordings.path(name), bytes, type: JSON_LINES, fileName: `${name}.jsonl` });
  });
}
