// The files of clips and items, which scenes name.
import * as z from "zod";
import { quote } from "../../errors.ts";
import { storedNameSchema } from "../../stage/protocol.ts";
import type { Context } from "../context.ts";
import { revisionOf } from "../digest.ts";
import { type Api, noContent } from "../http/api.ts";
import { bodyPieces } from "../http/body.ts";
import { OCTET_STREAM, revisionQuery, uploadResponse } from "../http/file-response.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import { uploadSchema, type UploadStore } from "../store/upload-store.ts";
import { inSlices } from "../time.ts";

const FILES = {
  clip: "A .glb, .gltf, .vrma, .fbx or .bvh file, keyframe JSON or a recording.",
  item: "A .glb, .gltf or .fbx file, or item JSON.",
};

export function uploadRoutes(api: Api, context: Context): void {
  for (const store of Object.values(context.uploads)) routesOf(api, store, context);
}

function routesOf(api: Api, store: UploadStore, { settings, changes, preparer }: Context): void {
  const { kind } = store, title = kind === "clip" ? "Clip" : "Item";
  const ONE = { tag: "Scenes", path: `/v1/${kind}s/{name}`, params: z.object({ name: storedNameSchema }) } as const;
  const content = { type: OCTET_STREAM, description: FILES[kind] };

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
    const revision = await inSlices(revisionOf(file)), candidate = { kind, name, revision, file };
    const described = await preparer.run("describeUpload", candidate);
    return changes.run(async () => {
      const users = settings.usingFile(kind, name), scenes = await settings.tryWith(users, candidate);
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
    query: revisionQuery,
    answers: { 200: ["The file, byte for byte.", content] },
  }, ({ params: { name }, query }) => {
    const upload = store.find(name, 404), gone = `${quote(name)} is no longer that file: list the files again.`;
    return uploadResponse({ ...upload, path: store.pathOf(upload) }, query.revision, gone);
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
