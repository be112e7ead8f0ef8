import * as z from "zod";
import { listWarnings, parseOrRefuse, PosewireError, quote } from "../../errors.ts";
import type { Context } from "../context.ts";
import { type Api, noContent } from "../http/api.ts";
import { bodyBytes, jsonBody } from "../http/body.ts";
import { downloadHeaders } from "../http/file-response.ts";
import { readAllFrames } from "../http/frames-body.ts";
import { jsonResponse } from "../http/json-response.ts";
import { HttpRefusal } from "../http/problem.ts";
import { LIMITS } from "../limits.ts";
import { FRAMES_BODY, recordingSchema, stageSchema, WARNING_FIELDS } from "../schemas.ts";
import { replayOf } from "../stages/playback.ts";
import { isMarkedSimulated } from "../store/recording-summary.ts";
import { recordingNameSchema } from "../store/recordings.ts";
import { now } from "../time.ts";
import { stageParams } from "./stages.ts";

const JSON_LINES = "application/x-ndjson";
const RECORDING = { tag: "Recordings", path: "/v1/stages/{stage}/recording", params: stageParams } as const;
const REPLAY = { ...RECORDING, path: "/v1/stages/{stage}/replay" } as const;

const FILE = {
  tag: "Recordings",
  path: "/v1/recordings/{name}",
  params: z.object({ name: recordingNameSchema }),
} as const;
const MAX_TITLE_LENGTH = 200;

const titleSchema = z.string().max(MAX_TITLE_LENGTH)
  .refine((title) => !/[\p{Cc}\p{Cs}]/u.test(title), "expected one line of text, with no control characters");

const recordingPatchSchema = z.strictObject({
  title: titleSchema.nullable().optional().describe("Plain text. `null` or an empty one removes it."),
});

const replaySchema = z.strictObject({
  recording: recordingNameSchema.describe("A name from GET /v1/recordings."),
  loop: z.boolean().default(false).describe("Start again at the end."),
});

export function recordingRoutes(api: Api, context: Context): void {
  takeRoutes(api, context);
  uploadRoute(api, context);
  fileRoutes(api, context);
}

function takeRoutes(api: Api, { stages, recordings, preparer }: Context): void {
  api.route({
    ...RECORDING,
    id: "startRecording",
    method: "post",
    summary: "Start recording a stage's raw frames",
    description: "A recording holds one source. Posted frames from another end it, and go on in a new one.",
    answers: { 201: ["The new recording.", recordingSchema] },
  }, async ({ params }) => {
    const info = await stages.open(params.stage).recorder.start();
    return Response.json(info, { status: 201, headers: { location: info.url } });
  });

  api.route({
    ...RECORDING,
    id: "stopRecording",
    method: "delete",
    summary: "Stop recording, and keep the file if it has frames",
    answers: { 200: ["The finished recording.", recordingSchema] },
  }, async ({ params }) => Response.json(await stages.find(params.stage).recorder.stop()));

  api.route({
    ...REPLAY,
    id: "startReplay",
    method: "put",
    summary: "Replay a recording on a stage",
    description: "It plays at its own pace. Posted frames are dropped until it ends or is stopped.",
    body: replaySchema,
    answers: { 200: ["The stage.", stageSchema] },
  }, async ({ request, params }) => {
    const { recording, loop } = parseOrRefuse(
      replaySchema,
      await jsonBody(request, preparer),
      "invalid-option",
      "replay option",
    );
    const source = await replayOf((await recordings.open(recording)).read, recording), host = stages.open(params.stage);
    await host.replay(source, loop);
    return jsonResponse(host.stage.info(now()));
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
}

function uploadRoute(api: Api, { recordings }: Context): void {
  api.route({
    id: "addRecording",
    method: "post",
    path: "/v1/recordings",
    tag: "Recordings",
    summary: "Keep frames as a new recording",
    description: "No stage plays them. Of a refused body, nothing is kept.",
    query: z.strictObject({ title: titleSchema.optional().describe("Plain text.") }),
    body: FRAMES_BODY,
    answers: { 201: ["The new recording.", recordingSchema.extend(WARNING_FIELDS)] },
  }, async ({ request, query: { title } }) => {
    let simulated: boolean | undefined;
    async function* body(): AsyncGenerator<Uint8Array> {
      for await (const bytes of bodyBytes(request, LIMITS.frameBytes, "copy the file into the data folder")) {
        simulated ??= isMarkedSimulated(bytes);
        yield bytes;
      }
    }
    const { chunks, warnings } = await readAllFrames(body());
    if (chunks.length === 0) throw new PosewireError("no-frames", "The body holds no frames: send at least one.");
    const { name, url } = await recordings.add(chunks, simulated === true);
    if (title) await recordings.setTitle(name, title);
    const answer = { ...await recordings.info(name), ...listWarnings(warnings) };
    return Response.json(answer, { status: 201, headers: { location: url } });
  });
}

function fileRoutes(api: Api, { stages, recordings, preparer }: Context): void {
  api.route({
    id: "listRecordings",
    method: "get",
    path: "/v1/recordings",
    tag: "Recordings",
    summary: "List the recordings",
    answers: { 200: ["Newest first.", z.object({ recordings: z.array(recordingSchema) })] },
  }, async () => Response.json({ recordings: await recordings.list() }));

  api.route({
    ...FILE,
    id: "downloadRecording",
    method: "get",
    summary: "Download a recording",
    answers: { 200: ["The file so far.", { type: JSON_LINES, description: "A header line, then a frame a line." }] },
  }, async ({ params: { name } }) => {
    const { bytes, read } = await recordings.open(name);
    const headers = downloadHeaders({ bytes, type: JSON_LINES, fileName: `${name}.jsonl` });
    return new Response(ReadableStream.from(read()), { headers });
  });

  api.route({
    ...FILE,
    id: "patchRecording",
    method: "patch",
    summary: "Give a recording a title",
    description: "Its name, its URL and its file stay as they are.",
    body: recordingPatchSchema,
    answers: { 200: ["The recording.", recordingSchema] },
  }, async ({ request, params: { name } }) => {
    const { title } = parseOrRefuse(recordingPatchSchema, await jsonBody(request, preparer), "invalid-option", "field");
    if (title !== undefined) await recordings.setTitle(name, title || null);
    return Response.json(await recordings.info(name));
  });

  api.route({
    ...FILE,
    id: "deleteRecording",
    method: "delete",
    summary: "Delete a recording",
    description: "It is refused while the recording is being written or replayed.",
    answers: { 204: ["It is gone."] },
  }, async ({ params: { name } }) => {
    const replaying = stages.all().find((stage) => stage.status(now()).replay === name);
    if (replaying) {
      const detail = `The stage ${quote(replaying.name)} is replaying ${quote(name)}: stop that first.`;
      throw new HttpRefusal(409, "recording-in-use", detail);
    }
    await recordings.delete(name);
    return noContent();
  });
}
