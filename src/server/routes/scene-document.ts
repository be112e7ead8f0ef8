import * as z from "zod";
import { parseOrRefuse } from "../../errors.ts";
import { storedNameSchema } from "../../stage/protocol.ts";
import { editRequestSchema, revisionSchema, sceneDocumentSchema } from "../../stage/scene/edit/schema.ts";
import { sceneSchema } from "../../stage/scene/schema.ts";
import type { Stage } from "../../stage/stage.ts";
import type { Context } from "../context.ts";
import { type Api, noContent } from "../http/api.ts";
import { jsonBody, unparsedJson } from "../http/body.ts";
import { jsonResponse } from "../http/json-response.ts";
import { isTiny } from "../prepare/preparer.ts";
import { sceneDownload } from "../scenes/download.ts";
import { SceneEditor } from "../scenes/editor.ts";
import { SceneText } from "../stages/kept-settings.ts";
import { stageParams } from "./stages.ts";

const path = "/v1/stages/{stage}/scene";
const DOCUMENT = {
  tag: "Scenes",
  params: stageParams,
  answers: { 200: ["The stage's scene, with its revision.", sceneDocumentSchema] },
} as const;

const saveSchema = z.strictObject({
  name: storedNameSchema.describe("It becomes the scene's title too."),
  replace: z.boolean().default(false).describe("Otherwise a name that is taken is refused with 409."),
  revision: editRequestSchema.shape.revision,
});

export function sceneDocumentRoutes(api: Api, context: Context): void {
  const { stages, preparer } = context, editors = new WeakMap<Stage, SceneEditor>();
  const editorOf = ({ stage }: { stage: Stage }): SceneEditor =>
    editors.getOrInsertComputed(stage, () => new SceneEditor(stage, context));
  const bodyOf = async <Body>(request: Request, schema: z.ZodType<Body>): Promise<Body> =>
    parseOrRefuse(schema, await jsonBody(request, preparer), "invalid-edit", "field");

  api.route(
    { ...DOCUMENT, id: "getScene", method: "get", path, summary: "Read a stage's scene, and what can be undone" },
    ({ params }) => editorOf(stages.find(params.stage)).read().then(jsonResponse),
  );

  api.route({
    ...DOCUMENT,
    id: "openScene",
    method: "put",
    path,
    summary: "Play a scene from its start",
    description: "The scene that it replaces is saved as `TITLE (draft)`, if it has changes that are not saved.",
    body: sceneSchema,
  }, async ({ request, params }) => {
    const body = await unparsedJson(request), text = new SceneText(await preparer.run("readScene", body, isTiny(body)));
    return jsonResponse(await editorOf(stages.open(params.stage)).open(text));
  });

  api.route({
    ...DOCUMENT,
    id: "closeScene",
    method: "delete",
    path,
    summary: "Go back to plain capture",
    description: "A draft is saved as for PUT.",
  }, ({ params }) => editorOf(stages.find(params.stage)).open(undefined).then(jsonResponse));

  api.route({
    ...DOCUMENT,
    id: "editScene",
    method: "post",
    path: `${path}/edits`,
    summary: "Edit a stage's scene",
    description: "If any edit is refused, none is made. The result is stored, and the scene's clock carries on.",
    body: editRequestSchema,
  }, async ({ request, params }) => {
    const { edits, revision } = await bodyOf(request, editRequestSchema);
    return jsonResponse(await editorOf(stages.find(params.stage)).edit(edits, revision));
  });

  for (const [direction, summary] of [["undo", "Undo a change to the scene"], ["redo", "Redo one"]] as const) {
    api.route({
      ...DOCUMENT,
      id: `${direction}Scene`,
      method: "post",
      path: `${path}/${direction}`,
      summary,
      query: z.strictObject({ revision: revisionSchema.unwrap().optional().describe("As for an edit.") }),
    }, ({ params, query }) => editorOf(stages.find(params.stage)).step(direction, query.revision).then(jsonResponse));
  }

  api.route(
    {
      ...DOCUMENT,
      id: "saveScene",
      method: "post",
      path: `${path}/save`,
      summary: "Save it by name",
      body: saveSchema,
    },
    async ({ request, params }) => {
      const { name, replace, revision } = await bodyOf(request, saveSchema);
      return jsonResponse(await editorOf(stages.find(params.stage)).save(name, replace, revision));
    },
  );

  api.route({
    ...DOCUMENT,
    id: "downloadScene",
    method: "get",
    path: `${path}/download`,
    summary: "Download a stage's scene, ready to bake",
    answers: {
      200: ["The scene, wearing the stage's rig.", sceneSchema, {
        type: "application/zip",
        description: "Where it uses uploads: the scene, beside the folders `rigs`, `clips` and `items`.",
      }],
    },
  }, ({ params }) => sceneDownload(stages.find(params.stage).stage, context));
}

export function savedSceneRoutes(api: Api, { scenes, changes }: Context): void {
  const ONE = { tag: "Scenes", path: "/v1/saved-scenes/{name}", params: z.object({ name: storedNameSchema }) } as const;
  const listSchema = z.object({ scenes: z.array(z.object({ name: z.string(), revision: z.string() })) });

  api.route({
    id: "listSavedScenes",
    method: "get",
    path: "/v1/saved-scenes",
    tag: "Scenes",
    summary: "List the saved scenes",
    answers: { 200: ["Every one.", listSchema] },
  }, () => Response.json({ scenes: scenes.all().map(({ name, scene }) => ({ name, revision: scene.digest })) }));

  api.route(
    {
      ...ONE,
      id: "getSavedScene",
      method: "get",
      summary: "Read a saved scene",
      answers: { 200: ["It.", sceneSchema] },
    },
    ({ params }) => jsonResponse(scenes.find(params.name)),
  );

  api.route({
    ...ONE,
    id: "deleteSavedScene",
    method: "delete",
    summary: "Delete a saved scene",
    description: "A stage that is playing it plays on.",
    answers: { 204: ["It is gone."] },
  }, ({ params }) => changes.run(() => scenes.delete(params.name)).then(noContent));
}
