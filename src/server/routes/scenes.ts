import { z } from "zod";
import { quote } from "../../errors.ts";
import { PLAYABLE_CLIP_NAMES } from "../../motion/clips/built-in.ts";
import { rigNameSchema } from "../../stage/protocol.ts";
import { commandSchema, sceneSchema, sceneStateSchema } from "../../stage/scene/schema.ts";
import type { Context } from "../context.ts";
import { revisionOf } from "../digest.ts";
import { type Api, noContent } from "../http/api.ts";
import { bodyPieces, jsonBody } from "../http/body.ts";
import { downloadResponse } from "../http/file-response.ts";
import { HttpRefusal } from "../http/problem.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import { playerOf } from "../scenes/editor.ts";
import { EXAMPLES } from "../scenes/examples.ts";
import { uploadSchema, type UploadStore } from "../store/upload-store.ts";
import { inSlices, now } from "../time.ts";
import { savedSceneRoutes, sceneDocumentRoutes } from "./scene-document.ts";
import { stageParams } from "./stages.ts";

const FILES = {
  clip: "A .glb, .gltf, .vrma, .fbx or .bvh file, keyframe JSON or a recording.",
  item: "A .glb, .gltf or .fbx file, or item JSON.",
};

export function sceneRoutes(api: Api, context: Context): void {
  api.route({
    id: "listExampleScenes",
    method: "get",
    path: "/v1/scenes",
    tag: "Scenes",
    summary: "List the example scenes",
    description: "Each `scene` can be sent as a stage's `scene` as it is.",
    answers: {
      200: ["The examples.", z.object({ scenes: z.array(z.object({ name: z.string(), scene: sceneSchema })) })],
    },
  }, () => Response.json({ scenes: EXAMPLES }));
  api.route({
    id: "listBuiltInClips",
    method: "get",
    path: "/v1/built-in-clips",
    tag: "Scenes",
    summary: "List the clips that every scene can play",
    answers: { 200: ["Their names.", z.object({ names: z.array(z.string()) })] },
  }, () => Response.json({ names: PLAYABLE_CLIP_NAMES }));
  for (const add of [commandRoutes, sceneDocumentRoutes, savedSceneRoutes]) add(api, context);
  for (const store of Object.values(context.uploads)) uploadRoutes(api, store, context);
}

function commandRoutes(api: Api, { stages, preparer }: Context): void {
  const COMMANDS = {
    tag: "Scenes",
    params: stageParams,
    path: "/v1/stages/{stage}/commands",
    answers: { 200: ["The scene's clock, and what each track is playing.", sceneStateSchema] },
  } as const;
  const TRIAL = { ...COMMANDS, path: "/v1/stages/{stage}/scene/trial" };
  const body = z.union([commandSchema, z.array(commandSchema)]);

  api.route(
    { ...COMMANDS, id: "getSceneState", method: "get", summary: "Read where the commands have brought a scene" },
    ({ params }) => Response.json(playerOf(stages.find(params.stage).stage).state(now())),
  );

  api.route({
    ...COMMANDS,
    id: "postCommands",
    method: "post",
    summary: "Direct a stage's scene",
    description: "One command or a list. If any is refused, none is carried out. Commands are not stored.",
    body,
  }, ({ request, params }) => direct(request, params.stage, "command"));

  api.route({
    ...TRIAL,
    id: "tryCommands",
    method: "post",
    summary: "Try commands, apart from the timeline",
    description: "Each track that they name runs on by itself, whatever the loops and seeks. Trials are not stored.",
    body,
  }, ({ request, params }) => direct(request, params.stage, "tryOut"));

  api.route({ ...TRIAL, id: "endTrials", method: "delete", summary: "Go back to the timeline" }, ({ params }) => {
    const scenePlayer = playerOf(stages.find(params.stage).stage);
    scenePlayer.endTrials();
    return Response.json(scenePlayer.state(now()));
  });

  async function direct(request: Request, name: string, how: "command" | "tryOut"): Promise<Response> {
    const commands = await jsonBody(request, preparer), scenePlayer = playerOf(stages.find(name).stage), at = now();
    scenePlayer[how](commands, at);
    return Response.json(scenePlayer.state(at));
  }
}

function uploadRoutes(api: Api, store: UploadStore, { settings, changes, preparer }: Context): void {
  const { kind } = store, title = kind === "clip" ? "Clip" : "Item";
  const ONE = { tag: "Scenes", path: `/v1/${kind}s/{name}`, params: z.object({ name: rigNameSchema }) } as const;
  const content = { type: "application/octet-stream", description: FILES[kind] };

  api.route({
    id: `list${title}s`,
    method: "get",
    path: `/v1/${kind}s`,
    tag: "Scenes",
    summary: `List the uploaded ${kind} files`,
    answers: { 200: ["Every file.", z.object({ files: z.array(uploadSchema) })] },
  }, () => Response.json({ files: store.all() }));

  api.route({
    ...ONE,
    id: `put${title}`,
    method: "put",
    summary: `Upload a file of ${kind === "clip" ? "clips" : "an item"}`,
    description: `Up to ${LIMITS.uploadBytes / MEGABYTE} MB. A scene then names it as "file". Files and URLs that it ` +
      "refers to are never read. A replacement that a running scene could not use is refused.",
    body: content,
    answers: { 200: ["The file, replaced.", uploadSchema], 201: ["The new file.", uploadSchema] },
  }, async ({ request, params: { name } }) => {
    const file = await bodyPieces(request, LIMITS.uploadBytes, "export only what the scene needs");
    const revision = await inSlices(revisionOf(file)), trial = { kind, name, revision, file };
    const described = await preparer.run("describeUpload", trial);
    return changes.run(async () => {
      const users = settings.usingFile(kind, name), scenes = await settings.tryWith(users, trial);
      const isNew = await store.put({ name, revision, ...described }, file);
      await settings.reload(users, scenes);
      return Response.json(store.find(name), { status: isNew ? 201 : 200 });
    });
  });

  api.route({
    ...ONE,
    id: `download${title}`,
    viewable: kind === "item",
    method: "get",
    summary: `Download an uploaded ${kind} file`,
    query: z.strictObject({ revision: z.string().optional().describe("Answer 404 unless this is still the file.") }),
    answers: { 200: ["The file, byte for byte.", content] },
  }, async ({ params: { name }, query: { revision } }) => {
    const upload = store.find(name, 404), path = store.pathOf(upload), stat = await Deno.stat(path).catch(() => {});
    if (!stat || (revision ?? upload.revision) !== upload.revision) {
      throw new HttpRefusal(404, "unknown-revision", `${quote(name)} is no longer that file: list the files again.`);
    }
    return downloadResponse({ path, bytes: stat.size, type: content.type, fileName: name });
  });

  api.route({
    ...ONE,
    id: `delete${title}`,
    method: "delete",
    summary: `Delete an uploaded ${kind} file`,
    description: "Refused with 409 while a stage's scene uses it.",
    answers: { 204: ["It is gone."] },
  }, async ({ params: { name } }) => {
    await changes.run(() => store.delete(name, settings.usingFile(kind, name).map((stage) => stage.name)));
    return noContent();
  });
}
