import * as z from "zod";
import { parseOrRefuse, quote } from "../../errors.ts";
import { rigReport } from "../../rig/report.ts";
import { describeRig } from "../../rig/skeleton.ts";
import { boneMapSchema, type BoneOverrides, type RigSummary, storedNameSchema } from "../../stage/protocol.ts";
import type { Context } from "../context.ts";
import { type Api, noContent } from "../http/api.ts";
import { bodyPieces, jsonBody } from "../http/body.ts";
import { OCTET_STREAM, revisionQuery, uploadResponse } from "../http/file-response.ts";
import { jsonOption } from "../http/json-option.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import { rigSchema, rigSummarySchema } from "../schemas.ts";
import type { StoredRig } from "../store/rig-store.ts";

const RIG = { tag: "Rigs", path: "/v1/rigs/{name}", params: z.object({ name: storedNameSchema }) } as const;
const FILE = { type: OCTET_STREAM, description: "A .glb, .gltf, .vrm, .fbx, .bvh or rig JSON file." };

const summary = ({ rig, model }: StoredRig): RigSummary => ({ name: rig.name, format: rig.format, model });

function rigResponse(stored: StoredRig, status = 200): Response {
  const { rig, boneMap } = stored;
  return Response.json({ ...summary(stored), boneMap, report: rigReport(rig), ...describeRig(rig, "gltf") }, {
    status,
  });
}

const parseBoneMap = (value: unknown): BoneOverrides =>
  parseOrRefuse(boneMapSchema, value, "invalid-bone-map", "bone map");

const boneMapFromText = (text: string): BoneOverrides =>
  parseBoneMap(jsonOption(text, "boneMap", '{"hips":"Pelvis"}', "invalid-bone-map"));

export function rigRoutes(api: Api, { rigs, settings, changes, preparer }: Context): void {
  api.route({
    id: "listRigs",
    method: "get",
    path: "/v1/rigs",
    tag: "Rigs",
    summary: "List the rigs",
    answers: { 200: ["Built-in rigs first.", z.object({ rigs: z.array(rigSummarySchema) })] },
  }, () => Response.json({ rigs: rigs.names().map((name) => summary(rigs.find(name))) }));

  api.route({
    ...RIG,
    id: "putRig",
    method: "put",
    summary: "Upload a rig",
    description: `Up to ${LIMITS.rigBytes / MEGABYTE} MB. Files and URLs that it refers to are never read.`,
    query: z.strictObject({
      boneMap: z.string().optional().describe(
        'Corrections as JSON, such as {"hips":"Pelvis"}. Without it, a replaced rig keeps those that still apply.',
      ),
    }),
    body: FILE,
    answers: { 200: ["The rig, replaced.", rigSchema], 201: ["The new rig.", rigSchema] },
  }, async ({ request, params: { name }, query }) => {
    const boneMap = query.boneMap === undefined ? undefined : boneMapFromText(query.boneMap);
    const file = await bodyPieces(request, LIMITS.rigBytes, "export the model with smaller textures");
    const early = await rigs.draft(name, file, boneMap);
    return changes.run(async () => {
      const draft = await rigs.draft(name, file, boneMap, early), isNew = await rigs.put(draft);
      await settings.reload(settings.usingRig(name));
      return rigResponse(draft, isNew ? 201 : 200);
    });
  });

  api.route({
    ...RIG,
    id: "getRig",
    viewable: true,
    method: "get",
    summary: "Read a rig's skeleton and mapping report",
    answers: { 200: ["The rig.", rigSchema] },
  }, ({ params }) => rigResponse(rigs.find(params.name, 404)));

  api.route({
    ...RIG,
    id: "deleteRig",
    method: "delete",
    summary: "Delete an uploaded rig",
    description: "Refused with 409 while a stage's settings name it.",
    answers: { 204: ["It is gone."] },
  }, async ({ params: { name } }) => {
    await changes.run(() => rigs.delete(name, settings.usingRig(name).map((stage) => stage.name)));
    return noContent();
  });

  api.route({
    ...RIG,
    id: "putBoneMap",
    method: "put",
    path: "/v1/rigs/{name}/bone-map",
    summary: "Correct a rig's bones",
    description: "Humanoid bones to node names or indices, or to null for none. Replaces earlier corrections.",
    body: boneMapSchema,
    answers: { 200: ["The rig, mapped again.", rigSchema] },
  }, async ({ request, params: { name } }) => {
    const boneMap = parseBoneMap(await jsonBody(request, preparer));
    return changes.run(async () => {
      await rigs.remap(name, boneMap);
      await settings.reload(settings.usingRig(name));
      return rigResponse(rigs.find(name));
    });
  });

  api.route({
    ...RIG,
    id: "downloadModel",
    viewable: true,
    method: "get",
    path: "/v1/rigs/{name}/model",
    summary: "Download an uploaded rig's file",
    query: revisionQuery,
    answers: { 200: ["The file, byte for byte.", FILE] },
  }, ({ params: { name }, query }) => {
    const gone = `The rig ${quote(name)} no longer has that file: read the rig again, or upload it again.`;
    return uploadResponse({ name, ...rigs.modelFile(name) }, query.revision, gone);
  });
}
